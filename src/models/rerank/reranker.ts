/** Fast Rerank in use. */
import { inBatches } from '../ops/batches.js';
import { Encodings } from './encodings.js';
import { encode, type RerankSettings, score } from './model.js';
import type { Compiled, Loaded } from '../ops/ops.js';
import { sourceInputs } from './inputs.js';
import { longest } from '../ops/tensor.js';

const BATCH_TOKENS = 512;

export interface RerankRequest {
  source: number[];
  headlines: string[];
}

export class Reranker {
  readonly #batchTokens: number;
  readonly #encodings: Encodings;
  readonly #score: Compiled<'sourceIds' | 'sourceMask' | 'padding' | 'templates' | 'templateOffsets', 'scores'>;

  constructor(
    private readonly settings: RerankSettings,
    loaded: Loaded,
    idsOf: (headline: string) => number[],
  ) {
    this.#batchTokens = BATCH_TOKENS * (loaded.batchScale ?? 1);
    this.#encodings = new Encodings(settings, loaded, idsOf, this.#batchTokens);
    this.#score = loaded.compile((ops, inputs) => {
      const source = encode(ops, settings, inputs.sourceIds, inputs.sourceMask);
      return { scores: score(ops, settings, { ...inputs, source }) };
    });
  }

  /** Each post's score for each of its candidates. Calls must not overlap. */
  scores(requests: readonly RerankRequest[]): Promise<number[][]> {
    return inBatches(
      requests,
      ({ source }) => source.length,
      this.#batchTokens,
      (batch) => this.#scoreBatch(batch),
    );
  }

  async #scoreBatch(batch: readonly RerankRequest[]): Promise<number[][]> {
    const candidates = batch.map(({ headlines }) => headlines);
    const count = longest(candidates);
    const sources = sourceInputs(this.settings, batch);
    const encoded = await this.#encodings.of(candidates, count);
    const { scores } = await this.#score({ ...sources, ...encoded }).finally(() => encoded.templates.release());
    return candidates.map((headlines, i) => headlines.map((_, j) => scores.data[i * count + j]));
  }
}
