/** A generator behind the beam search's `Decoder`: follows each hypothesis's trail, and mixes writing with copying. */
import { type Encoded, END, START } from '../../text/tokens/vocabulary.js';
import type { Beam, Continuations, Decoder } from '../search/beam-search.js';
import type { AskingInput, Chances, DecoderInput, OutputSettings } from './output.js';
import { decoderInputs, type Guided } from './inputs.js';
import type { Held } from '../ops/ops.js';
import { shortlistInputs } from './shortlist.js';
import { filled, ints, LANES, longest, type Tensor } from '../ops/tensor.js';
import { OpenPosts } from '../search/open-posts.js';
import { Trail } from './trail.js';

/** A model that writes in whole tokens, each from its vocabulary or copied from the post. */
export interface CopyingModel {
  /** The most tokens in a batch, and how many of them a post takes. */
  readonly batchTokens: number;
  tokensOf(guided: Guided, beam: number): number;
  /** Reads a batch. A model with gates also gives, for each word of each post, the share of its state that they kept. */
  start(batch: readonly Guided[], beam: number): Promise<{ decoder: Decoder; kept?: Tensor }>;
}

/** `parents` [posts, n] is the row, in the step before, that each hypothesis extends. */
export type StepInputs = Record<DecoderInput | AskingInput | 'parents', Tensor>;

/** A post's distinct words, END first; which of them each position holds; and where each one's score is. */
function distinctWords(
  { words }: Encoded,
  { outputs, shortlist = outputs }: OutputSettings,
): { words: number[]; slots: number[]; asked: number[] } {
  const distinct = [...new Set([END, ...words])];
  return {
    words: distinct,
    slots: words.map((word) => distinct.indexOf(word)),
    asked: distinct.map((word, slot) => (word < shortlist ? word : word < outputs ? shortlist + slot : 0)),
  };
}

export abstract class CopyingDecoder implements Decoder {
  readonly #own: ReturnType<typeof distinctWords>[];
  readonly #length: number;
  readonly #open: OpenPosts;
  #trails: Trail[];

  /** The tensors in `held` have one entry for each open post, and are released at the end. */
  constructor(
    private readonly output: OutputSettings,
    private readonly posts: readonly Encoded[],
    held: readonly Held[],
  ) {
    this.#own = posts.map((post) => distinctWords(post, output));
    const sources = posts.map(({ ids }) => ids);
    this.#length = longest(sources, LANES);
    this.#open = new OpenPosts(posts.length, held);
    this.#trails = posts.map(({ words }) => Trail.start(words));
  }

  /** Runs the model for one step. */
  protected abstract advance(inputs: StepInputs, beams: readonly Beam[]): Promise<Record<Chances, Tensor>>;

  async step(beams: readonly Beam[], width: number): Promise<Continuations> {
    this.#open.follow(beams);
    const inputs = { ...this.#follow(beams, width), ...this.#questions(beams, width) };
    return this.#continuations(beams, width, await this.advance(inputs as StepInputs, beams));
  }

  /** Moves each hypothesis's trail on by its last word, and tells the model where it is. */
  #follow(beams: readonly Beam[], width: number): Record<DecoderInput | 'parents', Tensor> {
    const open = beams.map(({ post }) => this.posts[post]);
    const { inputs, set } = decoderInputs(open, width, this.#length);
    const parents = ints(beams.length, width);
    const trails: Trail[] = [];
    beams.forEach(({ hypotheses }, b) => {
      hypotheses.forEach(({ words, parent }, h) => {
        const row = b * width + h;
        const last = words.at(-1);
        parents.data[row] = parent;
        inputs.previous.data[row] = last ?? START;
        if (!this.output.copy) return;
        const trail = last === undefined ? this.#trails[parent] : this.#trails[parent].after(last);
        trails[row] = trail;
        set(row, trail.copied ? open[b].ids[trail.cursor] : (last ?? START), trail);
      });
    });
    this.#trails = trails;
    return { ...inputs, parents };
  }

  /** Asks for the chances of each post's own words. */
  #questions(beams: readonly Beam[], width: number): Partial<Record<AskingInput, Tensor>> {
    const rows: number[][] = [];
    beams.forEach(({ post, hypotheses }, b) => {
      for (let h = 0; h < hypotheses.length; h++) rows[b * width + h] = this.#own[post].asked;
    });
    const asked = filled(ints(beams.length, width, longest(rows, LANES)), rows);
    const { outputs, shortlist } = this.output;
    if (!shortlist) return { asked };
    const words = beams.map(({ post }) => this.#own[post].words);
    return { asked, ...shortlistInputs(words, asked.shape[2], shortlist, outputs) };
  }

  close(): void {
    this.#open.release();
  }

  #continuations(beams: readonly Beam[], width: number, outputs: Record<Chances, Tensor>): Continuations {
    const { copying, askedChances, topChances, topWords } = outputs;
    const length = this.#length;
    const asked = askedChances.shape[2];
    const top = topWords.shape[2];
    const listed = this.output.shortlist ?? this.output.outputs;
    const chances = new Float64Array(asked);
    return (row, offer) => {
      const { words, slots } = this.#own[beams[Math.floor(row / width)].post];
      for (let slot = 0; slot < words.length; slot++) {
        chances[slot] = words[slot] < this.output.outputs ? askedChances.data[row * asked + slot] : 0;
      }
      if (this.output.copy)
        for (let at = 0; at < slots.length; at++) chances[slots[at]] += copying.data[row * length + at];
      for (let i = row * top; i < (row + 1) * top; i++) {
        const word = topWords.data[i];
        if (word < listed && !words.includes(word)) offer(word, topChances.data[i]);
      }
      for (let slot = 0; slot < words.length; slot++) offer(words[slot], chances[slot]);
    };
  }
}
