/** Turns posts and candidate templates into Fast Rerank's input tensors. */
import { shapeOf } from '../../text/tokens/tokens.js';
import { UNKNOWN, type Vocabulary } from '../../text/tokens/vocabulary.js';
import type { RerankBatch, RerankSettings } from './model.js';
import {
  EXCLUDED,
  filled,
  floats,
  ints,
  LANES,
  lengthsOf,
  longest,
  masked,
  paddingOf,
  type Tensor,
} from '../ops/tensor.js';

/** In training, a candidate whose ROUGE-1 is this much higher is wanted e times as often. */
const TEMPERATURE = 0.08;

/** The reranker's id for each key: the vocabulary's, or a bucket chosen by FNV-1a. */
export function rerankIds(keys: readonly string[], vocabulary: Vocabulary, settings: RerankSettings): number[] {
  return keys.map((key) => {
    const id = vocabulary.idOf(key);
    if (id !== UNKNOWN) return id;
    let hash = 0x811c9dc5;
    for (const character of shapeOf(key)) hash = Math.imul(hash ^ character.codePointAt(0)!, 0x01000193);
    return vocabulary.size + ((hash >>> 0) % settings.buckets);
  });
}

export function sequences(rows: readonly number[][], length: number): Record<'ids' | 'mask', Tensor> {
  return { ids: filled(ints(rows.length, length), rows), mask: masked([rows.length, length, 1], lengthsOf(rows)) };
}

export function sourceInputs(
  { pooled }: RerankSettings,
  batch: readonly { source: number[] }[],
): Record<'sourceIds' | 'sourceMask' | 'padding', Tensor> {
  const sources = batch.map(({ source }) => source);
  const length = Math.max(pooled, longest(sources, LANES));
  const { ids, mask } = sequences(sources, length);
  return { sourceIds: ids, sourceMask: mask, padding: paddingOf(sources, length) };
}

/** A training batch. Each post has the same number of templates, and `wanted` is their ROUGE-1, from 0 to 1. */
export function rerankBatch(
  settings: RerankSettings,
  batch: readonly { source: number[]; templates: number[][]; wanted: number[] }[],
): Record<RerankBatch, Tensor> {
  const posts = batch.length;
  const count = batch[0].wanted.length;
  const templates = batch.flatMap((each) => each.templates);
  const length = longest(templates);
  const { ids, mask } = sequences(templates, length);
  const wanted = batch.map((each) => each.wanted);
  const shares = wanted.map((scores) => {
    const odds = scores.map((value) => Math.exp(value / TEMPERATURE));
    const total = odds.reduce((sum, value) => sum + value);
    return odds.map((value) => (count * value) / total);
  });
  return {
    ...sourceInputs(settings, batch),
    templateIds: ids,
    wordMask: mask,
    places: { shape: [posts, count * length], data: Int32Array.from(ids.data.keys()) },
    templatePadding: masked([posts, count, length], lengthsOf(templates), 0, EXCLUDED),
    wanted: filled(floats(posts, count), wanted),
    shares: filled(floats(posts, count), shares),
  };
}
