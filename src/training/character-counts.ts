/** Counts the characters of a corpus's texts and summaries as they stand, with no normalising. */
import type { ReadOptions } from '../corpus/options.js';
import type { Input } from '../corpus/post.js';
import { postsOnly, readInputs } from '../corpus/read.js';

export interface CharacterCounts {
  /** How often each code point occurs. */
  counts: Map<string, number>;
  /** The records that were counted, and those that were malformed. */
  posts: number;
  rejected: number;
}

/** Takes a stream of any length, in constant memory. */
export async function countCharacters(batches: AsyncIterable<readonly Input[]>): Promise<CharacterCounts> {
  const tally = new Float64Array(0x110000);
  const counted = { counts: new Map<string, number>(), posts: 0, rejected: 0 };
  for await (const inputs of batches) {
    for (const { text, summary = '' } of postsOnly(inputs, counted)) {
      for (const character of text + summary) tally[character.codePointAt(0)!]++;
      counted.posts++;
    }
  }
  tally.forEach((count, code) => count > 0 && counted.counts.set(String.fromCodePoint(code), count));
  return counted;
}

export function countFiles(files: readonly string[], options: ReadOptions = {}): Promise<CharacterCounts> {
  return countCharacters(readInputs(files, { ...options, untrimmed: true }));
}

/** The counts of a whole corpus, from those of its parts. */
export function sumCounts(parts: readonly CharacterCounts[]): CharacterCounts {
  const sum = { counts: new Map<string, number>(), posts: 0, rejected: 0 };
  for (const { counts, posts, rejected } of parts) {
    for (const [character, count] of counts) sum.counts.set(character, (sum.counts.get(character) ?? 0) + count);
    sum.posts += posts;
    sum.rejected += rejected;
  }
  return sum;
}
