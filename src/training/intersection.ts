/** The vocabulary intersection of Hu et al. (2021): the part of a BERT vocabulary that a corpus's characters use. */
import { readFile } from 'node:fs/promises';
import { HeadwaterError, messageOf } from '../errors.js';
import type { CharacterCounts } from './character-counts.js';

const SPECIALS = new Set(['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]']);

export interface Intersection {
  /** BERT's special tokens and the characters kept, in the base vocabulary's order. */
  tokens: string[];
  /** The corpus's distinct characters, and how many of them BERT knows. */
  characters: number;
  kept: number;
  /** The share of the corpus's running text that the kept characters make up. */
  coverage: number;
  /** The characters that BERT lacks, commonest first, and then by code point. */
  missing: [character: string, count: number][];
  rejected: number;
}

/** The lines of a BERT vocab.txt, so that a token's place is its id. */
export async function readBase(file: string): Promise<string[]> {
  try {
    // Two of BERT's Chinese tokens hold U+2028, so only a line feed ends a line.
    const tokens = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file)).split(/\r?\n/);
    if (!tokens.includes('[UNK]')) throw new Error('it has no [UNK] line');
    return tokens;
  } catch (error) {
    throw new HeadwaterError('bad-input', `--base ${file}: ${messageOf(error)}; give a BERT vocab.txt in UTF-8`);
  }
}

export function intersectCounts(base: readonly string[], { counts, rejected }: CharacterCounts): Intersection {
  const known = new Set(base);
  const missing = [...counts]
    .filter(([character]) => !known.has(character))
    .toSorted(([a, aCount], [b, bCount]) => bCount - aCount || a.codePointAt(0)! - b.codePointAt(0)!);
  const total = (entries: [string, number][]): number => entries.reduce((sum, [, count]) => sum + count, 0);
  return {
    tokens: [...known].filter((token) => SPECIALS.has(token) || counts.has(token)),
    characters: counts.size,
    kept: counts.size - missing.length,
    coverage: 1 - total(missing) / (total([...counts]) || 1),
    missing,
    rejected,
  };
}
