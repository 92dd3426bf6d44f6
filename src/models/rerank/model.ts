/** Fast Rerank (Wang, Quan and Wang, 2019, section 2.2): how well a candidate template suits a post. */
import { z } from 'zod';
import { InitialWeights } from '../ops/initial.js';
import type { Loss, Ops } from '../ops/ops.js';
import type { Random } from '../ops/random.js';
import type { Weights } from '../ops/tensor.js';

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

/**
 * Each word's own term in its similarity to any other: [n, length]. With it, Eq. 5 needs only products, since
 * −‖s − t‖² = 2·(s·t − ‖s‖²/2 − ‖t‖²/2).
 */
export function offsetsOf<T>(ops: Ops<T>, { similarity }: RerankSettings, encoded: T): T {
  return ops.mul(ops.sum(ops.mul(encoded, encoded)), similarity === 'euclidean' ? -0.5 : 0);
}

export interface Comparison<T> {
  /** [posts, source, width]. The source is padded to at least `pooled`. */
  source: T;
  /** [posts, 1, source]: 0, or EXCLUDED at padding. */
  padding: T;
  /** [posts, candidates·length, width] */
  templates: T;
  /** [posts, candidates, length]: `offsetsOf` the templates, or EXCLUDED at padding. */
  templateOffsets: T;
}

/** Each candidate's score, from 0 to 1: [posts, candidates]. */
export function score<T>(ops: Ops<T>, settings: RerankSettings, comparison: Comparison<T>): T {
  const { source, padding, templates, templateOffsets } = comparison;
  // Eq. 3 and 4: [posts, candidates, length, source]
  const words = settings.similarity === 'bilinear' ? ops.dense(source, 'bilinear') : source;
  const products = ops.groupedLike(ops.matMul(templates, words, true), templateOffsets);
  // Eq. 6, each word of the post against its nearest in the template: [posts, candidates, source]
  const nearest = ops.max(ops.add(products, ops.expand(templateOffsets, -1)), -2);
  // Eq. 7, k-max pooling: [posts, candidates, pooled]
  const sourceOffsets = ops.add(ops.expand(offsetsOf(ops, settings, source), 1), padding);
  const [pooled] = ops.topK(ops.add(nearest, sourceOffsets), settings.pooled);
  // Eq. 5 keeps the order, so it can come after the pooling. Either way, padding becomes 0.
  const salient = settings.similarity === 'euclidean' ? ops.exp(ops.mul(pooled, 2)) : ops.relu(pooled);
  // Eq. 8 and 9
  return ops.sigmoid(ops.sum(ops.dense(ops.relu(ops.dense(salient, 'hidden')), 'score')));
}

export type RerankBatch =
  | 'sourceIds'
  | 'sourceMask'
  | 'padding'
  | 'templateIds'
  | 'wordMask'
  | 'places'
  | 'templatePadding'
  | 'wanted'
  | 'shares';

/**
 * Eq. 21, cross-entropy against each candidate's ROUGE-1 (`wanted`). Only the order within a post matters to the
 * pick, so a second term asks a softmax over the post's candidates to match `shares`.
 */
export function rerankLoss(settings: RerankSettings): Loss<RerankBatch> {
  return (ops, { sourceIds, sourceMask, padding, templateIds, wordMask, places, templatePadding, wanted, shares }) => {
    const source = encode(ops, settings, sourceIds, sourceMask);
    const templates = ops.rows(encode(ops, settings, templateIds, wordMask), places);
    const offsets = offsetsOf(ops, settings, ops.groupedLike(templates, templatePadding));
    const templateOffsets = ops.add(offsets, templatePadding);
    const scores = score(ops, settings, { source, padding, templates, templateOffsets });
    const high = ops.log(ops.add(scores, 1e-7));
    const low = ops.log(ops.sub(1 + 1e-6, scores));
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
