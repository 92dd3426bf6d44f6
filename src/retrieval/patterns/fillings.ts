/** Fills each of a headline's slots with its likeliest counterpart in a new post. */
import { readFileSync } from 'node:fs';
import type { Language } from '../../text/language.js';
import { type Counterpart, counterpartsOf, type Posts } from './counterparts.js';
import { lengthOf, type Reading, type Span } from './lexicon.js';
import type { Slot } from './slots.js';
import { wordsFor } from './wording.js';

/** The weight of each sign. `none` is the score of having no counterpart. */
export type Weights = Record<string, number>;

/** The least chance that a filling is the right one, if any is. */
const LEAST_SHARE = 0.5;
/** The same, where none may be. */
const LEAST_CHANCE = 0.1;

let shipped: Record<Language, Weights> | undefined;

/** Fitted by scripts/data/patterns.ts. */
export function weightsOf(language: Language): Weights {
  shipped ??= JSON.parse(readFileSync(new URL('../../../models/patterns.json', import.meta.url), 'utf8'));
  return shipped![language];
}

export interface Filling extends Pick<Counterpart, 'source' | 'span'> {
  slot: Slot;
  words: string;
  /** That these are the right words. */
  chance: number;
}

export const candidatesFor = (slot: Slot, posts: Posts): Counterpart[] =>
  slot.sources.flatMap((from) => [...counterpartsOf({ from, to: from + lengthOf(slot) }, posts)]);

export const oddsOf = (signs: readonly string[], weights: Weights): number =>
  Math.exp(signs.reduce((sum, sign) => sum + (weights[sign] ?? 0), 0));

const overlap = (a: Span, b: Span): boolean => a.from < b.to && b.from < a.to;

type Candidate = Omit<Filling, 'chance'> & { odds: number };

/** The likeliest of the candidates, with the chance of all those that give the same words. Undefined if it is not clear. */
function likeliest(candidates: readonly Candidate[], none: number): Filling | undefined {
  if (candidates.length === 0) return undefined;
  const sum = (some: readonly Candidate[]): number => some.reduce((total, { odds }) => total + odds, 0);
  const best = candidates.reduce((a, b) => (b.odds > a.odds ? b : a));
  // A figure that the approved post has twice may stand for either of two new ones.
  const rivals = /^[\d.,]+$/.test(best.words)
    ? candidates.filter(({ source }) => source.from !== best.source.from)
    : [];
  if (rivals.length > 0 && likeliest(rivals, none)?.words !== best.words) return undefined;
  const odds = sum(candidates.filter(({ words }) => words === best.words));
  const chance = odds / (none + sum(candidates));
  return odds >= LEAST_SHARE * sum(candidates) && chance >= LEAST_CHANCE ? { ...best, chance } : undefined;
}

/** In the headline's order. The surest slot is filled first, and no other may then take its words. */
export function fillingsOf(
  headline: Reading,
  slots: readonly Slot[],
  posts: Posts,
  weights: Weights,
): Filling[] | undefined {
  let open = slots.map((slot) =>
    candidatesFor(slot, posts).flatMap((each) => {
      const words = wordsFor(headline, slot, each, posts);
      return words ? { ...each, slot, words, odds: oddsOf(each.signs, weights) } : [];
    }),
  );
  const fillings: Filling[] = [];
  while (open.length > 0) {
    const ranked = open.flatMap((candidates) => likeliest(candidates, oddsOf(['none'], weights)) ?? []);
    const [best] = ranked.toSorted((a, b) => b.chance - a.chance);
    if (!best) return undefined;
    fillings.push(best);
    open = open
      .filter((candidates) => candidates[0]?.slot !== best.slot)
      .map((candidates) =>
        candidates.filter(({ source, span }) => overlap(source, best.source) || !overlap(span, best.span)),
      );
  }
  return fillings.toSorted((a, b) => a.slot.from - b.slot.from);
}
