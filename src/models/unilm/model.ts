/** BERT as a sequence-to-sequence model under UniLM's mask (Hu et al., 2021), with an optional copy head. */
import { z } from 'zod';
import {
  type AskingInput,
  type Chances,
  chancesOf,
  type DecoderInput,
  type Decoding,
  initialCopying,
  lastCopied,
  outputSettings,
  type Prediction,
  type TargetInput,
  trailScores,
  wordLosses,
} from '../copying/output.js';
import { InitialWeights } from '../ops/initial.js';
import type { Loss, Ops, Program } from '../ops/ops.js';
import type { Random } from '../ops/random.js';
import { type SupervisedInput, type Supervision, supervisionLosses } from './supervision.js';
import { blocks, type Cache, embed, initialBlocks, transformerShape } from '../transformer/model.js';
import { asFresh, type Fresh, withRoom } from '../transformer/past.js';
import type { Weights } from '../ops/tensor.js';

export const unilmSettings = z.object({
  ...transformerShape.shape,
  ...outputSettings.shape,
  /** Whether the reranked template follows the post in the first segment. */
  template: z.boolean(),
  dropout: z.number(),
  epsilon: z.number().positive().optional(),
  /** Whether a readable headline may take the post's words in any order. */
  loose: z.boolean().optional(),
});
export type UnilmSettings = z.infer<typeof unilmSettings>;

/** ids, positions and segments [posts, length]; Eq. 1's mask, in the form that `Ops.attention` takes. */
export type SequenceInput = 'ids' | 'positions' | 'segments' | 'mask';

/** The embedding layer, and Eq. 2's blocks. */
export function transform<T>(
  ops: Ops<T>,
  settings: UnilmSettings,
  inputs: Record<SequenceInput, T>,
  past?: Record<Cache, T>,
): { embedded: T; states: T; caches: Record<Cache, T> } {
  const embedded = embed(ops, settings, inputs);
  return { embedded, ...blocks(ops, settings, embedded, { mask: inputs.mask, past }) };
}

/** The output layer, from the last block's states [posts, n, width]. `chancesOf` and `wordLosses` apply Eq. 5. */
function predict<T>(ops: Ops<T>, settings: UnilmSettings, hidden: T, decoding: Decoding<T>): Prediction<T> {
  // Eq. 3 and 4
  const mixed = ops.layerNorm(ops.gelu(ops.dense(hidden, 'output.dense')), 'output.norm', settings.epsilon);
  if (!settings.copy) return { mixed };
  const { memory, padding, marks } = decoding;
  const query = ops.mul(ops.dense(ops.concat([hidden, lastCopied(ops, decoding)]), 'pointer'), settings.width ** -0.5);
  const scores = ops.add(ops.add(ops.matMul(query, memory, true), padding), trailScores(ops, hidden, marks));
  const attention = ops.softmax(scores);
  const writing = ops.sigmoid(ops.dense(ops.concat([ops.matMul(attention, memory), hidden]), 'switch'));
  return { mixed, pointer: { writing, attention } };
}

/** `places` [posts, words] is the row of the states where each of a post's words starts. */
export type SourceInput = SequenceInput | 'places';

/** Reads the first segment. Each cache starts with `room` empty slots, and only a copy head has a memory. */
export function read(settings: UnilmSettings, room: number): Program<SourceInput, Cache | 'memory'> {
  return <T>(ops: Ops<T>, inputs: Record<SourceInput, T>) => {
    const { states, caches } = transform(ops, settings, inputs);
    const memory = ops.rows(states, inputs.places);
    return { ...withRoom(ops, caches, room), ...(settings.copy && { memory }) } as Record<Cache | 'memory', T>;
  };
}

export type StepInput = Exclude<SequenceInput, 'ids'> | DecoderInput | Cache | 'memory' | AskingInput;

/** One step of search. */
export function step(settings: UnilmSettings): Program<StepInput, Chances | Fresh> {
  return (ops, inputs) => {
    const { states, caches } = transform(ops, settings, { ...inputs, ids: inputs.previous }, inputs);
    return { ...asFresh(caches), ...chancesOf(ops, settings, predict(ops, settings, states, inputs), inputs) };
  };
}

/** `predicting` [posts, n] is the row of the states from which each word of a headline is predicted. */
export type UnilmBatch = SourceInput | DecoderInput | TargetInput | SupervisedInput | 'predicting';

/** Eq. 17: each word's term of Eq. 16, then each post's term of Eq. 15. */
export function unilmLoss(settings: UnilmSettings, supervision: Supervision): Loss<UnilmBatch> {
  return (ops, inputs) => {
    const { embedded, states } = transform(ops, settings, inputs);
    const decoding = { ...inputs, memory: ops.rows(states, inputs.places) };
    const words = wordLosses(ops, predict(ops, settings, ops.rows(states, inputs.predicting), decoding), inputs);
    if (supervision === 'none') return words;
    return ops.concat([words, supervisionLosses(ops, supervision, embedded, states, inputs)]);
  };
}

/** Random weights, of which fine-tuning keeps only the copy head's. */
export function initialUnilm(settings: UnilmSettings, vocabularySize: number, random: Random): Weights {
  const { width } = settings;
  const initial = new InitialWeights(random);
  if (settings.copy) {
    initial.dense('pointer', 2 * width, width, 0.1);
    initialCopying(initial, width, 0.1);
  }
  const rows = { embedding: vocabularySize, positions: settings.positions, segments: 2 };
  for (const [table, size] of Object.entries(rows)) initial.normal(`${table}.weight`, [size, width], width ** -0.5);
  initial.normal('embedding.bias', [settings.outputs], 0);
  initialBlocks(initial, settings);
  initial.dense('output.dense', width, width);
  initial.norm('output.norm', width);
  return initial.weights;
}
