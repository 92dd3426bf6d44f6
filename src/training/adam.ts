/** Adam with clipping and weight decay. It works out each step's terms, which a `Learner` applies. */
import type { Learner, Learning } from '../models/ops/ops.js';
import { floats, type Weights } from '../models/ops/tensor.js';
import { mapValues } from '../map-values.js';
import type { Schedule } from '../models/lesson.js';

const BETA1 = 0.9;
const BETA2 = 0.99;
const EPSILON = 1e-8;
const WARM_UP = 0.03;

export function zeroMoments(weights: Weights): Omit<Learning, 'weights'> {
  const zeros = (): Weights => mapValues(weights, ({ shape }) => floats(...shape));
  return { first: zeros(), second: zeros() };
}

/** The learning rate at a step counted from 1. */
export function rateAt({ rate, drops }: Schedule, step: number, steps: number): number {
  if (drops) return rate * drops.factor ** Math.max(0, Math.ceil((step - drops.from) / drops.every));
  return rate * Math.min(1, step / (WARM_UP * steps), (steps - step + 1) / ((1 - WARM_UP) * steps));
}

/** Ends a step. `scale` turns the gradients of a sum into those of a mean. */
export function adamStep(
  learner: Learner,
  weights: Weights,
  { schedule, step, steps, scale }: { schedule: Schedule; step: number; steps: number; scale: number },
): void {
  const norm = scale * Math.sqrt(learner.squaredNorm());
  const factor = scale * Math.min(1, (schedule.clipNorm ?? Infinity) / (norm || 1));
  const rate = rateAt(schedule, step, steps);
  const { beta2 = BETA2, l2 } = schedule;
  const bound = schedule.clipValue ?? Infinity;
  const pace = (rate * Math.sqrt(1 - beta2 ** step)) / (1 - BETA1 ** step);
  learner.update((name) => {
    const keep = weights[name].shape.length > 1 ? 1 - rate * schedule.decay : 1;
    return { factor, bound, l2, beta1: BETA1, beta2, epsilon: EPSILON, keep, pace };
  });
}
