/** Reads LCSTS's relevance label, and tells it from the votes, ratings and probabilities that are also called "score". */
import type { Choice } from './fields.js';
import type { Fields } from './row.js';

/** How pandas, R and databases write a missing number. */
const NO_VALUE = /^(?:|nan|n\/?a|null|none)$/i;

/** Undefined for a missing score, and NaN for one that is not a number. */
export function scoreOf(value: unknown): number | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'object' || typeof value === 'boolean') return NaN;
  const digits = String(value).trim();
  return NO_VALUE.test(digits) ? undefined : Number(digits.normalize('NFKC').replace(/,(?=\d\d?$)/, '.'));
}

/**
 * Whether a record's `score` can be the label: it is a whole number from 1 to 5, and the record is a pair or one of
 * Headwater's own JSON posts, with no field that a corpus would not have.
 */
export function looksLikeLabel(fields: Fields, choice: Choice): boolean {
  const value = fields[choice.score!];
  const score = scoreOf(value);
  if (score === undefined) return true;
  const roles = Object.values(choice);
  const isCorpus = Object.keys(fields).every((name) => roles.includes(name));
  return isCorpus && [1, 2, 3, 4, 5].includes(score) && (choice.summary !== undefined || typeof value === 'number');
}
