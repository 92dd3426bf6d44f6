/** All that Headwater knows of one language. */
import type { Cues } from '../rules/cues.js';
import type { Cuts } from '../rules/cuts.js';
import type { Figure } from '../rules/figures.js';
import type { Grammar } from '../rules/grammar.js';
import type { Placed, Source } from '../tokens/source.js';

/** A piece of text that carries news, in the form that a post and its headline share, and where it starts. */
export interface Term {
  term: string;
  at: number;
}

/** If a post has the `limit`, a headline that has the `claim` needs it too. */
export type Limit = Record<'claim' | 'limit', RegExp>;

/** What `lostFrame` and `flawOf` read a post by. Patterns that a whole post is searched with are global. */
export interface Framing {
  cues: Cues;
  termsOf(text: string): Term[];
  /** How many terms a word or so makes. */
  wordTerms: number;
  /** How many terms before a cut belong to the phrase that it left unfinished. */
  cutTerms: number;
  /** A text in a form that holds that of any phrase in it, however the phrase is inflected. */
  stemsOf(text: string): string;
  /** Gives words to a speaker. */
  speech: RegExp;
  /** Starts a part of a sentence that no earlier cue governs, as "but" does. */
  turn: RegExp;
  /** Starts any other clause. */
  pause: RegExp;
  /** The mark that ends a real question. */
  question: RegExp;
  /** Says that a rumour was true. */
  confirmation: RegExp;
  /** Whether a subject or object only points to something said before: "the report", "it", or nothing at all. */
  isAnaphor(phrase: string): boolean;
  /** Whether a headline puts its news in the future without a cue. */
  looksAhead(headline: string): boolean;
  /** A plain "not". */
  negator: RegExp;
  /** What narrows a claim that would otherwise be too wide: an exception to "all", or whose advice it is. */
  limits: Record<'exception' | 'adviser', Limit>;
  /** People who are known by whose they are, and a phrase with one of them and its `owner` or `ownerAfter`. */
  roles: RegExp;
  possessive: RegExp;
  /** The headline's last word, if it needs another after it. */
  danglingWord(headline: string): string | undefined;
  figuresOf(text: string): Figure[];
}

/** From a post's tokens to a model's keys, and from a headline's tokens back to text. */
export interface Spelling {
  /** Stored bundles depend on these keys. `at` is where the token starts in `text`. */
  keyOf(surface: string, text: string, at: number): string;
  spell(source: Source, token: Placed): string;
  spaced(source: Source, before: Placed, after: Placed): boolean;
  /** Gives a whole headline its last touches, such as a capital. */
  finish(text: string): string;
}

export interface Inflections {
  lemmaOf(word: string): string;
  /** The lemma of the post's words that a headline's key can stand for. */
  standsFor(key: string): string;
  mayInflect(keys: readonly string[], at: number, key: string): boolean;
}

export interface Profile {
  /** In English. */
  name: string;
  /** Matches a letter of its script. */
  letter: RegExp;
  /** Whether a text is mostly in the language's script. The first language that says so cleans it. */
  hasScript(text: string): boolean;
  /** Whether a text in that script is in the language. */
  recognises(text: string): boolean;
  /** `text` has lost its markup, links and emoji; `raw` is the post as it came. Gives '' if no word is left. */
  clean(text: string, raw: string): string;
  /** The text in the characters that the models know, if it is in others. */
  simplify(text: string): string | undefined;
  /** Matches a post that is longer than its headline would be. */
  longEnough: RegExp;
  /** Global patterns, whose matches end where a sentence or a clause does. */
  sentenceEnd: RegExp;
  clauseEnd: RegExp;
  /** The most characters of a text that a generator reads. */
  openingLength(text: string): number;
  /** The title that a cleaned post opens with, as a headline. */
  ownTitle(text: string): string | undefined;
  /** Matches a sentence's opening that only dates its news, or says where it was heard. */
  preamble: RegExp;
  /** What parts two clauses. */
  comma: string;
  spelling: Spelling;
  spacesWords: boolean;
  /** Whether its corpus writes digits as `#`, as Gigaword does. */
  masksDigits: boolean;
  grammar: Grammar;
  cutsOf(source: Source): Cuts;
  inflections: Inflections | undefined;
  framing: Framing;
  rougeUnits(text: string): string[];
  /** The opening of a text that its corpus's papers score as a baseline. */
  leadBaseline(text: string): string;
  /** The most characters in a readable headline. */
  readableLength: number;
  /** The tokens in a fallback headline. */
  leadTokens: number;
  /** The most tokens that a model reads and writes, unless its recipe says otherwise. */
  tokenLimits: { post: number; headline: number };
}
