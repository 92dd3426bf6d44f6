/** The errors that Headwater raises on purpose. Each message says what was wrong, where, and what to do. */

export type ErrorCode =
  | 'bad-option'
  | 'bad-input'
  | 'bad-pipeline'
  | 'bad-bundle'
  | 'bad-index'
  | 'bad-export'
  | 'bad-checkpoint'
  | 'missing-dependency'
  | 'stage-failed'
  | 'out-of-memory'
  | 'device-lost'
  | 'overloaded'
  | 'kafka'
  | 'feed';

export class HeadwaterError extends Error {
  override readonly name = 'HeadwaterError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof HeadwaterError && error.code === code;
}
