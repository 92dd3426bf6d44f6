/** Fast Rerank in use. Templates recur from post to post, so their encodings are kept. */
import { LRUCache } from 'lru-cache';
import { inBatches } from './batches.js';
import { encode, type RerankSettings, score } from './fast-rerank.js';
import type { Compiled, Loaded } from './ops.js';
import { sequences, sourceInputs } from './rerank-inputs.js';
import { longest, masked } from './tensor.js';

const CACHE_BYTES = 512 * 2 ** 20;
const BATCH_TOKENS = 512;

export interface Contest {
  source: number[];
  headlines: string[];
}

export class Reranker {
  readonly #encode: Compiled<'ids' | 'mask', 'encoded'>;
  readonly #score: Compiled<'sourceIds' | 'sourceMask' | 'padding' | 'templates' | 'templateMask', 'scores'>;
  readonly #cache = new LRUCache<string, Float32Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (encoded) => encoded.byteLength + 256,
  });
  #scratch = new Float32Array(0);

  constructor(
    private readonly settings: RerankSettings,
    loaded: Loaded,
    private readonly idsOf: (headline: string) => number[],
  ) {
    this.#encode = loaded.compile((ops, { ids, mask }) => ({ encoded: encode(ops, settings, ids, mask) }));
    this.#score = loaded.compile((ops, inputs) => {
      const source = encode(ops, settings, inputs.sourceIds, inputs.sourceMask);
      return { scores: score(ops, settings, { ...inputs, source }) };
    });
  }

  /** Each post's score for each of its candidates. */
  scores(contests: readonly Contest[]): Promise<number[][]> {
    return inBatches(contests, ({ source }) => source.length, BATCH_TOKENS, (batch) => this.#scoreBatch(batch));
  }

  async #encodings(headlines: readonly string[]): Promise<Float32Array[]> {
    const found = headlines.map((headline) => this.#cache.get(headline));
    const missing = [...new Set(headlines.filter((_, i) => !found[i]))];
    const made = await inBatches(missing.map(this.idsOf), (ids) => ids.length || 1, BATCH_TOKENS, async (rows) => {
      const [length, { width }] = [longest(rows), this.settings];
      const { encoded } = await this.#encode(sequences(rows, length));
      return rows.map((row, i) => encoded.data.slice(i * length * width, (i * length + row.length) * width) as Float32Array);
    });
    const fresh = new Map(missing.map((headline, i) => [headline, made[i]]));
    for (const [headline, encoded] of fresh) this.#cache.set(headline, encoded);
    return headlines.map((headline, i) => found[i] ?? fresh.get(headline)!);
  }

  async #scoreBatch(batch: readonly Contest[]): Promise<number[][]> {
    const { width, pooled } = this.settings;
    const count = longest(batch.map(({ headlines }) => headlines));
    const encodings = await this.#encodings(
      batch.flatMap(({ headlines }) => Array.from({ length: count }, (_, i) => headlines[i] ?? '')),
    );
    const lengths = encodings.map((encoded) => encoded.length / width);
    const length = Math.max(pooled, longest(encodings) / width);
    // What an earlier batch left past a template's end is masked out, so the scratch needs no clearing.
    const size = encodings.length * length * width;
    if (this.#scratch.length < size) this.#scratch = new Float32Array(size);
    encodings.forEach((encoded, i) => this.#scratch.set(encoded, i * length * width));
    const { scores } = await this.#score({
      ...sourceInputs(batch.map(({ source }) => source)),
      templates: { shape: [batch.length, count * length, width], data: this.#scratch.subarray(0, size) },
      templateMask: masked([batch.length, count, length], lengths),
    });
    return batch.map(({ headlines }, i) => headlines.map((_, j) => scores.data[i * count + j]));
  }
}
