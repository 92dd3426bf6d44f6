/** What carrying a headline from one post to another needs to know of a language's words. */

/** A `small` word carries grammar, not news. `speech` gives a source. A `division` ends a Chinese place name: 省, 市 or 县. */
export type Kind = 'number' | 'time' | 'name' | 'division' | 'word' | 'verb' | 'speech' | 'small' | 'mark';

export interface Token {
  text: string;
  /** Equal for a word's inflections. */
  lemma: string;
  /** Equal for its synonyms too. */
  key: string;
  kind: Kind;
  start: number;
  end: number;
  /** Whether it goes on with the name, or the Chinese word, of the token before it. */
  joined: boolean;
}

/** Places in a list of tokens: from the first, up to but without the second. */
export interface Span {
  from: number;
  to: number;
}

/** A cleaned post or headline. */
export interface Reading {
  text: string;
  tokens: Token[];
}

export interface Lexicon {
  tokensOf(text: string): Token[];
  /** Words that give a claim its direction, deny it or put it off. Those of one entry mean much the same. */
  turns: Record<'rise' | 'fall' | (string & {}), RegExp>;
  /** Words by which any later clause can take a claim back. */
  reversal: RegExp;
  /** A token at which a clause ends. */
  clauseEnd: RegExp;
  /** Whether a headline's word, which its post lacks, may stand for a name there, as "Dutch" and 沪 do. */
  mayName(token: Token): boolean;
  /** Gives `word` the form that the editor gave to the post's word in its place, if that can be done. */
  inflect(word: string, inPost: string, inHeadline: string): string | undefined;
  /** The fewest tokens of wording that make a pattern. */
  leastWording: number;
}

const LETTERS = String.raw`[[\p{L}\p{M}]--\p{sc=Han}]`;
/** Unlike a model's tokens, these part a figure from its unit, and the two sides of a score. */
const TOKEN = new RegExp(
  String.raw`\d+(?:[.,:]\d+)*|(?:[A-Z]\.){2,}|['’]s\b|${LETTERS}+(?:['’]${LETTERS}{2,})?|\S`,
  'gv',
);

function plainKind(word: string): Kind {
  if (/^[\d%\p{Sc}]/u.test(word)) return 'number';
  return /^\p{L}/u.test(word) ? 'word' : 'mark';
}

/** Each token is a `number`, `word` or `mark`, for a lexicon to refine. */
export function split(text: string): Token[] {
  return Array.from(text.matchAll(TOKEN), ({ 0: word, index: start }) => ({
    text: word,
    lemma: word.toLowerCase(),
    key: word.toLowerCase(),
    kind: plainKind(word),
    start,
    end: start + word.length,
    joined: false,
  }));
}

export const lengthOf = ({ from, to }: Span): number => to - from;
export const holds = ({ from, to }: Span, at: number): boolean => from <= at && at < to;
export const tokensIn = ({ tokens }: Reading, { from, to }: Span): Token[] => tokens.slice(from, to);
export const hasNews = ({ kind }: Token): boolean => kind !== 'small' && kind !== 'mark';

export function textIn({ text, tokens }: Reading, { from, to }: Span): string {
  return to > from ? text.slice(tokens[from].start, tokens[to - 1].end) : '';
}

/** The clause or sentence that a span stands in, or those that it crosses. */
export function around({ tokens }: Reading, { from, to }: Span, end: RegExp): Span {
  while (from > 0 && !end.test(tokens[from - 1].text)) from--;
  while (to < tokens.length && !end.test(tokens[to].text)) to++;
  return { from, to };
}
