/** What a layout's reader gives: raw records, before anyone has said which field is the text. */

export type Fields = Record<string, unknown>;

/** A record, or why there is none, with the line on which it starts (in Parquet, its row). */
export type Row = { line: number; fields: Fields; fault?: undefined } | { line: number; id?: string; fault: string };

/** The most characters in a line or a record. A longer one is rejected without being held. */
export const MAX_RECORD = 1_000_000;
export const TOO_LONG = `longer than the limit of ${MAX_RECORD.toLocaleString('en')} characters`;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
