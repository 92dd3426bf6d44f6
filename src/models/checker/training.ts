/** The checker's recipe, its start from a pretrained encoder, and its lesson. */
import { z } from 'zod';
import { log } from '../../log.js';
import { mapValues } from '../../map-values.js';
import { ADAM_W, count, type Lesson, schedule } from '../lesson.js';
import { InitialWeights } from '../ops/initial.js';
import { Random } from '../ops/random.js';
import { filled, floats, type Weights, weightsWhere } from '../ops/tensor.js';
import { bertShape, bertWeights, meanRows } from '../transformer/bert.js';
import type { Pretrained } from '../transformer/pretrained.js';
import type { Case } from './signals.js';
import { checkerInputs, editsOf, type Sequence, sequenceOf } from './inputs.js';
import { MARKS } from './marks.js';
import { type CheckerBatch, checkerLoss, type Question, QUESTIONS, VIRTUES } from './model.js';
import { type ScoredPieces, SPECIAL_PIECES, unigramFile, UnigramPieces } from './pieces.js';
import type { StoredChecker } from './stored.js';

export const checkerRecipe = z.strictObject({
  seed: z.int(),
  /** One post in so many is held out, to choose the best pass and to calibrate. At 1, a checker is only calibrated. */
  validation: count,
  checker: z.strictObject({
    /** A BERT or XLM-R, with XLM-R's tokenizer: a name on the Hugging Face hub, or a folder. */
    pretrained: z.string().min(1),
    /** The most pieces kept of its vocabulary. */
    pieces: count,
    dropout: z.number(),
    ...schedule.shape,
  }),
});
export type CheckerRecipe = z.infer<typeof checkerRecipe>;

export function checkerPreset(continuing: boolean): CheckerRecipe {
  const pretrained = 'cross-encoder/mmarco-mMiniLMv2-L12-H384-v1';
  const adam = { ...ADAM_W, passes: 1, batch: 16, rate: continuing ? 4e-5 : 8e-5, decay: 0.01 };
  return { seed: 1, validation: 12, checker: { pretrained, pieces: 30_000, dropout: 0, ...adam } };
}

/** A `correction` is the nearest headline that is fit to publish. */
export type Labelled = Case & Partial<Record<Question, boolean>> & { correction?: string };
export type Start = Pick<StoredChecker, 'settings' | 'pieces' | 'weights'>;

/** Any text in either language can be spelt in these. */
const LETTER = /^▁?[!-~]$|^[▁\u00a1-\u00ff\u2010-\u2026\u3001-\u3011€]$/;

/** The vocabulary intersection: the rows of the pieces that the texts use most. */
function intersection(theirs: ScoredPieces, texts: Iterable<string>, most: number): number[] {
  const tokenizer = new UnigramPieces(theirs);
  const counts = theirs.map(([piece], id): number => (id < SPECIAL_PIECES || LETTER.test(piece) ? Infinity : 0));
  const rowOf = new Map(theirs.map(([piece], id) => [piece, id]));
  for (const text of texts) {
    for (const id of tokenizer.idsOf(text)) counts[id]++;
    // A word that is cut from the vocabulary falls back on its characters.
    for (const character of text.match(/\p{sc=Han}/gu) ?? []) if (rowOf.has(character)) counts[rowOf.get(character)!]++;
  }
  const used = [...counts.keys()].filter((id) => counts[id] > 0);
  const kept = used.toSorted((a, b) => counts[b] - counts[a] || a - b).slice(0, most);
  log.info({ kept: kept.length, used: used.length, of: theirs.length }, "cut the checker's vocabulary to the texts");
  return kept.toSorted((a, b) => a - b);
}

/** A mark's embedding starts at this share of the size of a piece's. */
const MARK_SPREAD = 0.3;

const rootMeanSquare = (values: Float32Array): number =>
  Math.sqrt(values.reduce((sum, value) => sum + value * value, 0) / values.length);

/** The last norm, scaled so that the states are of size 1. A new head learns slowly from smaller ones. */
function lastNorm(base: Weights, layers: number): Weights {
  const norm = weightsWhere(base, (name) => name.startsWith(`block.${layers - 1}.norm2.`));
  const size = rootMeanSquare(norm[`block.${layers - 1}.norm2.weight`].data);
  return mapValues(norm, ({ shape, data }) => ({ shape, data: data.map((value) => value / size) }));
}

export async function startFrom(
  pretrained: Pretrained,
  recipe: CheckerRecipe,
  texts: Iterable<string>,
): Promise<Start> {
  const settings = { ...(await bertShape(pretrained)), dropout: 0 };
  const { vocab } = (await pretrained.json('tokenizer.json', unigramFile)).model;
  const base = await bertWeights(pretrained, settings.layers);
  const rows = intersection(vocab, texts, recipe.checker.pieces);
  const { width } = settings;
  const initial = new InitialWeights(new Random(recipe.seed));
  initial.dense('answers', 2 * width, QUESTIONS.length, 0.5);
  const embedding = meanRows(base['embedding.weight'], rows.length, () => rows.map((id) => [id]));
  // Each mark starts near the segment embedding that the encoder knows, but far enough away to be told apart.
  const segment = base['segments.weight'].data;
  const marks = initial
    .normal('segments.weight', [Object.keys(MARKS).length, width], MARK_SPREAD * rootMeanSquare(embedding.data))
    .fill(0, 0, width);
  marks.forEach((noise, i) => (marks[i] = noise + segment[i % width]));
  return {
    settings,
    pieces: rows.map((id) => [vocab[id][0], Number(vocab[id][1].toFixed(2))]),
    weights: {
      ...weightsWhere(base, (name) => !/^(?:output\.|embedding\.bias)/.test(name)),
      ...lastNorm(base, settings.layers),
      ...initial.weights,
      'embedding.weight': embedding,
    },
  };
}

/** Of each piece's edit in the loss, where an answer's is 1. */
const EDIT_WEIGHT = 0.08;
/** Few pieces are edited, so the head starts with these log-odds. */
const EDIT_ODDS = -2.5;

const isFrozen = (name: string): boolean => name === 'embedding.weight';

export function checkerLesson(
  start: Start,
  recipe: CheckerRecipe,
  examples: readonly Labelled[],
): Lesson<CheckerBatch> {
  const settings = { ...start.settings, dropout: recipe.checker.dropout };
  const tokenizer = new UnigramPieces(start.pieces);
  function sequenceAt(example: number): Sequence {
    const { text, headline } = examples[example];
    return sequenceOf(settings, tokenizer.split(text), headline === undefined ? undefined : tokenizer.split(headline));
  }
  function editsAt(example: number): number[] {
    const row = examples[example];
    const right = VIRTUES.every((virtue) => row[virtue]) ? row.headline : row.correction;
    if (!right || !row.headline) return [];
    return editsOf(settings, tokenizer.split(row.text), tokenizer.split(row.headline), tokenizer.split(right));
  }
  return {
    initial(random) {
      const head = new InitialWeights(random);
      head.dense('edits', settings.width, 1, 0.5);
      head.weights['edits.bias'].data.fill(EDIT_ODDS);
      return { ...head.weights, ...weightsWhere(start.weights, (name) => !isFrozen(name)) };
    },
    frozen: weightsWhere(start.weights, isFrozen),
    loss: checkerLoss(settings),
    sizeOf: (example) => sequenceAt(example).ids.length,
    batch(batch) {
      const labels = batch.map((example) => QUESTIONS.map((question) => examples[example][question]));
      const table = (value: (label?: boolean) => number): ReturnType<typeof floats> =>
        filled(
          floats(batch.length, 1, QUESTIONS.length),
          labels.map((row) => row.map(value)),
        );
      const signs = table((label) => (label ? 1 : -1));
      const asked = table((label) => Number(label !== undefined));
      const inputs = checkerInputs(batch.map(sequenceAt), 1);
      const [, length] = inputs.ids.shape;
      const editSigns = floats(batch.length, length, 1);
      const editWeights = floats(batch.length, 1, length);
      batch.map(editsAt).forEach((edits, i) => {
        const signed = edits.map((edit) => 2 * edit - 1);
        editSigns.data.set(signed, i * length);
        editWeights.data.fill(EDIT_WEIGHT, i * length, i * length + edits.length);
      });
      return { inputs: { ...inputs, signs, asked, editSigns, editWeights }, terms: batch.length };
    },
  };
}
