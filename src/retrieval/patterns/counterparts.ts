/** The spans of a new post that may stand where a phrase stood in an approved one, and the signs that speak for each. */
import { isLike } from './alignment.js';
import {
  around,
  hasNews,
  lengthOf,
  type Lexicon,
  type Reading,
  type Span,
  textIn,
  type Token,
  tokensIn,
} from './lexicon.js';

/** How many tokens longer than the phrase its counterpart may be. */
const MOST_LONGER = 5;
/** How many tokens on each side are compared. */
const CONTEXT = 3;

export interface Posts {
  lexicon: Lexicon;
  old: Reading;
  new: Reading;
  /** For each token of the old post, its place in the new one, or -1. */
  places: readonly number[];
}

export interface Counterpart {
  source: Span;
  span: Span;
  /** The names of the signs that hold. models/patterns.json has the weight of each. */
  signs: string[];
}

const quarters = (share: number): number => Math.round(4 * share);
const isWording = ({ kind }: Token): boolean => kind === 'word' || kind === 'verb' || kind === 'name';
const shapeOf = (tokens: readonly Token[]): string =>
  tokens.flatMap(({ kind }, at) => (kind === tokens[at - 1]?.kind ? [] : kind)).join();

/** The tokens met on going from a place in one direction. */
function walk({ tokens }: Reading, at: number, step: number): Token[] {
  return step > 0 ? tokens.slice(at, at + 12) : tokens.slice(Math.max(0, at - 11), at + 1).reverse();
}

function likeRun(a: readonly Token[], b: readonly Token[], most: number): number {
  let count = 0;
  while (count < most && (a[count] || b[count]) && isLike(a[count], b[count])) count++;
  return count;
}

/** Signs at one end: `old` and `fresh` are the phrases' outermost tokens, and `step` leads away from them. */
function edgeSigns(posts: Posts, old: number, fresh: number, step: number): string[] {
  const a = walk(posts.old, old + step, step);
  const b = walk(posts.new, fresh + step, step);
  const isOpen = (beyond: readonly Token[], edge: Token): string => {
    if (!beyond[0] || beyond[0].kind === 'mark') return 'mark';
    if ((step > 0 ? beyond[0] : edge).joined) return 'within a word';
    // A Chinese name that no dictionary has is a row of lone characters.
    const isLone =
      beyond[0].kind === 'word' && beyond[0].text.length === 1 && !(step > 0 ? beyond[1] : beyond[0])?.joined;
    if (isLone) return 'a lone character';
    return beyond[0].kind === edge.kind ? 'like kind' : isWording(beyond[0]) ? 'wording' : 'break';
  };
  const anchor = posts.places[old + step] === fresh + step && b.length > 0;
  const next = b.filter(isWording);
  const nextOld = a.filter(isWording);
  const near = new Set(next.slice(0, 6).map(({ key }) => key));
  return [
    `context ${likeRun(a, b, CONTEXT)}`,
    `wording ${likeRun(nextOld, next, 2)}`,
    `near ${Math.min(3, nextOld.slice(0, 5).filter(({ key }) => near.has(key)).length)}`,
    `${isOpen(a, posts.old.tokens[old])} to ${isOpen(b, posts.new.tokens[fresh])}`,
    ...(a[0]?.kind === b[0]?.kind ? [`beside ${a[0]?.kind ?? 'nothing'}`] : []),
    ...(anchor ? ['anchored outside'] : []),
    ...(posts.places[old] === fresh ? ['anchored inside'] : []),
    ...(posts.old.tokens[old].kind === posts.new.tokens[fresh].kind ? [] : ['other kind']),
  ].map((sign) => `${step > 0 ? 'end' : 'start'}: ${sign}`);
}

/** The share of a phrase's tokens that are words of their own. A Chinese name that no dictionary has is all such. */
function looseness(tokens: readonly Token[]): number {
  return tokens.filter(({ joined }, at) => !(at > 0 && joined) && !tokens[at + 1]?.joined).length / tokens.length;
}

function innerSigns(a: readonly Token[], b: readonly Token[]): string[] {
  const isSame = a.length === b.length && a.every(({ key }, at) => key === b[at].key);
  // A name may come back in another role, so only its place speaks for it.
  if (isSame && a[0].kind !== 'name') return [`same ${a[0].kind}`, `same, of ${Math.min(3, a.length)}`];
  const kinds = (tokens: readonly Token[]): Set<string> => new Set(tokens.map(({ kind }) => kind));
  const shortest = a[0].kind === 'name' ? 0 : Math.min(3, a.length, b.length);
  return [
    `prefix ${likeRun(a, b, shortest)}`,
    `suffix ${likeRun(a.toReversed(), b.toReversed(), shortest)}`,
    `longer by ${Math.max(-3, Math.min(4, b.length - a.length))}`,
    `looser by ${Math.round(2 * (looseness(b) - looseness(a)))}`,
    shapeOf(a) === shapeOf(b) ? `another ${a[0].kind}` : 'another shape',
    ...[...kinds(b)].flatMap((kind) => (kinds(a).has(kind) ? [] : `gains a ${kind}`)),
    ...[...kinds(a)].flatMap((kind) => (kinds(b).has(kind) ? [] : `loses a ${kind}`)),
  ];
}

/** Whether a token is the 月 of 8月. */
const isInDate = ({ tokens }: Reading, at: number): boolean =>
  tokens[at].kind === 'time' && tokens[at - 1]?.kind === 'time' && /^\d/.test(tokens[at - 1].text);

/** Every span of the new post that is worth weighing for the phrase at `source`. */
export function* counterpartsOf(source: Span, posts: Posts): Generator<Counterpart> {
  const { lexicon, old, new: fresh, places } = posts;
  const phrase = tokensIn(old, source);
  const elsewhere = old.text.replaceAll(textIn(old, source), ' ');
  const after = places.slice(0, source.from).findLast((place) => place >= 0) ?? -1;
  const before = places.slice(source.to).find((place) => place >= 0) ?? Infinity;
  const oldClause = tokensIn(old, around(old, source, lexicon.clauseEnd));
  const isSourcing = (clause: readonly Token[]): boolean => clause.some(({ kind }) => kind === 'speech');
  const isInName = (at: number): boolean => fresh.tokens[at]?.kind === 'name' && fresh.tokens[at].joined;
  const hasFigure = (tokens: readonly Token[]): boolean =>
    tokens.some(({ kind, text }) => kind === 'number' && /[\d\p{L}]/u.test(text));
  const endSigns = fresh.tokens.map((_, at) => edgeSigns(posts, source.to - 1, at, 1));

  for (const [from, first] of fresh.tokens.entries()) {
    // A surname may stand for a surname.
    if (!hasNews(first) || (isInName(from) && !(phrase[0].joined && /^\p{L}/u.test(first.text)))) continue;
    if (isInDate(fresh, from) && !isInDate(old, source.from)) continue;
    const clause = around(fresh, { from, to: from + 1 }, lexicon.clauseEnd);
    const keys = new Set(tokensIn(fresh, clause).map(({ key }) => key));
    const startSigns = [
      ...edgeSigns(posts, source.from, from, -1),
      `clauses share ${quarters(oldClause.filter(({ key }) => keys.has(key)).length / oldClause.length)}`,
      `sourcing ${isSourcing(oldClause)} to ${isSourcing(tokensIn(fresh, clause))}`,
    ];
    for (let to = from + 1; to <= Math.min(clause.to, from + lengthOf(source) + MOST_LONGER); to++) {
      // "North" is not North Ostia, but "Lake" is Lake County where "Tarn" was Tarn County.
      if (!hasNews(fresh.tokens[to - 1]) || (isInName(to) && fresh.tokens[to].key !== old.tokens[source.to]?.key))
        continue;
      const span = { from, to };
      if (hasFigure(phrase) && !hasFigure(tokensIn(fresh, span))) continue;
      const signs = [...startSigns, ...endSigns[to - 1], ...innerSigns(phrase, tokensIn(fresh, span))];
      signs.push(from > after && to <= before ? 'in order' : 'out of order');
      // A sentence's first word has a capital, whether or not it is a name.
      if (to === 1 && source.from > 0) signs.push('the first word');
      if (elsewhere.includes(textIn(fresh, span))) signs.push(`was elsewhere, as a ${first.kind}`);
      yield { source, span, signs };
    }
  }
}
