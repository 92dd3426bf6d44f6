/** BiSET (Wang, Quan and Wang, 2019, section 2.4), with a pointer-generator copy head. */
import { z } from 'zod';
import { InitialWeights } from './initial.js';
import { initialInteraction, interact, interactionSettings, type Reading } from './interaction.js';
import { type Loss, lstmCell, type Ops, type Program } from './ops.js';
import type { Random } from './random.js';
import type { Weights } from './tensor.js';
import { TRAIL_MARKS } from './trail.js';

export const bisetSettings = interactionSettings.extend({
  width: z.int().positive().multipleOf(4),
  layers: z.int().positive(),
  /** How many of the vocabulary's first words can be written without being copied. */
  outputs: z.int().positive(),
  copy: z.boolean(),
  /** Whether the encoder is told which words recur in the post or stand in the template. */
  cues: z.boolean(),
  dropout: z.number(),
});
export type BisetSettings = z.infer<typeof bisetSettings>;

export const CUE_KINDS = 16;

/** For the source and the template: ids [posts, length], their lengths [posts], and padding [posts, 1, length]. */
export type EncoderInput = `${'source' | 'template'}${'' | 'Lengths' | 'Padding'}` | 'cues' | 'places' | 'padding';

const layersOf = (settings: BisetSettings): number[] => Array.from({ length: settings.layers }, (_, layer) => layer);

function embed<T>(ops: Ops<T>, settings: BisetSettings, ids: T): T {
  const embedded = ops.mul(ops.rows(ops.weight('embedding.weight'), ids), Math.sqrt(settings.width) / 2);
  return ops.dropout(embedded, settings.dropout);
}

function read<T>(ops: Ops<T>, settings: BisetSettings, embedded: T, lengths: T, padding: T): Reading<T> {
  let [states, summary] = ops.biLstm(embedded, lengths, 'encoder.0');
  for (const layer of layersOf(settings).slice(1)) {
    [states, summary] = ops.biLstm(ops.dropout(states, settings.dropout), lengths, `encoder.${layer}`);
  }
  return { states, summary, padding };
}

/** The memory that the decoder attends to, the article's summary [posts, width], and what the gates kept, if any. */
export function encode<T>(
  ops: Ops<T>,
  settings: BisetSettings,
  inputs: Record<EncoderInput, T>,
): { memory: T; article: T; kept?: T } {
  let embedded = embed(ops, settings, inputs.source);
  if (settings.cues) embedded = ops.add(embedded, ops.rows(ops.weight('cues.weight'), inputs.cues));
  const post = read(ops, settings, embedded, inputs.sourceLengths, inputs.sourcePadding);
  const guide = embed(ops, settings, inputs.template);
  const template = read(ops, settings, guide, inputs.templateLengths, inputs.templatePadding);
  // Eq. 11 to 14
  const { memory, kept } = interact(ops, settings, post, template, inputs);
  return { memory: ops.dropout(memory, settings.dropout), article: post.summary, kept };
}

/**
 * In the decoder, axis n is a headline's steps in training and a post's beams in search, so a post's memory is never
 * repeated. previous [posts, n]; padding [posts, 1, source]; marks, cursors (rows of the memory) and
 * copied [posts, n, 1] come from each position's `Trail`.
 */
export type DecoderInput = 'padding' | 'previous' | 'marks' | 'cursors' | 'copied';
type Decoding<T> = Record<DecoderInput | 'memory', T>;

/** The previous word, and the source state that it was copied from. */
function decoderInput<T>(ops: Ops<T>, settings: BisetSettings, { previous, cursors, copied, memory }: Decoding<T>): T {
  const embedded = embed(ops, settings, previous);
  return settings.copy ? ops.concat([embedded, ops.mul(ops.rows(memory, cursors), copied)]) : embedded;
}

/** mixed [posts, n, width]; the chance of writing from the vocabulary [posts, n, 1], and of copying each position. */
function attend<T>(
  ops: Ops<T>,
  settings: BisetSettings,
  hidden: T,
  { memory, padding, marks }: Decoding<T>,
): { mixed: T; writing: T | number; copying: T } {
  // Eq. 16 and 17: [posts, n, source]
  let scores = ops.add(ops.matMul(ops.dense(hidden, 'attention'), memory, true), padding);
  if (settings.copy) {
    scores = ops.add(scores, ops.sum(ops.mul(marks, ops.expand(ops.mul(ops.dense(hidden, 'trail'), 4), -1)), -2));
  }
  const attention = ops.softmax(scores);
  // Eq. 18 and 19: [posts, n, width]
  const both = ops.concat([ops.matMul(attention, memory), hidden]);
  const mixed = ops.dropout(ops.tanh(ops.dense(both, 'mix')), settings.dropout);
  if (!settings.copy) return { mixed, writing: 1, copying: ops.mul(attention, 0) };
  const writing = ops.sigmoid(ops.dense(both, 'switch'));
  return { mixed, writing, copying: ops.mul(attention, ops.sub(1, writing)) };
}

export type StepInput = DecoderInput | 'memory' | 'state' | 'parents' | 'asked';
export type StepOutput = 'nextState' | 'copying' | 'askedChances' | 'topChances' | 'topWords';

/**
 * One step of search. `state` holds each layer's hidden state and cell, and `parents` picks each beam's row of it.
 * Gives the chance of copying each position, of writing each `asked` word, and of writing the `top` likeliest.
 */
export function step(settings: BisetSettings, top: number): Program<StepInput, StepOutput> {
  return (ops, inputs) => {
    const state = ops.split(ops.rows(inputs.state, inputs.parents), 2 * settings.layers);
    let hidden = decoderInput(ops, settings, inputs);
    // Eq. 15: [posts, beams, width]
    const next = layersOf(settings).flatMap((layer) => {
      const pair = lstmCell(ops, hidden, state[2 * layer], state[2 * layer + 1], `decoder.${layer}`);
      [hidden] = pair;
      return pair;
    });
    const { mixed, writing, copying } = attend(ops, settings, hidden, inputs);
    // Eq. 20, tied to the embeddings: [posts, beams, outputs]
    const chances = ops.softmax(ops.dense(mixed, 'embedding'));
    const [topChances, topWords] = ops.topK(chances, top);
    return {
      nextState: ops.concat(next),
      copying,
      askedChances: ops.mul(ops.take(chances, inputs.asked), writing),
      topChances: ops.mul(topChances, writing),
      topWords,
    };
  };
}

/**
 * `steps` [words] picks the steps that are not padding. For each, `targets` is the word's id, `writable` is 0 if it
 * must be copied, and `matches` [words, source] marks where it stands in the post.
 */
export type BisetBatch = EncoderInput | DecoderInput | 'steps' | 'targets' | 'writable' | 'matches';

/** Eq. 22: each word's negative log-likelihood. */
export function bisetLoss(settings: BisetSettings): Loss<BisetBatch> {
  return (ops, inputs) => {
    const { memory, article } = encode(ops, settings, inputs);
    const decoding = { ...inputs, memory };
    let hidden = decoderInput(ops, settings, decoding);
    for (const layer of layersOf(settings)) {
      hidden = ops.lstm(layer > 0 ? ops.dropout(hidden, settings.dropout) : hidden, article, `decoder.${layer}`);
    }
    const { mixed, writing, copying } = attend(ops, settings, hidden, decoding);
    let chance = ops.probabilityOf(ops.dense(ops.rows(mixed, inputs.steps), 'embedding'), inputs.targets);
    if (typeof writing !== 'number') {
      const written = ops.mul(ops.mul(chance, inputs.writable), ops.sum(ops.rows(writing, inputs.steps)));
      chance = ops.add(written, ops.sum(ops.mul(ops.rows(copying, inputs.steps), inputs.matches)));
    }
    return ops.mul(ops.log(ops.add(chance, 1e-10)), -1);
  };
}

export function initialBiset(settings: BisetSettings, vocabularySize: number, random: Random): Weights {
  const { width, copy } = settings;
  const initial = new InitialWeights(random);
  initial.normal('embedding.weight', [vocabularySize, width], 1 / Math.sqrt(width));
  initial.normal('embedding.bias', [settings.outputs], 0);
  if (settings.cues) initial.normal('cues.weight', [CUE_KINDS, width], 0.3);
  for (const layer of layersOf(settings)) {
    initial.lstm(`encoder.${layer}.forward`, width, width / 2);
    initial.lstm(`encoder.${layer}.backward`, width, width / 2);
    initial.lstm(`decoder.${layer}`, copy && layer === 0 ? 2 * width : width, width);
  }
  initialInteraction(initial, settings);
  initial.dense('attention', width, width);
  initial.dense('mix', 2 * width, width);
  if (copy) {
    initial.dense('trail', width, TRAIL_MARKS).bias.set([0.5, -0.5, 0.25, 0.25]);
    initial.dense('switch', 2 * width, 1);
  }
  return initial.weights;
}
