/** Plain, certain faults in a headline, which need no model to find. */
import { NEGATIVE } from './cues.js';
import { figureFlaw } from './figures.js';
import { CLOSERS, CLOSING } from './grammar.js';
import { type Reading, readingOf } from './reading.js';
import type { Language } from '../language.js';
import type { Limit } from '../languages/profile.js';

const LEFTOVER =
  /https?:|\bwww\.|(?<!\w)@(?! ?\d)|[a-z\d]_[a-z\d]|(?<![\w#])#\p{L}{3}|<\/\w|<\w{1,20} [\w-]{1,20}=|&#?\w{2,8};|\*\*|\]\(|\\u[\da-f]{4}|[【】]|^RT\b|展开全文|网页链接|(?:…|\.{3})$/u;
const OPENING_QUOTE = /(?<![\p{L}\p{N}.,!?])['‘](?!\d0s|(?:em|til|n|s)\b)(?=[\p{L}\p{N}$£€])/gu;
const CLOSING_QUOTE = /(?<=[\p{L}\p{N}.,!?%])['’](?![a-zA-Z\d])/gu;
/** The most characters in an item of a list. */
const LIST_ITEM = 16;
/** How much of its sentence a predicate is looked for in. */
const PREDICATE_TERMS = 8;

function isBalanced(headline: string): boolean {
  const open: string[] = [];
  for (const mark of headline.replace(/[‘’]/g, '')) {
    if (open.at(-1) === mark) open.pop();
    else if (CLOSERS.has(mark)) open.push(CLOSERS.get(mark)!);
    else if (CLOSING.has(mark)) return false;
  }
  const opened = headline.match(OPENING_QUOTE)?.length ?? headline.match(/‘/g)?.length ?? 0;
  const closers = Array.from(headline.matchAll(CLOSING_QUOTE), ({ index }) => headline[index - 1]);
  // A mark after an s may be a plural's apostrophe.
  return open.length === 0 && opened <= closers.length && closers.filter((letter) => letter !== 's').length <= opened;
}

function dangles({ post, framing }: Reading, headline: string): boolean {
  if (/[,;:，；：、&—–-]$/.test(headline)) return true;
  const word = framing.danglingWord(headline);
  if (!word) return false;
  // "Sworn in" ends a headline as well as it ends a clause of the post.
  const ending = headline.slice(-word.length - 2).toLowerCase();
  const pieces = post.toLowerCase().split(ending).slice(1);
  return !pieces.some((after) => /^(?:[.,;:!?'"’”。，；！？】]|$)/.test(after));
}

function addsNegation(reading: Reading, headline: string): boolean {
  const { negator, termsOf } = reading.framing;
  const match = negator.exec(headline);
  if (!match || reading.frames.some(({ kind }) => kind === 'debunk' || kind === 'denial')) return false;
  const rest = headline.slice(match.index);
  if (reading.post.toLowerCase().includes(rest.slice(0, match[0].length + 2).toLowerCase())) return false;
  const negative = reading.cues.filter(({ kind }) => NEGATIVE.includes(kind));
  if (negative.length === 0) return true;
  const negated = new Set(
    negative.filter(({ scope }) => scope !== 'keeps').map(({ start }) => reading.sentenceAt(start).start),
  );
  const places = reading.places.get(termsOf(rest.slice(match[0].length))[0]?.term);
  return places !== undefined && !places.some((at) => negated.has(reading.sentenceAt(at).start));
}

function leansOnCut(reading: Reading, terms: ReadonlySet<string>): boolean {
  const { post } = reading;
  if (!post.endsWith('…') || /[.!?。！？]["”]?…$/.test(post)) return false;
  const { wordTerms, cutTerms } = reading.framing;
  let clause = reading.clauseAt(post.length - 2);
  let start = Math.max(clause.start, reading.terms.at(-cutTerms)?.at ?? 0);
  // A short piece after a comma is an item in a list, and the whole list was cut.
  while (post[clause.start] === ',' && clause.start > 0 && clause.end - clause.start < LIST_ITEM) {
    start = clause.start;
    clause = reading.clauseAt(clause.start - 1);
  }
  return [...terms].filter((term) => (reading.places.get(term)?.[0] ?? -1) >= start).length >= wordTerms;
}

/** Whether the headline tells of X what the post tells of X's agent, son or driver. */
function takesPossessor(reading: Reading, headline: string): boolean {
  const { possessive, roles, termsOf, wordTerms } = reading.framing;
  const written = termsOf(headline);
  for (const { 0: phrase, index, groups } of reading.post.matchAll(possessive)) {
    const owner = termsOf(groups!.owner ?? groups!.ownerAfter).at(-1)?.term;
    const named = written.find(({ term }) => term === owner);
    if (!named) continue;
    const rest = { start: index + phrase.length, end: reading.sentenceAt(index).end };
    const predicate = new Set(reading.termsIn(rest, PREDICATE_TERMS * wordTerms).map(({ term }) => term));
    const told = written.filter(
      ({ term, at }) => at > named.at && predicate.has(term) && reading.places.get(term)![0] >= index,
    );
    // Only the first such phrase is judged, which keeps the time linear.
    if (told.length < wordTerms || roles.test(headline.slice(0, told[0].at + wordTerms))) return false;
    const again = reading.places.get(named.term)?.find((at) => at >= rest.start) ?? Infinity;
    return reading.places.get(told[0].term)![0] < again;
  }
  return false;
}

function drops({ claim, limit }: Limit, post: string, headline: string): boolean {
  return claim.test(headline) && !limit.test(headline) && limit.test(post);
}

/** Both texts are cleaned. Gives a short reason why the headline cannot stand, if there is a plain one. */
export function flawOf(post: string, headline: string, language: Language): string | undefined {
  const reading = readingOf(post, language);
  const { figuresOf, termsOf, limits } = reading.framing;
  if (LEFTOVER.test(headline)) return 'markup, a link or a handle is left in it';
  if (!isBalanced(headline)) return 'a quote or bracket is not closed';
  if (dangles(reading, headline)) return 'it ends in mid-phrase';
  const terms = new Set(termsOf(headline).map(({ term }) => term));
  if (addsNegation(reading, headline)) return 'it adds a negation';
  if (leansOnCut(reading, terms)) return 'it leans on a clause that was cut short';
  if (takesPossessor(reading, headline)) return 'it takes a possessor for the subject';
  if (drops(limits.exception, post, headline)) return 'it drops an exception';
  if (drops(limits.adviser, post, headline)) return 'it drops whose advice it is';
  const figures = figuresOf(headline);
  return figures.length > 0 ? figureFlaw(reading.figures, figures) : undefined;
}
