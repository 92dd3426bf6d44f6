/** The op interface on TensorFlow.js, for any of its backends. */
import * as tf from '@tensorflow/tfjs-core';
import { ADAPTER_SCALE, lstmCell, NORM_EPSILON, type TrainingOps } from '../models/ops/ops.js';
import type { Random } from '../models/ops/random.js';

type T = tf.Tensor;

/** Gives `value` a gradient of our own, where TensorFlow.js has none or a slow one. */
export function withGradient(
  inputs: T[],
  forward: () => { value: T; keep?: T[] },
  backward: (dy: T, kept: T[]) => T[],
): T {
  return tf.customGrad((...args) => {
    const { value, keep = [] } = forward();
    (args.at(-1) as tf.GradSaveFunc)(keep);
    const gradFunc = (dy: T, kept: T[]): T[] => {
      // Left to TensorFlow.js, these and every intermediate would be held until the whole step ends.
      const slopes = tf.tidy(() => backward(dy, kept));
      tf.dispose([dy, ...kept]);
      return slopes;
    };
    return { value, gradFunc };
  })(...inputs);
}

const widthOf = (x: T): number => x.shape.at(-1)!;
const table = (x: T): T => tf.reshape(x, [-1, widthOf(x)]);
/** Swaps the last two axes. */
const turned = (x: T): T => tf.transpose(x, [...x.shape.keys()].toSpliced(-2, 2, x.rank - 1, x.rank - 2));
const indices = (length: number, at: (i: number) => number): T =>
  tf.tensor1d(new Int32Array(length).map((_, i) => at(i)));

export class TfjsOps implements TrainingOps<T> {
  constructor(
    private readonly weights: Record<string, T>,
    protected readonly random?: Random,
    /** The weights whose gradients are wanted; all, if absent. */
    private readonly learnt?: ReadonlySet<string>,
  ) {}

  readonly add = tf.add;
  readonly sub = tf.sub;
  readonly mul = tf.mul;
  readonly sigmoid = tf.sigmoid;
  readonly tanh = tf.tanh;
  readonly relu = tf.relu;
  readonly exp = tf.exp;
  readonly log = tf.log;
  readonly softmax = tf.softmax;
  readonly expand = tf.expandDims;

  weight(name: string): T {
    return this.weights[name];
  }

  rows(x: T, ids: T): T {
    const flat = table(x);
    const picked = withGradient(
      [flat],
      () => ({ value: tf.gather(flat, tf.reshape(ids, [-1])), keep: [ids] }),
      (dy, [kept]) => [tf.scatterND(tf.reshape(kept, [-1, 1]), dy, flat.shape)],
    );
    return tf.reshape(picked, [...ids.shape, widthOf(x)]);
  }

  dense(x: T, name: string): T {
    const whole = this.weight(`${name}.weight`);
    const bias = this.weight(`${name}.bias`);
    const weight = whole.shape[0] > bias.size ? tf.slice(whole, 0, bias.size) : whole;
    const y = this.#linear(x, `${name}.weight`, weight, bias);
    if (!this.weight(`${name}.a`)) return y;
    return tf.add(y, this.#linear(tf.mul(this.#linear(x, `${name}.a`), ADAPTER_SCALE), `${name}.b`));
  }

  /** A matrix that is not learnt gets no gradient, which saves a third of the work. */
  #linear(x: T, name: string, weight = this.weight(name), bias?: T): T {
    const learns = this.learnt?.has(name) ?? true;
    const slopes = new Map<T, (dy: T, input: T, matrix: T) => T>();
    slopes.set(x, (dy, _, matrix) => tf.reshape(this.product(dy, matrix, false, false), x.shape));
    if (learns) slopes.set(weight, (dy, input) => this.product(dy, table(input), true, false));
    if (bias && (this.learnt?.has(name.replace(/weight$/, 'bias')) ?? true)) slopes.set(bias, (dy) => tf.sum(dy, 0));
    return withGradient(
      [...slopes.keys()],
      () => {
        const product = this.product(table(x), weight, false, true);
        const value = tf.reshape(bias ? tf.add(product, bias) : product, x.shape.with(-1, weight.shape[0]));
        return { value, keep: [x, weight] };
      },
      (dy, [input, matrix]) => Array.from(slopes.values(), (slope) => slope(table(dy), input, matrix)),
    );
  }

  matMul(a: T, b: T, transposeB = false): T {
    return withGradient(
      [a, b],
      () => ({ value: this.product(a, b, false, transposeB), keep: [a, b] }),
      (dy, [left, right]) => [
        this.product(dy, right, false, !transposeB),
        transposeB ? this.product(dy, left, true, false) : this.product(left, dy, true, false),
      ],
    );
  }

  /** On wasm a product is ten times slower if it has to transpose, so that is done beforehand. */
  protected product(a: T, b: T, transposeA: boolean, transposeB: boolean): T {
    return tf.matMul(transposeA ? turned(a) : a, transposeB ? turned(b) : b);
  }

  gelu(x: T): T {
    return withGradient(
      [x],
      () => {
        const share = tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5);
        return { value: tf.mul(x, share), keep: [x, share] };
      },
      (dy, [input, share]) => {
        const density = tf.exp(tf.sub(-Math.log(2 * Math.PI) / 2, tf.mul(tf.square(input), 0.5)));
        return [tf.mul(dy, tf.add(share, tf.mul(input, density)))];
      },
    );
  }

  layerNorm(x: T, name: string, epsilon = NORM_EPSILON): T {
    const flat = table(x);
    const gain = this.weight(`${name}.weight`);
    const bias = this.weight(`${name}.bias`);
    const mean = (rows: T): T => tf.mul(tf.sum(rows, 1, true), 1 / widthOf(x));
    const normalised = withGradient(
      [flat, gain, bias],
      () => {
        const centred = tf.sub(flat, mean(flat));
        const inverse = tf.rsqrt(tf.add(mean(tf.square(centred)), epsilon));
        const unit = tf.mul(centred, inverse);
        return { value: tf.add(tf.mul(unit, gain), bias), keep: [unit, inverse, gain] };
      },
      (dy, [unit, inverse, kept]) => {
        const slope = tf.mul(dy, kept);
        const across = tf.sub(tf.sub(slope, mean(slope)), tf.mul(unit, mean(tf.mul(slope, unit))));
        return [tf.mul(across, inverse), tf.sum(tf.mul(dy, unit), 0), tf.sum(dy, 0)];
      },
    );
    return tf.reshape(normalised, x.shape);
  }

  power(x: T, exponent: number): T {
    return withGradient(
      [x],
      () => ({ value: tf.pow(x, exponent), keep: [x] }),
      (dy, [base]) => [tf.mul(dy, tf.mul(tf.pow(base, exponent - 1), exponent))],
    );
  }

  heads(x: T, count: number): T {
    return tf.transpose(tf.reshape(x, [...x.shape.slice(0, 2), count, -1]), [0, 2, 1, 3]);
  }

  merged(x: T): T {
    return tf.reshape(tf.transpose(x, [0, 2, 1, 3]), [x.shape[0], x.shape[2]!, -1]);
  }

  padded(x: T, before: number): T {
    return tf.concat([tf.zeros(x.shape.with(2, before)), x], 2);
  }

  attention([q, k, v]: [T, T, T], scale: number, mask: T, past?: [T, T]): T {
    const [keys, values] = past ?? [k, v];
    const scaled = tf.mul(q, scale);
    const scores = tf.add(this.matMul(scaled, keys, true), mask);
    if (!past) return this.matMul(tf.softmax(scores), values);
    const shares = tf.softmax(this.concat([tf.sum(tf.mul(scaled, k), -1, true), scores]));
    const [own, others] = tf.split(shares, [1, widthOf(scores)], 3);
    return tf.add(tf.mul(own, v), this.matMul(others, values));
  }

  sum(x: T, axis = -1): T {
    return tf.sum(x, axis);
  }

  max(x: T, axis = -1): T {
    const lines = axis === -1 ? x : turned(x);
    const positions = this.#positions(() => tf.expandDims(tf.argMax(lines, -1), -1));
    return tf.sum(this.take(lines, positions), -1);
  }

  concat(parts: T[], axis = -1): T {
    return tf.concat(parts, axis);
  }

  split(x: T, parts: number): T[] {
    return tf.split(x, parts, x.rank - 1);
  }

  topK(x: T, k: number): [T, T] {
    const positions = this.#positions(() => tf.topk(x, k).indices);
    return [this.take(x, positions), positions];
  }

  /** Finds positions where the gradient tape does not look. */
  #positions(find: () => T): T {
    return withGradient(
      [],
      () => ({ value: find() }),
      () => [],
    );
  }

  take(x: T, positions: T): T {
    const within = positions.dataSync();
    const count = widthOf(positions);
    const width = widthOf(x);
    const places = indices(positions.size, (i) => Math.floor(i / count) * width + within[i]);
    return tf.reshape(this.rows(tf.reshape(x, [-1, 1]), places), positions.shape);
  }

  groupedLike(x: T, model: T): T {
    return tf.reshape(x, [...model.shape, widthOf(x)]);
  }

  window(x: T): T {
    const [batch, length, width] = x.shape;
    const edge = tf.zeros([batch, 1, width]);
    const places = indices(3 * batch * length, (i) => {
      const position = Math.floor(i / 3);
      return position + 2 * Math.floor(position / length) + (i % 3);
    });
    return tf.reshape(this.rows(tf.concat([edge, x, edge], 1), places), [batch, length, 3 * width]);
  }

  /** One layer over [length, batch, in], giving [length, batch, width]. */
  protected scan(x: T, initial: T, name: string): T {
    let hidden = initial;
    let cell = tf.zeros(initial.shape);
    return tf.stack(tf.unstack(x).map((input) => ([hidden, cell] = lstmCell<T>(this, input, hidden, cell, name))[0]));
  }

  lstm(x: T, initial: T, name: string): T {
    return tf.transpose(this.scan(tf.transpose(x, [1, 0, 2]), initial, name), [1, 0, 2]);
  }

  gru(x: T, initial: T, name: string): T {
    let hidden = initial;
    const states = tf.unstack(tf.transpose(this.dense(x, `${name}.input`), [1, 0, 2])).map((given) => {
      const [fromInput, fromState] = [given, this.dense(hidden, `${name}.state`)].map((gates) => this.split(gates, 3));
      const [reset, update] = [0, 1].map((gate) => tf.sigmoid(tf.add(fromInput[gate], fromState[gate])));
      const candidate = tf.tanh(tf.add(fromInput[2], tf.mul(reset, fromState[2])));
      return (hidden = tf.add(candidate, tf.mul(update, tf.sub(hidden, candidate))));
    });
    return tf.transpose(tf.stack(states), [1, 0, 2]);
  }

  biLstm(x: T, lengths: T, name: string): [T, T] {
    const [batch, length] = x.shape;
    const ends = lengths.dataSync();
    const width = this.weight(`${name}.forward.bias`).size / 4;
    const directions = ['forward', 'backward'].map((direction) => {
      // Where a row's step t is. Going backward, the padding stays at the end.
      const place = (row: number, t: number): number =>
        direction === 'forward' || t >= ends[row] ? t : ends[row] - 1 - t;
      const byStep = indices(length * batch, (i) => (i % batch) * length + place(i % batch, Math.floor(i / batch)));
      const byRow = indices(
        batch * length,
        (i) => place(Math.floor(i / length), i % length) * batch + Math.floor(i / length),
      );
      const steps = this.rows(x, tf.reshape(byStep, [length, batch]));
      const states = this.scan(steps, tf.zeros([batch, width]), `${name}.${direction}`);
      const last = indices(batch, (row) => (ends[row] - 1) * batch + row);
      return [this.rows(states, tf.reshape(byRow, [batch, length])), this.rows(states, last)];
    });
    return [this.concat(directions.map(([states]) => states)), this.concat(directions.map(([, last]) => last))];
  }

  dropout(x: T, rate: number): T {
    if (!this.random || rate === 0) return x;
    const mask = tf.tensor(this.random.dropoutMask(x.size, rate), x.shape);
    return withGradient(
      [x],
      () => ({ value: tf.mul(x, mask), keep: [mask] }),
      (dy, [kept]) => [tf.mul(dy, kept)],
    );
  }

  probabilityOf(logits: T, ids: T): T {
    return tf.reshape(this.take(tf.softmax(logits), tf.expandDims(ids, -1)), ids.shape);
  }
}
