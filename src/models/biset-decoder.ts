/** BiSET behind the beam search's `Decoder`: encodes a batch once, then mixes writing and copying at each step. */
import { type Encoded, END, START } from '../text/vocabulary.js';
import type { Beam, Continuations, Decoder } from './beam-search.js';
import { type BisetSettings, encode, type EncoderInput, step, type StepInput, type StepOutput } from './biset.js';
import { attended, decoderInputs, encoderInputs, type Guided } from './biset-inputs.js';
import type { Compiled, Loaded } from './ops.js';
import { filled, ints, LANES, longest, type Tensor } from './tensor.js';
import { Trail } from './trail.js';

/** How many of the vocabulary's likeliest words each hypothesis is offered, beside the post's own. */
const TOP = 6;

export class Biset {
  readonly #encode: Compiled<EncoderInput, 'memory' | 'state' | 'kept'>;
  readonly #step: Compiled<StepInput, StepOutput>;

  constructor(
    private readonly settings: BisetSettings,
    loaded: Loaded,
  ) {
    this.#encode = loaded.compile((ops, inputs) => {
      const { memory, kept, article } = encode(ops, settings, inputs);
      const layer = [article, ops.mul(article, 0)];
      const state = ops.concat(Array.from({ length: settings.layers }, () => layer).flat());
      // With no gates, everything is kept.
      const share =
        kept === undefined ? ops.exp(ops.sum(inputs.sourcePadding, 1)) : ops.mul(ops.sum(kept), 1 / settings.width);
      return { memory, state: ops.expand(state, 1), kept: share };
    });
    this.#step = loaded.compile(step(settings, Math.min(TOP, settings.outputs)));
  }

  /** Also gives, for each word of each post, the share of its state that the gates kept. */
  async start(batch: readonly Guided[]): Promise<{ decoder: Decoder; kept: Tensor }> {
    const posts = batch.map((guided) => attended(this.settings, guided));
    const { memory, state, kept } = await this.#encode(encoderInputs(this.settings, batch, LANES));
    return { decoder: new BisetDecoder(this.settings, this.#step, posts, memory, state), kept };
  }
}

/** A post's distinct words, END first, and which of them each position holds. */
function distinctWords({ words }: Encoded, outputs: number): { words: number[]; slots: number[]; asked: number[] } {
  const distinct = [...new Set([END, ...words])];
  return {
    words: distinct,
    slots: words.map((word) => distinct.indexOf(word)),
    asked: distinct.map((word) => (word < outputs ? word : 0)),
  };
}

class BisetDecoder implements Decoder {
  readonly #own: ReturnType<typeof distinctWords>[];
  /** Which post each row of the memory belongs to. */
  readonly #order: number[];
  #trails: Trail[];

  constructor(
    private readonly settings: BisetSettings,
    private readonly run: Compiled<StepInput, StepOutput>,
    private readonly posts: readonly Encoded[],
    private readonly memory: Tensor,
    private state: Tensor,
  ) {
    this.#own = posts.map((post) => distinctWords(post, settings.outputs));
    this.#order = posts.map((_, post) => post);
    this.#trails = posts.map(({ words }) => Trail.start(words));
  }

  /** The memory of the open posts. Posts only ever move towards the front, so it is compacted in place. */
  #memoryOf(beams: readonly Beam[]): Tensor {
    const [, length, width] = this.memory.shape;
    const size = length * width;
    beams.forEach(({ post }, b) => {
      const from = this.#order.indexOf(post, b);
      if (from !== b) this.memory.data.copyWithin(b * size, from * size, (from + 1) * size);
      this.#order[b] = post;
    });
    return { shape: [beams.length, length, width], data: this.memory.data.subarray(0, beams.length * size) };
  }

  async step(beams: readonly Beam[], width: number): Promise<Continuations> {
    const length = this.memory.shape[1];
    const open = beams.map(({ post }) => this.posts[post]);
    const { inputs, set } = decoderInputs(open, width, length);
    const parents = ints(beams.length, width);
    const trails: Trail[] = [];
    const askedRows: number[][] = [];
    beams.forEach(({ post, hypotheses }, b) => {
      hypotheses.forEach(({ words, parent }, h) => {
        const [row, last] = [b * width + h, words.at(-1)];
        const trail = (trails[row] = last === undefined ? this.#trails[parent] : this.#trails[parent].after(last));
        set(row, trail.copied ? open[b].ids[trail.cursor] : (last ?? START), trail);
        parents.data[row] = parent;
        askedRows[row] = this.#own[post].asked;
      });
    });
    const asked = filled(ints(beams.length, width, longest(askedRows)), askedRows);
    const outputs = await this.run({ ...inputs, memory: this.#memoryOf(beams), state: this.state, parents, asked });
    this.state = outputs.nextState;
    this.#trails = trails;
    return this.#continuations(beams, width, outputs);
  }

  #continuations(beams: readonly Beam[], width: number, outputs: Record<StepOutput, Tensor>): Continuations {
    const { copying, askedChances, topChances, topWords } = outputs;
    const [length, asked, top] = [copying, askedChances, topWords].map(({ shape }) => shape[2]);
    const chances = new Float64Array(asked);
    return (row, offer) => {
      const { words, slots } = this.#own[beams[Math.floor(row / width)].post];
      for (let slot = 0; slot < words.length; slot++) {
        chances[slot] = words[slot] < this.settings.outputs ? askedChances.data[row * asked + slot] : 0;
      }
      for (let at = 0; at < slots.length; at++) chances[slots[at]] += copying.data[row * length + at];
      for (let i = row * top; i < (row + 1) * top; i++) {
        if (!words.includes(topWords.data[i])) offer(topWords.data[i], topChances.data[i]);
      }
      for (let slot = 0; slot < words.length; slot++) offer(words[slot], chances[slot]);
    };
  }
}
