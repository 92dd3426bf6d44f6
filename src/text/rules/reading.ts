/** A cleaned post, read once for all its headlines: its sentences, its clauses, its terms, and what each cue governs. */
import { type Found, NEGATIVE } from './cues.js';
import type { Figure } from './figures.js';
import { sentenceEnds } from '../cleaning/sentences.js';
import type { Language } from '../language.js';
import type { Framing, Term } from '../languages/profile.js';
import { PROFILES } from '../languages/profiles.js';

export interface Span {
  start: number;
  end: number;
}

export interface Frame extends Found {
  governs: Span;
  /** Its words, whatever their inflection. */
  stems: string;
}

/** A subject or object longer than this is never a mere "the report". */
const SHORT_PHRASE = 80;

/** The index of the first of the rising `places` that is past `at`. */
function firstPast(places: readonly number[], at: number): number {
  let low = 0;
  for (let high = places.length; low < high;) {
    const middle = (low + high) >> 1;
    if (places[middle] > at) high = middle;
    else low = middle + 1;
  }
  return low;
}

function spanAt(ends: readonly number[], at: number): Span {
  const index = Math.min(firstPast(ends, at), ends.length - 1);
  return { start: ends[index - 1] ?? 0, end: ends[index] };
}

export function holds({ start, end }: Span, at: number): boolean {
  return at >= start && at < end;
}

export class Reading {
  readonly framing: Framing;
  readonly terms: Term[];
  /** Where each term stands, in order. */
  readonly places = new Map<string, number[]>();
  readonly stems: string;
  readonly cues: Found[];
  readonly frames: Frame[];
  /** Where the post last confirms something, or -1. */
  readonly confirmed: number;
  readonly #starts: number[];
  readonly #sentences: number[];
  readonly #turns: number[];
  readonly #clauses: number[];
  #figures?: Figure[];

  constructor(
    readonly post: string,
    readonly language: Language,
  ) {
    const framing = PROFILES[language].framing;
    const startsOf = (pattern: RegExp): number[] => Array.from(post.matchAll(pattern), ({ index }) => index);
    const merged = (ends: number[], pattern: RegExp): number[] => [...ends, ...startsOf(pattern)].sort((a, b) => a - b);
    this.framing = framing;
    this.#sentences = [...sentenceEnds(post, language), post.length];
    this.#turns = merged(this.#sentences, framing.turn);
    this.#clauses = merged(this.#turns, framing.pause);
    this.terms = framing.termsOf(post);
    this.#starts = this.terms.map(({ at }) => at);
    for (const { term, at } of this.terms) {
      if (!this.places.has(term)) this.places.set(term, []);
      this.places.get(term)!.push(at);
    }
    this.stems = framing.stemsOf(post);
    this.cues = framing.cues.find(post);
    this.confirmed = startsOf(framing.confirmation).at(-1) ?? -1;
    this.frames = this.#framesOf(this.cues.filter(({ scope }) => scope !== 'keeps'));
  }

  get figures(): Figure[] {
    return (this.#figures ??= this.framing.figuresOf(this.post));
  }

  sentenceAt(at: number): Span {
    return spanAt(this.#sentences, at);
  }

  clauseAt(at: number): Span {
    return spanAt(this.#clauses, at);
  }

  /** The first few terms of a span. */
  termsIn({ start, end }: Span, count: number): Term[] {
    const first = firstPast(this.#starts, start - 1);
    return this.terms.slice(first, first + count).filter(({ at }) => at < end);
  }

  /** The start of a span, as far as its first word that carries news. */
  headOf(span: Span): Span {
    return { start: span.start, end: (this.termsIn(span, this.framing.wordTerms).at(-1)?.at ?? -1) + 1 };
  }

  #ownSpan({ kind, scope, start, end }: Found): Span {
    if (scope === 'post') return { start: 0, end: this.post.length };
    if (scope === 'sentence') return this.sentenceAt(start);
    if (scope === 'subject') return { start: this.clauseAt(start).start, end: start };
    if (scope === 'word') return this.headOf({ start: end, end: this.clauseAt(end - 1).end });
    // A mark straight after the cue, as in "claims: …", introduces what it governs. But 已排除， is complete.
    const introduces = scope === 'clause' && NEGATIVE.includes(kind) ? /[:：]/ : /[:：，]/;
    const from = introduces.test(this.post.charAt(end)) ? end : end - 1;
    return { start: end, end: spanAt(scope === 'rest' ? this.#turns : this.#clauses, from).end };
  }

  #isAnaphor({ start, end }: Span): boolean {
    return end - start <= SHORT_PHRASE && this.framing.isAnaphor(this.post.slice(start, end));
  }

  #pointsBack({ kind, scope }: Found, own: Span): boolean {
    const takesObject = (kind === 'debunk' || kind === 'denial') && (scope === 'rest' || scope === 'clause');
    return (takesObject || scope === 'subject') && this.#isAnaphor(own);
  }

  #framesOf(cues: Found[]): Frame[] {
    const frames: Frame[] = [];
    const add = (cue: Found, governs: Span): number =>
      frames.push({ ...cue, governs, stems: this.framing.stemsOf(cue.words) });
    const conditions = new Map<number, Found>();
    for (const cue of cues) if (cue.kind === 'condition') conditions.set(this.sentenceAt(cue.start).start, cue);
    let rumour: Span | undefined;
    for (const cue of cues) {
      const governs = this.#ownSpan(cue);
      add(cue, governs);
      // A denial that the post goes on to overturn is history.
      if (this.#pointsBack(cue, governs) && this.confirmed < cue.start) {
        // "It" is the last rumour, if there was one. Only a debunk or denial reaches past the sentence before.
        const clause = this.clauseAt(cue.start);
        const reach = cue.kind === 'debunk' || cue.kind === 'denial' ? 0 : this.sentenceAt(clause.start - 1).start;
        const start = rumour && rumour.start < clause.start ? rumour.start : reach;
        add({ ...cue, scope: 'subject' }, { start, end: cue.start });
      }
      if (cue.kind === 'rumour' && !this.#isAnaphor(governs)) rumour = governs;
      // What "will" happen in a sentence with an "if" depends on it.
      const condition = cue.kind === 'future' ? conditions.get(this.sentenceAt(cue.start).start) : undefined;
      if (condition) add({ ...condition, scope: cue.scope }, governs);
    }
    for (const { 0: words, index } of this.post.matchAll(this.framing.question)) {
      add({ kind: 'doubt', scope: 'subject', words, start: index, end: index + 1 }, this.clauseAt(index - 1));
    }
    return frames;
  }
}

let last: Reading | undefined;

/** A search asks about many headlines of one post in a row, so the last reading is kept. */
export function readingOf(post: string, language: Language): Reading {
  if (last?.post !== post || last.language !== language) last = new Reading(post, language);
  return last;
}
