/** The process that counts one share of a topic. `topic-counts.ts` forks it, and ends it once it has answered. */
import { type ErrorCode, HeadwaterError } from '../errors.js';
import { readSpans, type TopicSource } from '../runtime/kafka/span-inputs.js';
import type { Span } from '../runtime/kafka/spans.js';
import { type CharacterCounts, countCharacters } from './character-counts.js';

export interface Share {
  source: TopicSource;
  spans: Span[];
}

export type Answer = CharacterCounts | { code: ErrorCode; message: string };

function failureOf(error: unknown): Answer {
  if (!(error instanceof HeadwaterError)) throw error;
  return { code: error.code, message: error.message };
}

process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

process.on('message', async ({ source, spans }: Share) => {
  const inputs = readSpans({ ...source, read: { ...source.read, untrimmed: true } }, spans);
  process.send?.(await countCharacters(inputs).catch(failureOf));
});
