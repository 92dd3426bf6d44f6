/** Fast Rerank in use. Templates recur from post to post, so their encodings are kept. */
import { LRUCache } from 'lru-cache';
import { inBatches } from './batches.js';
import { encode, offsetsOf, type RerankSettings, score } from './fast-rerank.js';
import type { Compiled, Loaded } from './ops.js';
import { sequences, sourceInputs } from './rerank-inputs.js';
import { EXCLUDED, floats, longest, type Tensor } from './tensor.js';

const CACHE_BYTES = 512 * 2 ** 20;
const BATCH_TOKENS = 512;

export interface Contest {
  source: number[];
  headlines: string[];
}

type Encoding = Record<'words' | 'offsets', Tensor['data']>;

export class Reranker {
  readonly #encode: Compiled<'ids' | 'mask', keyof Encoding>;
  readonly #score: Compiled<'sourceIds' | 'sourceMask' | 'padding' | 'templates' | 'templateOffsets', 'scores'>;
  readonly #cache = new LRUCache<string, Encoding>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ words }) => words.byteLength + 512,
  });
  #scratch = new Float32Array(0);

  constructor(
    private readonly settings: RerankSettings,
    loaded: Loaded,
    private readonly idsOf: (headline: string) => number[],
  ) {
    this.#encode = loaded.compile((ops, { ids, mask }) => {
      const words = encode(ops, settings, ids, mask);
      return { words, offsets: offsetsOf(ops, settings, words) };
    });
    this.#score = loaded.compile((ops, inputs) => {
      const source = encode(ops, settings, inputs.sourceIds, inputs.sourceMask);
      return { scores: score(ops, settings, { ...inputs, source }) };
    });
  }

  /** Each post's score for each of its candidates. */
  scores(contests: readonly Contest[]): Promise<number[][]> {
    return inBatches(
      contests,
      ({ source }) => source.length,
      BATCH_TOKENS,
      (batch) => this.#scoreBatch(batch),
    );
  }

  async #encodeBatch(rows: readonly number[][]): Promise<Encoding[]> {
    const [length, { width }] = [longest(rows), this.settings];
    const { words, offsets } = await this.#encode(sequences(rows, length));
    return rows.map((row, i) => ({
      words: words.data.slice(i * length * width, (i * length + row.length) * width),
      offsets: offsets.data.slice(i * length, i * length + row.length),
    }));
  }

  async #encodings(headlines: readonly string[]): Promise<Encoding[]> {
    const found = headlines.map((headline) => this.#cache.get(headline));
    const missing = [...new Set(headlines.filter((_, i) => !found[i]))];
    const made = await inBatches(
      missing.map(this.idsOf),
      (ids) => ids.length || 1,
      BATCH_TOKENS,
      (rows) => this.#encodeBatch(rows),
    );
    const fresh = new Map(missing.map((headline, i) => [headline, made[i]]));
    for (const [headline, encoding] of fresh) this.#cache.set(headline, encoding);
    return headlines.map((headline, i) => found[i] ?? fresh.get(headline)!);
  }

  async #scoreBatch(batch: readonly Contest[]): Promise<number[][]> {
    const { width } = this.settings;
    const count = longest(batch.map(({ headlines }) => headlines));
    const encodings = await this.#encodings(
      batch.flatMap(({ headlines }) => Array.from({ length: count }, (_, i) => headlines[i] ?? '')),
    );
    const length = longest(encodings.map(({ offsets }) => offsets));
    const size = encodings.length * length * width;
    if (this.#scratch.length < size) this.#scratch = new Float32Array(size);
    // What an earlier batch left past a template's end is excluded, so the scratch needs no clearing.
    const templateOffsets = floats(batch.length, count, length);
    templateOffsets.data.fill(EXCLUDED);
    encodings.forEach(({ words, offsets }, i) => {
      this.#scratch.set(words, i * length * width);
      templateOffsets.data.set(offsets, i * length);
    });
    const { scores } = await this.#score({
      ...sourceInputs(
        this.settings,
        batch.map(({ source }) => source),
      ),
      templates: { shape: [batch.length, count * length, width], data: this.#scratch.subarray(0, size) },
      templateOffsets,
    });
    return batch.map(({ headlines }, i) => headlines.map((_, j) => scores.data[i * count + j]));
  }
}
