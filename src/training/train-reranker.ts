/** Trains Fast Rerank on each candidate's ROUGE-1, then has it pick every pair's template. */
import { initialRerank, type RerankBatch, rerankLoss } from '../models/fast-rerank.js';
import type { Loaded } from '../models/ops.js';
import type { Random } from '../models/random.js';
import { Reranker, rerankIds, sequences, sourceInputs } from '../models/reranker.js';
import { filled, floats, ints, longest, masked, type Tensor, type Weights } from '../models/tensor.js';
import { mean, overlap, rougeUnits } from '../text/rouge.js';
import { fit, type Job, withLoaded } from './fit.js';
import { PairLists } from './pair-lists.js';

/** A candidate whose ROUGE-1 is this much higher is wanted e times as often. */
const TEMPERATURE = 0.08;

export async function trainReranker(
  job: Job,
  candidates: PairLists,
): Promise<{ weights: Weights; score: number; picks: PairLists }> {
  const { examples } = job;
  const settings = job.recipe.reranker;
  const headlineOf = (pair: number): string => examples.pairs.headlineOf(pair);
  const sourceOf = (pair: number): number[] => rerankIds(examples.postKeys(pair), examples.vocabulary, settings);
  const idsOf = (headline: string): number[] =>
    rerankIds(examples.headlineKeys(headline), examples.vocabulary, settings);
  const unitsOf = (pair: number): string[] => rougeUnits(headlineOf(pair), examples.language);

  function batch(pairs: number[], random: Random): { inputs: Record<RerankBatch, Tensor>; terms: number } {
    const { sampled, pooled } = settings;
    const shown = pairs.map((pair) => {
      const own = random.shuffle(candidates.of(pair));
      return Array.from(
        { length: sampled },
        (_, i) => own[i] ?? examples.training[random.below(examples.training.length)],
      );
    });
    const wanted = shown.map((others, i) => {
      const reference = unitsOf(pairs[i]);
      return others.map((other) => overlap(unitsOf(other), reference) / 100);
    });
    const shares = wanted.map((row) => {
      const odds = row.map((value) => Math.exp(value / TEMPERATURE));
      return odds.map((value) => value / mean(odds));
    });
    const templates = shown.flat().map((other) => idsOf(headlineOf(other)));
    const length = Math.max(pooled, longest(templates));
    const { ids, mask } = sequences(templates, length);
    const places = ints(pairs.length, sampled * length);
    places.data.forEach((_, i) => (places.data[i] = i));
    const inputs = {
      ...sourceInputs(pairs.map(sourceOf)),
      templateIds: ids,
      wordMask: mask,
      places,
      templateMask: masked(
        [pairs.length, sampled, length],
        templates.map((row) => row.length),
      ),
      wanted: filled(floats(pairs.length, sampled), wanted),
      shares: filled(floats(pairs.length, sampled), shares),
    };
    return { inputs, terms: pairs.length * sampled };
  }

  /** Each pair's best candidate, in a list that is empty if it has none. */
  function picker(loaded: Loaded): (pairs: number[]) => Promise<number[][]> {
    const reranker = new Reranker(settings, loaded, idsOf);
    return async (pairs) => {
      const lists = pairs.map((pair) => candidates.of(pair));
      const scores = await reranker.scores(
        pairs.map((pair, i) => ({ source: sourceOf(pair), headlines: lists[i].map(headlineOf) })),
      );
      return lists.map((list, i) => (list.length > 0 ? [list[scores[i].indexOf(Math.max(...scores[i]))]] : []));
    };
  }

  const trained = await fit(job, {
    name: 'reranker',
    schedule: settings,
    initial: (random) => initialRerank(settings, examples.vocabulary.size, random),
    loss: rerankLoss(settings),
    batch,
    async validate(loaded) {
      const pairs = [...examples.validation];
      const picks = await picker(loaded)(pairs);
      return mean(picks.map((pick, i) => overlap(pick.flatMap(unitsOf), unitsOf(pairs[i]))));
    },
  });
  const picks = await withLoaded(job, trained.weights, (loaded) => PairLists.open(job, 'templates', 1, picker(loaded)));
  return { ...trained, picks };
}
