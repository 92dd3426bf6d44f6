/** The one beam search, batched over posts. It knows a model only as a `Decoder`. */
import { END } from '../text/vocabulary.js';

export interface Hypothesis {
  words: number[];
  logProbability: number;
  /** The row, in the step before, of the hypothesis that this one extends. */
  parent: number;
}

export interface Beam {
  /** The post's place in the batch. */
  post: number;
  hypotheses: Hypothesis[];
}

/** Offers the plausible next words of the hypothesis in one row, each word once. */
export type Continuations = (row: number, offer: (word: number, probability: number) => void) => void;

export interface Decoder {
  /**
   * Advances the posts that are still open. Hypothesis h of `beams[b]` has row `b·width + h`; a post with fewer
   * hypotheses leaves rows unused. When a post ends, the last one takes its place.
   */
  step(beams: readonly Beam[], width: number): Promise<Continuations>;
}

export interface Search {
  width: number;
  /** The most words in a headline. */
  maxLength: number;
  /** A finished hypothesis's log-probability is divided by its length to this power. */
  lengthPenalty: number;
  /** Whether `next`, which may be END, can follow `words` in a post's headline. */
  allows(post: number, words: readonly number[], next: number): boolean;
}

export interface Finished {
  words: number[];
  /** The geometric mean of the words' probabilities. */
  confidence: number;
  score: number;
}

interface Choice {
  from: Hypothesis;
  row: number;
  word: number;
  logProbability: number;
}

/** A post's likeliest allowed continuations, best first: enough to fill the beam even if every hypothesis ends. */
function choose({ post, hypotheses }: Beam, firstRow: number, continuations: Continuations, search: Search): Choice[] {
  const room = search.width + hypotheses.length;
  const choices: Choice[] = [];
  hypotheses.forEach((from, h) => {
    const floor = (): number => (choices.length < room ? 0 : Math.exp(choices[room - 1].logProbability - from.logProbability));
    const full = from.words.length >= search.maxLength;
    let least = floor();
    continuations(firstRow + h, (word, probability) => {
      if (!(probability > least) || (full && word !== END) || !search.allows(post, from.words, word)) return;
      const choice = { from, row: firstRow + h, word, logProbability: from.logProbability + Math.log(probability) };
      let at = Math.min(choices.length, room - 1);
      for (; at > 0 && choices[at - 1].logProbability < choice.logProbability; at--) choices[at] = choices[at - 1];
      choices[at] = choice;
      least = floor();
    });
  });
  return choices;
}

/** Each post's finished headlines, best first. A post has none if the rules left no way to finish. */
export async function beamSearch(decoder: Decoder, posts: number, search: Search): Promise<Finished[][]> {
  const finished: Finished[][] = Array.from({ length: posts }, () => []);
  const beams = finished.map((_, post): Beam => ({ post, hypotheses: [{ words: [], logProbability: 0, parent: post }] }));
  for (let width = 1; beams.length > 0; width = search.width) {
    const continuations = await decoder.step(beams, width);
    beams.forEach((beam, b) => {
      const choices = choose(beam, b * width, continuations, search);
      beam.hypotheses = [];
      for (const { from, row, word, logProbability } of choices) {
        if (beam.hypotheses.length === search.width) break;
        const length = from.words.length + 1;
        if (word !== END) beam.hypotheses.push({ words: [...from.words, word], logProbability, parent: row });
        else {
          const score = logProbability / length ** search.lengthPenalty;
          finished[beam.post].push({ words: from.words, confidence: Math.exp(logProbability / length), score });
        }
      }
    });
    for (let b = beams.length - 1; b >= 0; b--) {
      if (beams[b].hypotheses.length > 0 && !settled(beams[b], finished[beams[b].post], search)) continue;
      beams[b] = beams.at(-1)!;
      beams.pop();
    }
  }
  return finished.map((list) => list.toSorted((a, b) => b.score - a.score));
}

/** A post ends once a beam's worth of headlines is finished and the best open one is no better than the best of them. */
function settled({ hypotheses: [best] }: Beam, finished: readonly Finished[], search: Search): boolean {
  const hope = best.logProbability / (best.words.length + 1) ** search.lengthPenalty;
  return finished.length >= search.width && finished.some(({ score }) => score >= hope);
}
