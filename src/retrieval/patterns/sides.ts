/** The two posts of a filled form, as far as its headline draws on them. */
import type { Posts } from './counterparts.js';
import type { Filling } from './fillings.js';
import { around, holds, type Reading, type Span, type Token } from './lexicon.js';

export interface Form {
  fillings: readonly Filling[];
  /** The editor's own words, which the approved post does not have. */
  own: readonly Token[];
  /** The headline with a 0 for each filling. */
  ownText: string;
}

export class Side {
  /** Where its first filling starts, and its last ends. */
  readonly first: number;
  readonly last: number;
  /** The places in the clauses that hold a filling. */
  readonly core: number[];

  constructor(
    readonly post: Reading,
    readonly spans: readonly Span[],
    end: RegExp,
  ) {
    const clauses = spans.map((span) => around(post, span, end));
    this.first = Math.min(...spans.map(({ from }) => from));
    this.last = Math.max(...spans.map(({ to }) => to));
    this.core = [...post.tokens.keys()].filter((at) => clauses.some((clause) => holds(clause, at)));
  }

  shows(at: number): boolean {
    return this.spans.some((span) => holds(span, at));
  }

  get tokens(): Token[] {
    return this.core.map((at) => this.post.tokens[at]);
  }

  textOf(places: readonly number[]): string {
    const { tokens } = this.post;
    const touches = (at: number, i: number): boolean =>
      places[i - 1] === at - 1 && tokens[at - 1].end === tokens[at].start;
    return places.map((at, i) => (touches(at, i) ? '' : ' ') + tokens[at].text).join('');
  }

  /** Its words that the headline does not show, in whole clauses. */
  get unshown(): string {
    const { tokens } = this.post;
    const isWhole = (at: number): boolean =>
      !(tokens[at].joined && this.shows(at - 1)) && !(tokens[at + 1]?.joined && this.shows(at + 1));
    return this.textOf(this.core.filter((at) => !this.shows(at) && (isWhole(at) || tokens[at].kind === 'name')));
  }
}

export function sidesOf({ fillings }: Form, posts: Posts, end = posts.lexicon.clauseEnd): [Side, Side] {
  const sources = fillings.map(({ source }) => source);
  const spans = fillings.map(({ span }) => span);
  return [new Side(posts.old, sources, end), new Side(posts.new, spans, end)];
}
