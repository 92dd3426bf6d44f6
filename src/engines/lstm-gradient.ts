/**
 * The gradient of an LSTM layer. Only the recurrence goes step by step; the weights' and inputs' gradients are one
 * large product each. libtensorflow's BlockLSTMGrad makes them at every step, which is slower.
 */
import * as tf from '@tensorflow/tfjs-core';

type T = tf.Tensor;

/**
 * From BlockLSTM's operands (x [length, batch, in], the initial state, and a weight [in + width, 4·width] in gate
 * order i, c, f, o) and its seven outputs, gives the gradients of x, the initial state, the weight and the bias.
 */
export function lstmGradient(dy: T, [x, initial, weight]: T[], outputs: T[]): T[] {
  const [length, batch, width] = dy.shape;
  const inputs = x.shape[2]!;
  const [fromInput, fromState] = tf.split(weight, [inputs, width]);
  const recurrent = tf.transpose(fromState);
  const values = [dy, ...outputs.slice(0, 6)].map((each) => each.dataSync() as Float32Array);
  const slopes = new Float32Array(4 * dy.size);
  const cellSlope = new Float32Array(batch * width);
  let stateSlope = tf.zeros([batch, width]);
  for (let t = length - 1; t >= 0; t--) {
    const own = slopes.subarray(4 * t * cellSlope.length, 4 * (t + 1) * cellSlope.length);
    stepBack(values, t * cellSlope.length, width, stateSlope.dataSync() as Float32Array, cellSlope, own);
    stateSlope = tf.matMul(tf.tensor(own, [batch, 4 * width]), recurrent);
  }
  const gates = tf.tensor(slopes, [length * batch, 4 * width]);
  const before = tf.concat([tf.expandDims(initial), tf.slice(outputs[6], 0, length - 1)]);
  const against = (operand: T): T => tf.matMul(tf.reshape(operand, [length * batch, -1]), gates, true);
  return [
    tf.reshape(tf.matMul(gates, fromInput, false, true), x.shape),
    stateSlope,
    tf.concat([against(x), against(before)]),
    tf.sum(gates, 0),
  ];
}

/** Fills one step's gate slopes, and carries the cell's slope back. `base` is where the step starts in each array. */
function stepBack(
  [dy, input, cell, forget, output, candidate, squashed]: Float32Array[],
  base: number,
  width: number,
  stateSlope: Float32Array,
  cellSlope: Float32Array,
  slopes: Float32Array,
): void {
  const size = cellSlope.length;
  for (let row = 0; row < size; row += width) {
    for (let unit = row, gate = 4 * row; unit < row + width; unit++, gate++) {
      const at = base + unit;
      const i = input[at];
      const c = candidate[at];
      const f = forget[at];
      const o = output[at];
      const s = squashed[at];
      const dh = dy[at] + stateSlope[unit];
      const dc = cellSlope[unit] + dh * o * (1 - s * s);
      slopes[gate] = dc * c * i * (1 - i);
      slopes[gate + width] = dc * i * (1 - c * c);
      slopes[gate + 2 * width] = base > 0 ? dc * cell[at - size] * f * (1 - f) : 0;
      slopes[gate + 3 * width] = dh * s * o * (1 - o);
      cellSlope[unit] = dc * f;
    }
  }
}
