/** An approved post and its headline, as a form that another post can fill with its own names and numbers. */
import type { Language } from '../../text/language.js';
import { flawOf } from '../../text/rules/claims.js';
import type { Kind } from '../../text/rules/cues.js';
import { lostFrame } from '../../text/rules/frames.js';
import { holds as covers, readingOf as framesIn } from '../../text/rules/reading.js';
import { aligned } from './alignment.js';
import type { Posts } from './counterparts.js';
import { isInDoubt } from './doubts.js';
import { type Filling, fillingsOf, oddsOf, type Weights, weightsOf } from './fillings.js';
import { hasNews, holds, type Reading, type Token, tokensIn } from './lexicon.js';
import { LEXICONS, readingOf } from './lexicons.js';
import { likenessSigns, makesPattern } from './likeness.js';
import { type Slot, slotsOf } from './slots.js';

/** The least chance that a post is of the pattern. */
const LEAST_LIKENESS = 0.5;
/** The fewest tokens that the two posts share, for each of the headline's. */
const LEAST_SHARED = 0.5;
const MOST_SLOTS = 16;

export class Pattern {
  readonly headline: Reading;
  readonly slots: Slot[];
  readonly #post: Reading;
  /** The editor's own words, which the post does not have. */
  readonly #own: Token[];
  /** The kinds of frame in the approved post. */
  readonly #frames: Set<Kind>;
  /** The editor has overruled the plain rules on these. */
  readonly #allowed: string[];

  /** Both texts are cleaned. */
  constructor(
    text: string,
    headline: string,
    private readonly language: Language,
  ) {
    this.#post = readingOf(text, language);
    this.headline = readingOf(headline, language);
    this.#frames = new Set(framesIn(text, language).frames.map(({ kind }) => kind));
    // A rumour that an editor has stood up is one rumour, so only a tense or a figure's wording is overruled for good.
    const onlyLooksAhead = [...this.#frames].every((kind) => kind === 'future' || kind === 'wish');
    this.#allowed = onlyLooksAhead ? this.#faults(text, headline) : [];
    this.slots = slotsOf(this.headline.tokens, this.#post.tokens);
    this.#own = this.headline.tokens.filter(
      (token, at) => hasNews(token) && !this.slots.some((slot) => holds(slot, at)),
    );
  }

  beside(post: Reading): Posts {
    return {
      lexicon: LEXICONS[this.language],
      old: this.#post,
      new: post,
      places: aligned(this.#post.tokens, post.tokens),
    };
  }

  /** The headline for another post, and the signs that it holds there, if nothing plainly speaks against it. */
  attempt(post: Reading, weights: Weights): { headline: string; signs: string[] } | undefined {
    const posts = this.beside(post);
    const fillings = this.#mayFit(posts) && fillingsOf(this.headline, this.slots, posts, weights);
    if (!fillings) return undefined;
    const ownText = this.#filled(fillings.map((filling) => ({ ...filling, words: '0' })));
    const form = { fillings, own: this.#own, ownText };
    const signs = likenessSigns(form, posts);
    const headline = this.#filled(fillings);
    if (!signs || isInDoubt(form, posts) || this.#hasNewFrame(post, fillings)) return undefined;
    return this.#faults(post.text, headline).every((fault) => this.#allowed.includes(fault))
      ? { headline, signs }
      : undefined;
  }

  /** The headline for another post, if that has the same pattern. */
  fill(post: Reading, weights = weightsOf(this.language)): { headline: string; likeness: number } | undefined {
    const attempt = this.attempt(post, weights);
    const likeness = attempt ? 1 / (1 + 1 / oddsOf(attempt.signs, weights)) : 0;
    return attempt && likeness >= LEAST_LIKENESS ? { headline: attempt.headline, likeness } : undefined;
  }

  /** A quick look, which spares most other posts the search for counterparts. */
  #mayFit(posts: Posts): boolean {
    const { places } = posts;
    const inRuns = places.flatMap((place, at) =>
      place >= 0 && (places[at - 1] === place - 1 || places[at + 1] === place + 1) ? at : [],
    );
    return (
      this.slots.length > 0 &&
      this.slots.length <= MOST_SLOTS &&
      inRuns.length >= LEAST_SHARED * this.headline.tokens.length &&
      makesPattern(inRuns, posts)
    );
  }

  /** The plain rules find a claim by the post's words, so they can miss a frame where the editor's stand in for those. */
  #hasNewFrame(post: Reading, fillings: readonly Filling[]): boolean {
    const figures = fillings.flatMap(({ span }) => tokensIn(post, span)).filter(({ kind }) => kind === 'number');
    return framesIn(post.text, this.language).frames.some(
      ({ kind, governs }) => !this.#frames.has(kind) && figures.some(({ start }) => covers(governs, start)),
    );
  }

  /** What the plain rules have against a headline, whatever its figures. */
  #faults(post: string, headline: string): string[] {
    const flaw = flawOf(post, headline, this.language)?.replace(/\S*\d\S*/g, '0');
    const lost = lostFrame(post, headline, this.language);
    return [flaw, lost && `it loses ${lost.join()}`].filter((fault) => fault !== undefined);
  }

  #filled(fillings: readonly Filling[]): string {
    const { tokens } = this.headline;
    let { text } = this.headline;
    for (const { slot, words } of fillings.toReversed()) {
      const before = text.slice(0, tokens[slot.from].start);
      const article = /^(?:[aeio]|u[^nsr]|un[^i]|8|1[18]\b)/i.test(words) ? '$1n ' : '$1 ';
      const after = text.slice(tokens[slot.to - 1].end);
      text =
        before.replace(/\b(a|^A)n? $/, article) +
        words +
        (words.endsWith('s') ? after.replace(/^(['’])s\b/, '$1') : after);
    }
    return text;
  }
}
