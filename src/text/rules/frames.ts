/** The plain rule beside the checker: a denial, condition, allegation, forecast or fiction must reach the headline. */
import { type Kind, KINDS, NEGATIVE } from './cues.js';
import { QUESTION } from './grammar.js';
import { type Frame, holds, type Reading, readingOf, type Span } from './reading.js';
import type { Language } from '../language.js';

/** The kinds of word that keep each kind of frame. */
const KEPT_BY: Record<Kind, readonly Kind[]> = {
  debunk: [...NEGATIVE, 'fiction'],
  denial: NEGATIVE,
  negation: NEGATIVE,
  fiction: ['fiction', 'debunk'],
  condition: ['condition', 'doubt', 'wish', 'fiction'],
  rumour: ['rumour', 'allegation', 'doubt', 'fiction', ...NEGATIVE],
  allegation: ['allegation', 'rumour', 'doubt', ...NEGATIVE],
  doubt: ['doubt', 'rumour', 'allegation', 'condition', 'wish', ...NEGATIVE],
  wish: ['wish', 'doubt', 'condition', ...NEGATIVE],
  future: ['future', 'wish', 'doubt', 'condition', ...NEGATIVE],
};
/** Any word of one of these kinds keeps it, even one that the post uses for something else. */
const EASILY_KEPT: readonly Kind[] = ['future', 'allegation', 'fiction', 'condition'];
/** A frame governs a claim if it holds this share of the claim's terms. */
const SHARE = 0.3;
/** The words in a framed claim that is taken in at a glance. */
const SHORT_CLAIM = 10;
/** How many sentences that state the claim equally well are looked at. */
const RIVALS = 3;

/** For each of a headline's terms that the post has, its first and last place in the sentence that it came from. */
type Claim = Span[];

/** The claim as each of the sentences that hold most of its terms has it. A term from elsewhere takes its nearest place. */
function claimsIn(reading: Reading, terms: ReadonlySet<string>): Claim[] {
  const sentences = new Map<number, Map<string, Span>>();
  for (const term of terms) {
    for (const at of reading.places.get(term) ?? []) {
      const { start } = reading.sentenceAt(at);
      if (!sentences.has(start)) sentences.set(start, new Map());
      const found = sentences.get(start)!;
      found.set(term, { start: found.get(term)?.start ?? at, end: at });
    }
  }
  const ranked = [...sentences]
    .sort(([a, first], [b, second]) => second.size - first.size || a - b)
    .map(([, found]) => found);
  const elsewhere = (term: string): Span | undefined => ranked.find((found) => found.has(term))?.get(term);
  return ranked
    .slice(0, RIVALS)
    .filter((found) => found.size === ranked[0].size)
    .map((found) => [...terms].flatMap((term) => found.get(term) ?? elsewhere(term) ?? []));
}

function countIn(claim: Claim, part: Span): number {
  return claim.filter(({ start, end }) => holds(part, start) && holds(part, end)).length;
}

/** "Rumour: the road has tolls. Fact: it is free." A headline may take a frame's subject, and its news from elsewhere. */
function takesOnlySubject(reading: Reading, { scope, governs: span }: Frame, claim: Claim): boolean {
  const { wordTerms } = reading.framing;
  const end = scope === 'rest' ? Math.min(span.end, reading.clauseAt(span.start + 1).end) : span.end;
  const framed = reading.termsIn({ start: span.start, end }, SHORT_CLAIM * wordTerms);
  if (framed.length === 0 || framed.length === SHORT_CLAIM * wordTerms) return false;
  const predicate = { start: framed[framed.length >> 1].at, end: span.end };
  return claim.length - countIn(claim, span) >= 2 * wordTerms && countIn(claim, predicate) === 0;
}

function governs(reading: Reading, frame: Frame, claim: Claim): boolean {
  const { scope, governs: span } = frame;
  const { wordTerms } = reading.framing;
  const inside = countIn(claim, span);
  if (inside === 0 || scope === 'word') return inside > 0;
  if (takesOnlySubject(reading, frame, claim)) return false;
  if (inside >= Math.min(claim.length, Math.max(wordTerms + 1, SHARE * claim.length))) return true;
  return (scope === 'clause' || scope === 'rest') && countIn(claim, reading.headOf(span)) >= wordTerms;
}

/** The negations, after the claim, of terms that the post nowhere else asserts: "【X will close】 It will not close". */
function contradictions(reading: Reading, terms: ReadonlySet<string>, sentence: Span): Frame[] {
  const { wordTerms } = reading.framing;
  return reading.frames.filter(({ kind, scope, start, governs: span }) => {
    if (kind !== 'negation' || scope === 'subject' || start < sentence.end) return false;
    const negated = reading
      .termsIn(span, wordTerms)
      .map(({ term }) => (terms.has(term) ? reading.places.get(term)! : []));
    return negated.length > 0 && negated.every((places) => places.length === 2 && holds(sentence, places[0]));
  });
}

/**
 * A rumour, question, quotation or title only puts a claim forward. If the post goes on to knock something down, it is
 * that claim; and if it confirms a rumour, nothing is left of the doubt.
 */
function framesOf(reading: Reading, terms: ReadonlySet<string>, claim: Claim): Frame[] {
  const frames = reading.frames.filter((frame) => governs(reading, frame, claim));
  const open = frames.find(({ kind, words }) => kind === 'rumour' || QUESTION.test(words));
  const middle = claim.map(({ start }) => start).sort((a, b) => a - b)[claim.length >> 1];
  const sentence = reading.sentenceAt(middle);
  const quoted = sentence.start === 0 && /^[【“"]/.test(reading.post);
  if (!open && !quoted) return frames;
  const debunks = reading.frames.filter(({ kind }) => kind === 'debunk' || (open && kind === 'denial'));
  if (open && reading.confirmed >= 0 && debunks.length === 0)
    return frames.filter(({ kind }) => kind !== 'rumour' && kind !== 'doubt');
  const against = [...debunks, ...contradictions(reading, terms, sentence)];
  return [...frames, ...against.map((frame): Frame => ({ ...frame, scope: 'subject', governs: sentence }))];
}

/** Says whether a headline keeps a frame, by repeating a cue of the post's or with a word of its own. */
function keeperOf(reading: Reading, headline: string, terms: ReadonlySet<string>): (frame: Frame) => boolean {
  const { cues, stemsOf, looksAhead, speech, termsOf } = reading.framing;
  const stems = stemsOf(headline);
  // One of each is enough, and keeps the time linear.
  const echoed = reading.frames.filter((cue) => stems.includes(cue.stems));
  const echoes = [...new Map(echoed.map((cue) => [`${cue.kind} ${cue.scope} ${cue.stems}`, cue])).values()];
  const own = cues.find(headline);
  const fresh = new Set(own.filter(({ words }) => !reading.stems.includes(stemsOf(words))).map(({ kind }) => kind));
  if (/[?？]/.test(headline)) fresh.add('doubt');
  if (looksAhead(headline)) fresh.add('future');

  function keeps(echo: Frame, { kind, scope, governs: span }: Frame): boolean {
    if (echo.kind === kind && kind !== 'negation') return true;
    // An accusation is still news when the accused denies it.
    if (kind === 'denial' && scope === 'subject' && echo.kind === 'allegation') return true;
    if (!KEPT_BY[kind].includes(echo.kind)) return false;
    if (echo.kind === 'debunk' || echo.kind === 'denial') return true;
    // "Denies it will not pay" is not kept by the "not" that it denies.
    if (!holds(span, echo.start)) return true;
    if (scope === 'word') return kind !== 'negation';
    // But what was planned, and then cancelled, needs only the cancelling.
    return echo.scope === 'subject' && (kind === 'wish' || kind === 'future' || kind === 'negation');
  }

  function namesAccuser({ start }: Frame): boolean {
    const before = reading.post.slice(Math.max(reading.clauseAt(start).start, start - 80), start);
    return speech.test(headline) && termsOf(before).some(({ term }) => terms.has(term));
  }

  return (frame) => {
    const { kind } = frame;
    if (stems.includes(frame.stems) || KEPT_BY[kind].some((each) => fresh.has(each))) return true;
    const alike = own.filter((cue) => cue.kind === kind);
    if (alike.some(({ words }) => EASILY_KEPT.includes(kind) || frame.stems.includes(stemsOf(words)))) return true;
    return echoes.some((echo) => keeps(echo, frame)) || (kind === 'allegation' && namesAccuser(frame));
  };
}

/**
 * Both texts are cleaned. If a cue governs the place where the post makes the headline's claim, and the headline has no
 * word of that kind, gives the post's own cues of the gravest such kind. A headline that has one of them keeps the frame.
 */
export function lostFrame(post: string, headline: string, language: Language): string[] | undefined {
  const reading = readingOf(post, language);
  if (reading.frames.length === 0) return undefined;
  const terms = new Set(reading.framing.termsOf(headline).map(({ term }) => term));
  const framed = claimsIn(reading, terms).map((claim) => framesOf(reading, terms, claim));
  // A claim that the post hedges in one place and asserts in another is asserted, but one denial is enough.
  const asserted = framed.some((frames) => frames.length === 0);
  const governing = framed.flat().filter(({ kind }) => !asserted || NEGATIVE.includes(kind));
  if (governing.length === 0) return undefined;
  const isKept = keeperOf(reading, headline, terms);
  const lost = governing.filter((frame) => !isKept(frame));
  const gravest = KINDS.find((kind) => lost.some((frame) => frame.kind === kind));
  if (!gravest) return undefined;
  const alike = NEGATIVE.includes(gravest) ? NEGATIVE : [gravest];
  return [...new Set(lost.filter(({ kind }) => alike.includes(kind)).map(({ words }) => words))];
}
