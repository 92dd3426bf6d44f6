/** Adam with clipping and weight decay, on the host's copy of the weights, so that it is the same for every engine. */
import { floats, type Weights } from '../models/tensor.js';
import { mapValues } from '../records.js';
import type { Schedule } from './recipe.js';

const [BETA1, BETA2, EPSILON] = [0.9, 0.99, 1e-8];
const WARM_UP = 0.03;

export interface Moments {
  first: Weights;
  second: Weights;
}

export function zeroMoments(weights: Weights): Moments {
  const zeros = (): Weights => mapValues(weights, ({ shape }) => floats(...shape));
  return { first: zeros(), second: zeros() };
}

/** The learning rate at a step counted from 1. */
export function rateAt({ rate, drops }: Schedule, step: number, steps: number): number {
  if (drops) return rate * drops.factor ** Math.max(0, Math.ceil((step - drops.from) / drops.every));
  return rate * Math.min(1, step / (WARM_UP * steps), (steps - step + 1) / ((1 - WARM_UP) * steps));
}

function squaredNorm(values: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] * values[i];
  return sum;
}

/** Updates, in place, the weights that have gradients, and their moments. `scale` turns the gradients of a sum into those of a mean. */
export function adamStep(
  weights: Weights,
  { first, second }: Moments,
  gradients: Record<string, Float32Array>,
  { schedule, step, steps, scale }: { schedule: Schedule; step: number; steps: number; scale: number },
): void {
  const norm = scale * Math.sqrt(Object.values(gradients).reduce((sum, values) => sum + squaredNorm(values), 0));
  const factor = scale * Math.min(1, (schedule.clipNorm ?? Infinity) / (norm || 1));
  const rate = rateAt(schedule, step, steps);
  const { beta2 = BETA2 } = schedule;
  const pace = (rate * Math.sqrt(1 - beta2 ** step)) / (1 - BETA1 ** step);
  for (const name in gradients) {
    const { data, shape } = weights[name];
    const keep = shape.length > 1 ? 1 - rate * schedule.decay : 1;
    const terms = { factor, pace, keep, beta2, l2: schedule.l2, bound: schedule.clipValue ?? Infinity };
    update(data, first[name].data, second[name].data, gradients[name], terms);
  }
}

function update(
  weight: Float32Array,
  first: Float32Array,
  second: Float32Array,
  gradient: Float32Array,
  { factor, pace, keep, beta2, l2, bound }: Record<'factor' | 'pace' | 'keep' | 'beta2' | 'l2' | 'bound', number>,
): void {
  for (let i = 0; i < weight.length; i++) {
    let slope = gradient[i] * factor;
    if (Math.abs(slope) > bound) slope = Math.sign(slope) * bound;
    // The tiny term keeps an unused row's moments from decaying into slow subnormal numbers.
    slope += l2 * weight[i] + 1e-16;
    const mean = (first[i] = BETA1 * first[i] + (1 - BETA1) * slope);
    const square = (second[i] = beta2 * second[i] + (1 - beta2) * slope * slope);
    weight[i] = keep * weight[i] - (pace * mean) / (Math.sqrt(square) + EPSILON);
  }
}
