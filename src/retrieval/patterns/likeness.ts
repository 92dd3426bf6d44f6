/** The signs that a new post is of an approved post's pattern, and not merely worded like it. */
import type { Posts } from './counterparts.js';
import { lengthOf, type Token } from './lexicon.js';
import { type Form, type Side, sidesOf } from './sides.js';

const isWording = ({ kind }: Token): boolean => kind === 'word' || kind === 'verb';
/** 0, 1, 2 for two or three, and so on. */
const scale = (count: number): number => Math.min(4, Math.ceil(Math.log2(count + 1)));

/** The places of a side's unshown wording that the other side lacks. */
function onlyIn(side: Side, other: Side): number[] {
  const keys = new Set(other.tokens.map(({ key }) => key));
  return side.core.filter(
    (at) => isWording(side.post.tokens[at]) && !side.shows(at) && !keys.has(side.post.tokens[at].key),
  );
}

function differences(name: string, side: Side, places: readonly number[]): string[] {
  const count = (where: (at: number) => boolean): number => scale(places.filter(where).length);
  return [
    `${name} before: ${count((at) => at < side.first)}`,
    `${name} between: ${count((at) => at >= side.first && at < side.last)}`,
    `${name} after: ${count((at) => at >= side.last)}`,
    `${name} beside a slot: ${count((at) => side.shows(at - 1) || side.shows(at + 1))}`,
  ];
}

/** Whether these tokens of the approved post are enough. "… will reopen on 3 March" is a pattern too, so small words and figures count for half. */
export function makesPattern(kept: readonly number[], { old, lexicon }: Posts): boolean {
  const tokens = kept.map((at) => old.tokens[at]);
  const wording = tokens.filter((token) => isWording(token) || token.kind === 'speech').length;
  const frame = tokens.filter(({ kind }) => kind === 'number' || kind === 'small' || kind === 'name').length / 2;
  return wording > 0 && wording + frame >= lexicon.leastWording;
}

/** Undefined if the two share too little wording for a pattern. models/patterns.json has the weight of each sign. */
export function likenessSigns(form: Form, posts: Posts): string[] | undefined {
  const { lexicon, places } = posts;
  const [old, fresh] = sidesOf(form, posts);
  const kept = old.core.filter((at) => fresh.core.includes(places[at]));
  if (!makesPattern(kept, posts)) return undefined;

  const lost = onlyIn(old, fresh);
  const gained = onlyIn(fresh, old);
  const later = fresh.textOf([...posts.new.tokens.keys()].filter((at) => at > fresh.core.at(-1)!));
  const unaligned = (side: Side, isAligned: (at: number) => boolean): number =>
    scale(side.core.filter((at) => at < side.last && side.post.tokens[at].kind === 'small' && !isAligned(at)).length);
  return [
    'any',
    `kept: ${scale(Math.floor(kept.length / lexicon.leastWording))}`,
    `lost: ${scale(lost.length)}, ${form.own.length > 0 ? 'with' : 'without'} words of its own`,
    `replaced: ${scale(Math.min(lost.length, gained.length))}`,
    ...differences('lost', old, lost),
    ...differences('gained', fresh, gained),
    `small words lost: ${unaligned(old, (at) => places[at] >= 0)}`,
    `small words gained: ${unaligned(fresh, (at) => places.includes(at))}`,
    `least sure slot: ${scale(Math.floor(20 * (1 - Math.min(...form.fillings.map(({ chance }) => chance)))))}`,
    `most growth of a slot: ${scale(Math.max(0, ...form.fillings.map(({ source, span }) => lengthOf(span) - lengthOf(source))))}`,
    ...Object.entries(lexicon.turns).flatMap(([name, turn]) =>
      turn.test(later) && !turn.test(posts.old.text) ? `later ${name}` : [],
    ),
  ].map((sign) => `likeness, ${sign}`);
}
