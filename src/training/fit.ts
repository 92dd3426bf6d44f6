/** The training loop that every model shares. A resumed run takes exactly the steps that an unbroken one would. */
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { HeadwaterError } from '../errors.js';
import { log } from '../log.js';
import type { Loaded, Loss, TrainingEngine } from '../models/ops.js';
import { Random } from '../models/random.js';
import type { Tensor, Weights } from '../models/tensor.js';
import { adamStep, zeroMoments } from './adam.js';
import { type Checkpoint, loadCheckpoint, saveCheckpoint } from './checkpoint.js';
import type { Examples } from './examples.js';
import type { Recipe, Schedule } from './recipe.js';

const CHECKPOINT_MS = 120_000;
/** Pairs are sorted by length within this many batches, to save padding while keeping the order random. */
const WINDOW = 16;

/** Hears how far a phase of training has come. */
export type Progress = (phase: string, done: number, total: number, note?: string) => void;

export interface Job {
  recipe: Recipe;
  examples: Examples;
  engine: TrainingEngine;
  /** Where checkpoints go. */
  folder: string;
  progress: Progress;
  /** Stops training at the next step, after a checkpoint. */
  signal?: AbortSignal;
}

export interface Lesson<In extends string> {
  name: string;
  schedule: Schedule;
  initial(random: Random): Weights;
  loss: Loss<In>;
  /** The tensors for some pairs, and how many terms the loss is averaged over. */
  batch(pairs: number[], random: Random): { inputs: Record<In, Tensor>; terms: number };
  /** Higher is better. */
  validate(loaded: Loaded): Promise<number>;
}

function batchesOf(examples: Examples, size: number, random: Random): Uint32Array[] {
  const order = random.shuffle(examples.training.slice());
  for (let start = 0; start < order.length; start += WINDOW * size) {
    order.subarray(start, start + WINDOW * size).sort((a, b) => examples.sizeOf(a) - examples.sizeOf(b));
  }
  const batches = Array.from({ length: Math.ceil(order.length / size) }, (_, i) =>
    order.subarray(i * size, (i + 1) * size),
  );
  return random.shuffle(batches);
}

/** Holds weights on the job's engine for as long as `use` runs. */
export async function withLoaded<Result>(
  job: Job,
  weights: Weights,
  use: (loaded: Loaded) => Promise<Result>,
): Promise<Result> {
  const loaded = job.engine.load(weights);
  return use(loaded).finally(() => loaded.dispose());
}

/** Trains from the last checkpoint, if any, and gives the weights that did best in validation. */
export async function fit<In extends string>(
  job: Job,
  lesson: Lesson<In>,
): Promise<{ weights: Weights; score: number }> {
  const { name, schedule } = lesson;
  const { seed } = job.recipe;
  const file = join(job.folder, `${name}.checkpoint`);
  const fresh = (): Checkpoint => {
    const weights = lesson.initial(new Random(seed));
    return { weights, ...zeroMoments(weights), best: {}, step: 0, scores: [] };
  };
  const state = (await loadCheckpoint(file)) ?? fresh();
  const perPass = Math.ceil(job.examples.training.length / schedule.batch);
  const steps = perPass * schedule.passes;
  if (state.step > 0) log.info({ model: name, step: state.step, steps }, 'resuming');

  let [saved, recentLoss] = [Date.now(), 0];
  for (let pass = state.scores.length; pass < schedule.passes; pass++) {
    const batches = batchesOf(job.examples, schedule.batch, new Random(seed, -1, pass));
    for (const pairs of batches.slice(state.step - pass * perPass)) {
      const random = new Random(seed, ++state.step);
      const { inputs, terms } = lesson.batch([...pairs], random);
      const { loss, gradients } = job.engine.differentiate(lesson.loss, state.weights, inputs, random);
      if (!Number.isFinite(loss)) {
        throw new HeadwaterError(
          'bad-option',
          `the ${name} diverged at step ${state.step}; lower ${name}.rate with --set`,
        );
      }
      adamStep(state.weights, state, gradients, { schedule, step: state.step, steps, scale: 1 / terms });
      recentLoss = recentLoss ? 0.98 * recentLoss + (0.02 * loss) / terms : loss / terms;
      job.progress(name, state.step, steps, `loss ${recentLoss.toFixed(3)}`);
      await setImmediate();
      if (job.signal?.aborted || Date.now() - saved > CHECKPOINT_MS) {
        await saveCheckpoint(file, state);
        saved = Date.now();
        if (job.signal?.aborted) log.info({ model: name, step: state.step }, 'stopped; repeat the command to resume');
        job.signal?.throwIfAborted();
      }
    }
    const score = await withLoaded(job, state.weights, lesson.validate);
    if (state.scores.every((earlier) => score >= earlier)) state.best = structuredClone(state.weights);
    state.scores.push(score);
    log.info(
      { model: name, pass: pass + 1, loss: Number(recentLoss.toFixed(3)), validation: Number(score.toFixed(2)) },
      'pass done',
    );
    await saveCheckpoint(file, state);
  }
  return { weights: state.best, score: Math.max(...state.scores) };
}
