/** Fits the weights by which an approved form is filled: `tsx scripts/data/patterns.ts > models/patterns.json`. */
import { Random } from '../../dist/models/ops/random.js';
import { candidatesFor, oddsOf, type Weights } from '../../dist/retrieval/patterns/fillings.js';
import { readingOf } from '../../dist/retrieval/patterns/lexicons.js';
import { Pattern } from '../../dist/retrieval/patterns/pattern.js';
import type { Slot } from '../../dist/retrieval/patterns/slots.js';
import { wordsFor } from '../../dist/retrieval/patterns/wording.js';
import { tidyHeadline } from '../../dist/text/cleaning/clean.js';
import { type Language, LANGUAGES } from '../../dist/text/language.js';
import { calibrates, cleaned, rowsOf } from './sources.ts';

const PASSES = 12;
const SLOT_RATE = 0.3;
const LIKENESS_RATE = 0.05;
/** Each step pulls a weight back by this share of itself. */
const DECAY = 0.003;

/** One slot's candidates, of which at least one is right. */
type Example = { signs: string[]; right: boolean }[];

/** With no `wanted`, the post is of another pattern, and no slot has a counterpart. */
function examplesOf(pattern: Pattern, post: string, language: Language, wanted?: string): Example[] {
  const { headline, slots } = pattern;
  const posts = pattern.beside(readingOf(post, language));
  const options = slots.map((slot) =>
    candidatesFor(slot, posts).map((each) => ({
      ...each,
      words: wordsFor(headline, slot, each, posts)?.toLowerCase(),
    })),
  );
  const isShortened = ({ sources, from, to }: Slot): boolean =>
    language === 'en' && posts.old.tokens[sources[0] + to - from]?.joined;
  const right = slots.map(() => new Set<string | undefined>());
  /** Whether the slots from this one on can spell `rest`. It notes the words with which they can. */
  function spells(slot: number, rest: string): boolean {
    const start = slot > 0 ? headline.tokens[slots[slot - 1].to - 1].end : 0;
    const between = headline.text.slice(start, headline.tokens[slots[slot]?.from]?.start).toLowerCase();
    if (slot === slots.length) return rest === between;
    // Where the editor shortened a name to its first word, the whole name is right.
    const spellings = (words = ''): string[] => (isShortened(slots[slot]) ? [words, words.split(' ')[0]] : [words]);
    const fitting = [...new Set(options[slot].map(({ words }) => words))].filter((words) =>
      spellings(words).some(
        (each) => each && rest.startsWith(between + each) && spells(slot + 1, rest.slice((between + each).length)),
      ),
    );
    for (const words of fitting) right[slot].add(words);
    return fitting.length > 0;
  }
  if (wanted && !spells(0, wanted.toLowerCase())) return [];
  return options.map((candidates, slot) => [
    { signs: ['none'], right: !wanted },
    ...candidates.map(({ signs, words }) => ({ signs, right: right[slot].has(words) })),
  ]);
}

/** Softmax regression, by AdaGrad. */
function fit(examples: Example[], rate = SLOT_RATE): Weights {
  const weights: Weights = {};
  const squares: Weights = {};
  const random = new Random(1);
  for (let pass = 0; pass < PASSES; pass++) {
    for (const example of random.shuffle(examples)) {
      const odds = example.map(({ signs }) => oddsOf(signs, weights));
      const all = odds.reduce((sum, each) => sum + each);
      const ofRight = odds.reduce((sum, each, at) => sum + (example[at].right ? each : 0), 0);
      const gradient: Weights = {};
      example.forEach(({ signs, right }, at) => {
        const error = odds[at] / all - (right ? odds[at] / ofRight : 0);
        if (Math.abs(error) < 1e-4) return;
        for (const sign of signs) gradient[sign] = (gradient[sign] ?? DECAY * (weights[sign] ?? 0)) + error;
      });
      for (const [sign, slope] of Object.entries(gradient)) {
        squares[sign] = (squares[sign] ?? 1) + slope ** 2;
        weights[sign] = (weights[sign] ?? 0) - (rate * slope) / Math.sqrt(squares[sign]);
      }
    }
  }
  const rounded = Object.entries(weights).map(([sign, weight]): [string, number] => [sign, Number(weight.toFixed(2))]);
  return Object.fromEntries(rounded.toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

/** A row is an approved post, its headline, a like post, its headline, and perhaps a post of which the form is false. */
function weightsFor(language: Language): Weights {
  const rows = rowsOf('patterns', language).flatMap(({ id, cells }) => (calibrates(id) ? [] : [cells]));
  const cases = rows.flatMap(([first, headline, second, wanted, miss], at) => {
    const [a, b, other, near] = [first, second, rows.at(at - 7)![2], miss].map(
      (post) => post && cleaned(post, language),
    );
    if (!a || !b || !other) return [];
    const forth = new Pattern(a, tidyHeadline(headline), language);
    const back = new Pattern(b, tidyHeadline(wanted), language);
    return [
      { pattern: forth, like: b, wanted: tidyHeadline(wanted), other, near },
      { pattern: back, like: a, wanted: tidyHeadline(headline), other, near },
    ];
  });
  const ofSlots = fit(
    cases.flatMap(({ pattern, like, wanted, other }, at) => [
      ...examplesOf(pattern, like, language, wanted),
      ...examplesOf(pattern, other, language).slice(0, at % 2),
    ]),
  );
  const likenesses = cases.flatMap(({ pattern, like, other, near }) =>
    [like, other, near].flatMap((post): Example[] => {
      const attempt = post && pattern.attempt(readingOf(post, language), ofSlots);
      if (!attempt) return [];
      const right = post === like;
      return [
        [
          { signs: attempt.signs, right },
          { signs: [], right: !right },
        ],
      ];
    }),
  );
  return { ...ofSlots, ...fit(likenesses, LIKENESS_RATE) };
}

console.log(JSON.stringify(Object.fromEntries(LANGUAGES.map((language) => [language, weightsFor(language)])), null, 2));
