/** Fast Rerank (Wang, Quan and Wang, 2019, section 2.2): how well a candidate template suits a post. */
import { z } from 'zod';
import { InitialWeights } from './initial.js';
import type { Loss, Ops } from './ops.js';
import type { Random } from './random.js';
import type { Weights } from './tensor.js';

export const rerankSettings = z.object({
  width: z.int().positive(),
  /** The k of k-max pooling. */
  pooled: z.int().positive(),
  /** Extra embeddings that unknown words are hashed into, so that a rare name matches itself and little else. */
  buckets: z.int().positive(),
  dropout: z.number(),
  /** Eq. 4's three choices. */
  similarity: z.enum(['euclidean', 'dot', 'bilinear']).default('euclidean'),
});
export type RerankSettings = z.infer<typeof rerankSettings>;

/** The convolution encoder block, for posts and templates alike. ids [n, length], mask [n, length, 1]. */
export function encode<T>(ops: Ops<T>, settings: RerankSettings, ids: T, mask: T): T {
  const embedded = ops.mul(ops.rows(ops.weight('embedding.weight'), ids), mask);
  // Eq. 1, a convolution over three words: [n, length, 2·width]
  const features = ops.dense(ops.window(ops.dropout(embedded, settings.dropout)), 'convolution');
  // Eq. 2, the gated linear unit, and the residual: [n, length, width]
  const [value, gate] = ops.split(features, 2);
  return ops.add(ops.mul(value, ops.sigmoid(gate)), embedded);
}

export interface Comparison<T> {
  /** [posts, source, width] */
  source: T;
  /** [posts, 1, source]: 0, or EXCLUDED at padding. */
  padding: T;
  /** [posts, candidates·length, width] */
  templates: T;
  /** [posts, candidates, length]: 1, or 0 at padding. The length is at least `pooled`. */
  templateMask: T;
}

/** Eq. 3 to 6: each template word's similarity to the post's nearest word, [posts, candidates·length]. */
function salience<T>(ops: Ops<T>, { similarity }: RerankSettings, { source, padding, templates }: Comparison<T>): T {
  const nearest = (words: T, offsets: T): T => ops.max(ops.add(ops.matMul(templates, words, true), offsets));
  // Products are floored at 0, like padding, so that the amount of padding cannot change what is pooled.
  if (similarity === 'dot') return ops.relu(nearest(source, padding));
  if (similarity === 'bilinear') return ops.relu(nearest(ops.dense(source, 'bilinear'), padding));
  // exp(−‖s − t‖²) is largest where s·t − ‖s‖²/2 is, so the maximum can come first.
  const squares = (x: T): T => ops.sum(ops.mul(x, x));
  const offsets = ops.add(padding, ops.expand(ops.mul(squares(source), -0.5), 1));
  return ops.exp(ops.sub(ops.mul(nearest(source, offsets), 2), squares(templates)));
}

/** Each candidate's score, from 0 to 1: [posts, candidates]. */
export function score<T>(ops: Ops<T>, settings: RerankSettings, comparison: Comparison<T>): T {
  const [similarity, { templateMask }] = [salience(ops, settings, comparison), comparison];
  // Eq. 7, k-max pooling: [posts, candidates, pooled]
  const [salient] = ops.topK(ops.mul(ops.shapedLike(similarity, templateMask), templateMask), settings.pooled);
  // Eq. 8 and 9
  return ops.sigmoid(ops.sum(ops.dense(ops.relu(ops.dense(salient, 'hidden')), 'score')));
}

export type RerankBatch =
  'sourceIds' | 'sourceMask' | 'padding' | 'templateIds' | 'wordMask' | 'places' | 'templateMask' | 'wanted' | 'shares';

/**
 * Eq. 21, cross-entropy against each candidate's ROUGE-1 (`wanted`). Only the order within a post matters to the
 * pick, so a second term asks a softmax over the post's candidates to match `shares`.
 */
export function rerankLoss(settings: RerankSettings): Loss<RerankBatch> {
  return (ops, { sourceIds, sourceMask, padding, templateIds, wordMask, places, templateMask, wanted, shares }) => {
    const source = encode(ops, settings, sourceIds, sourceMask);
    const templates = ops.rows(encode(ops, settings, templateIds, wordMask), places);
    const scores = score(ops, settings, { source, padding, templates, templateMask });
    const [high, low] = [ops.log(ops.add(scores, 1e-7)), ops.log(ops.sub(1 + 1e-6, scores))];
    const pointwise = ops.add(ops.mul(wanted, high), ops.mul(ops.sub(1, wanted), low));
    const listwise = ops.mul(shares, ops.log(ops.add(ops.softmax(ops.sub(high, low)), 1e-9)));
    return ops.mul(ops.add(pointwise, listwise), -1);
  };
}

/** Starts the model as a word-overlap detector. From a default start it picks worse templates than BM25 does. */
export function initialRerank(settings: RerankSettings, vocabularySize: number, random: Random): Weights {
  const { width, pooled, buckets } = settings;
  const initial = new InitialWeights(random);
  initial.normal('embedding.weight', [vocabularySize + buckets, width], Math.sqrt(1.28 / width));
  initial.dense('convolution', 3 * width, 2 * width, 0.1);
  if (settings.similarity === 'bilinear') {
    const { weight } = initial.dense('bilinear', width, width, 0);
    for (let i = 0; i < width; i++) weight[i * width + i] = 1;
  }
  const layers = [initial.dense('hidden', pooled, pooled), initial.dense('score', pooled, 1)];
  for (const { weight } of layers) weight.set(weight.map(Math.abs));
  layers[1].bias.fill(-3);
  return initial.weights;
}
