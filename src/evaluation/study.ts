/** The BiSET paper's experiments on templates (tables 1 and 4, figure 4), pair by pair. */
import { Random } from '../models/ops/random.js';
import type { Pairs } from '../retrieval/pairs.js';
import type { Stage, Template } from '../stages/stage.js';
import { type Rouge, rouge } from '../text/rouge.js';
import { type Passage, through } from './passage.js';

/** How many of the top hits each experiment may choose from. Every list below follows this one. */
export const RANGES = [5, 10, 15, 20, 30];

export interface Studied {
  /** Templates taken as the headline: a random one, and the best in each range. */
  random: Rouge;
  optimal: Rouge[];
  /** Each range's NDCG in retrieval's order and in the reranker's. Undefined where no candidate has any gain. */
  retrieved: (number | undefined)[];
  reranked: (number | undefined)[];
  /** Headlines guided by a random template, and by the reranker's pick from each range. */
  guidedAtRandom: Rouge;
  guided: Rouge[];
}

export function ndcg(gains: readonly number[]): number | undefined {
  const discounted = (list: readonly number[]): number =>
    list.reduce((sum, gain, rank) => sum + gain / Math.log2(rank + 2), 0);
  const ideal = discounted(gains.toSorted((a, b) => b - a));
  return ideal > 0 ? discounted(gains) / ideal : undefined;
}

/** The top hits, in the reranker's order if the pipeline has one. */
function reordered({ retrieve, rerank }: Passage, range: number): Template[] {
  const hits = retrieve?.candidates?.slice(0, range) ?? [];
  const scores = new Map(rerank?.candidates?.map(({ headline, score }) => [headline, score]));
  return hits.toSorted((a, b) => (scores.get(b.headline) ?? 0) - (scores.get(a.headline) ?? 0));
}

export function templateStudy(stages: readonly Stage[], templates: Pairs): (passages: Passage[]) => Promise<Studied[]> {
  const lots = new Random(1);
  const scoreOf = ({ pair }: Passage, text = ''): Rouge => rouge(text, pair.headline, templates.language);

  async function guidedBy(passages: Passage[], guides: (Template | undefined)[]): Promise<Rouge[]> {
    const drafts = passages.map(
      ({ vocabulary }, i) => vocabulary && { ...vocabulary, explain: false, template: guides[i] },
    );
    const done = await through(stages.at(-1)!, drafts);
    return passages.map((passage, i) => scoreOf(passage, done[i]?.written?.headline));
  }

  return async (passages) => {
    const strangers = passages.map(() => ({
      id: '',
      headline: templates.headlineOf(lots.below(templates.size)),
      score: 0,
    }));
    const atRandom = await guidedBy(passages, strangers);
    const byRange: Rouge[][] = [];
    for (const range of RANGES) {
      const picks = passages.map((passage) => reordered(passage, range)[0]);
      byRange.push(await guidedBy(passages, picks));
    }
    return passages.map((passage, i) => {
      const hits = passage.retrieve?.candidates ?? [];
      const scores = new Map(hits.map((hit) => [hit, scoreOf(passage, hit.headline)]));
      const quality = (order: Template[]): number | undefined => ndcg(order.map((hit) => scores.get(hit)!.rouge2));
      const bestOf = (range: number): Rouge =>
        [...scores.values()].slice(0, range).toSorted((a, b) => b.rouge1 - a.rouge1)[0] ?? scoreOf(passage);
      return {
        random: scoreOf(passage, strangers[i].headline),
        optimal: RANGES.map(bestOf),
        retrieved: RANGES.map((range) => quality(hits.slice(0, range))),
        reranked: RANGES.map((range) => quality(reordered(passage, range))),
        guidedAtRandom: atRandom[i],
        guided: byRange.map((list) => list[i]),
      };
    });
  };
}
