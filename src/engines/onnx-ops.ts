/**
 * The op interface as ONNX nodes: running a program on these traces it into a graph. An fp32 graph has only
 * standard operators; an int8 one also has ONNX Runtime's own.
 */
import { TensorProto_DataType as DataType } from 'onnx-buf';
import { NORM_EPSILON, type Ops } from '../models/ops/ops.js';
import { quantised, sizeOf, type Weights } from '../models/ops/tensor.js';
import type { OnnxGraph } from './onnx-graph.js';

type T = string;

/** Narrower layers stay in fp32: int8 would save nothing there. */
const INT8_FROM = 32;
/** Past this, AVX2's 16-bit partial sums saturate. */
const INT8_WEIGHT = 63;
/** A table of this many numbers is looked up in int8, to save memory. */
const INT8_TABLE = 2 ** 23;

export class OnnxOps implements Ops<T> {
  readonly #constants = new Map<string, T[]>();
  /** Values known to lie within ±1. */
  readonly #bounded = new Set<T>();
  /** The names of the weights that are large tables. */
  readonly #tables = new Map<T, string>();

  constructor(
    private readonly graph: OnnxGraph,
    private readonly weights: Weights,
    private readonly int8: boolean,
  ) {}

  /** A layer that is used twice is stored once. */
  #once(key: string, make: () => T[]): T[] {
    if (!this.#constants.has(key)) this.#constants.set(key, make());
    return this.#constants.get(key)!;
  }

  #binary(type: string, ...operands: (T | number)[]): T {
    const inputs = operands.map((operand) => (typeof operand === 'number' ? this.graph.scalar(operand) : operand));
    return this.graph.node(type, inputs);
  }

  readonly add = (a: T, b: T | number): T => this.#binary('Add', a, b);
  readonly sub = (a: T | number, b: T): T => this.#binary('Sub', a, b);
  readonly mul = (a: T, b: T | number): T => this.#binary('Mul', a, b);
  readonly sigmoid = (x: T): T => this.graph.node('Sigmoid', [x]);
  readonly relu = (x: T): T => this.graph.node('Relu', [x]);
  readonly exp = (x: T): T => this.graph.node('Exp', [x]);
  readonly softmax = (x: T): T => this.graph.node('Softmax', [x]);
  readonly sum = (x: T, axis = -1): T => this.graph.node('ReduceSum', [x, this.graph.longs(axis)], { keepdims: 0 });
  readonly max = (x: T, axis = -1): T => this.graph.node('ReduceMax', [x, this.graph.longs(axis)], { keepdims: 0 });
  readonly concat = (parts: T[], axis = -1): T => this.graph.node('Concat', parts, { axis });
  readonly split = (x: T, parts: number): T[] =>
    this.graph.nodes('Split', [x], parts, { axis: -1, num_outputs: parts });
  readonly take = (x: T, positions: T): T => this.graph.node('GatherElements', [x, positions], { axis: -1 });
  readonly expand = (x: T, axis: number): T => this.graph.node('Unsqueeze', [x, this.graph.longs(axis)]);
  readonly padded = (x: T, before: number): T =>
    this.graph.node('Pad', [x, this.graph.longs(0, 0, before, 0, 0, 0, 0, 0)]);
  readonly dropout = (x: T): T => x;

  tanh(x: T): T {
    const value = this.graph.node('Tanh', [x]);
    this.#bounded.add(value);
    return value;
  }

  groupedLike(x: T, model: T): T {
    const { graph } = this;
    const shape = this.concat([graph.node('Shape', [model]), graph.node('Shape', [x], { start: -1 })]);
    return graph.node('Reshape', [x, shape]);
  }

  weight(name: string): T {
    const tensor = this.weights[name];
    const value = this.graph.deferred(name, tensor.shape, () => tensor.data);
    if (this.int8 && sizeOf(tensor.shape) >= INT8_TABLE) this.#tables.set(value, name);
    return value;
  }

  /** The first `rows` rows of a matrix in int8, and their scales. */
  #quantised(name: string, rows: number, bound: number, transposed: boolean): [values: T, scales: T] {
    const tensor = this.weights[name];
    const shape = [rows, tensor.shape[1]];
    let made: ReturnType<typeof quantised> | undefined;
    const make = (): NonNullable<typeof made> => (made ??= quantised({ shape, data: tensor.data }, bound, transposed));
    return [
      this.graph.deferred(`${name}/${bound}`, transposed ? shape.toReversed() : shape, () => make().values),
      this.graph.deferred(`${name}/${bound}/scales`, [rows], () => make().scales),
    ];
  }

  rows(x: T, ids: T): T {
    const { graph } = this;
    const name = this.#tables.get(x);
    if (!name) return graph.node('Gather', [graph.node('Flatten', [x], { axis: -1 }), ids]);
    const [values, scales] = this.#quantised(name, this.weights[name].shape[0], 127, false);
    const picked = graph.node('Cast', [graph.node('Gather', [values, ids])], { to: DataType.FLOAT });
    return this.mul(picked, this.expand(graph.node('Gather', [scales, ids]), -1));
  }

  gelu(x: T): T {
    if (this.int8) return this.graph.node('com.microsoft:Gelu', [x]);
    return this.mul(this.mul(x, 0.5), this.add(this.graph.node('Erf', [this.mul(x, Math.SQRT1_2)]), 1));
  }

  matMul(a: T, b: T, transposeB = false): T {
    if (this.int8) return this.graph.node('com.microsoft:FusedMatMul', [a, b], { transB: Number(transposeB) });
    return transposeB
      ? this.graph.node('Einsum', [a, b], { equation: '...ik,...jk->...ij' })
      : this.graph.node('MatMul', [a, b]);
  }

  dense(x: T, name: string): T {
    const { graph } = this;
    const bias = this.weight(`${name}.bias`);
    const matrix = this.weights[`${name}.weight`];
    const [outputs] = this.weights[`${name}.bias`].shape;
    if (!this.int8 || outputs < INT8_FROM) {
      const shape = matrix.shape.with(0, outputs);
      const key = outputs === matrix.shape[0] ? `${name}.weight` : `${name}.weight/first`;
      const weight = graph.deferred(key, shape, () => matrix.data.subarray(0, sizeOf(shape)));
      return this.add(graph.node('MatMul', [x, graph.node('Transpose', [weight])]), bias);
    }
    const [weight, scales] = this.#quantised(`${name}.weight`, outputs, INT8_WEIGHT, true);
    const zero = graph.constant(Uint8Array.of(128), []);
    const product = (bytes: T, unit: T, ...offset: T[]): T =>
      graph.node('com.microsoft:MatMulIntegerToFloat', [bytes, weight, unit, scales, zero, '', ...offset]);
    if (this.#bounded.has(x)) {
      const unit = graph.scalar(1 / 127);
      return product(graph.node('QuantizeLinear', [x, unit, zero]), unit, bias);
    }
    // Each row is scaled by its own maximum. One scale for the tensor would let a post's neighbours change it.
    const rows = graph.node('Flatten', [x], { axis: -1 });
    const lowest = graph.node('ReduceMin', [rows, graph.longs(-1)], { keepdims: 0 });
    const largest = graph.node('Max', [this.max(rows), graph.node('Neg', [lowest]), graph.scalar(1e-12)]);
    const units = this.mul(largest, 1 / 127);
    const zeroPoints = graph.node('Expand', [zero, graph.node('Shape', [units])]);
    const bytes = graph.node('QuantizeLinear', [rows, units, zeroPoints], { axis: 0 });
    const whole = this.concat([graph.node('Shape', [x], { end: -1 }), graph.longs(outputs)]);
    // The operator applies a scale for each row last of all, so it cannot add the bias.
    return this.add(graph.node('Reshape', [product(bytes, this.expand(units, -1)), whole]), bias);
  }

  layerNorm(x: T, name: string, epsilon = NORM_EPSILON): T {
    const operands = [x, this.weight(`${name}.weight`), this.weight(`${name}.bias`)];
    return this.graph.node('LayerNormalization', operands, { epsilon: { float: epsilon } });
  }

  heads(x: T, count: number): T {
    const { graph } = this;
    return graph.node('Transpose', [graph.node('Reshape', [x, graph.longs(0, 0, count, -1)])], { perm: [0, 2, 1, 3] });
  }

  merged(x: T): T {
    const { graph } = this;
    return graph.node('Reshape', [graph.node('Transpose', [x], { perm: [0, 2, 1, 3] }), graph.longs(0, 0, -1)]);
  }

  attention([q, k, v]: [T, T, T], scale: number, mask: T, past?: [T, T]): T {
    const { graph } = this;
    const scaled = this.mul(q, scale);
    if (!past) return this.matMul(this.softmax(this.add(this.matMul(scaled, k, true), mask)), v);
    // A product first repacks its second operand, unless the first has one row. Both of these avoid repacking the past.
    const [keys, values] = past;
    const scores = graph.node('Transpose', [this.matMul(keys, scaled, true)], { perm: [0, 1, 3, 2] });
    const own = graph.node('ReduceSum', [this.mul(scaled, k), graph.longs(-1)]);
    const shares = this.softmax(this.concat([own, this.add(scores, mask)]));
    const part = (from: number, to: number): T =>
      graph.node('Slice', [shares, graph.longs(from), graph.longs(to), graph.longs(-1)]);
    const recalled = this.matMul(this.expand(part(1, 2 ** 31), 3), this.expand(values, 2));
    return this.add(this.mul(part(0, 1), v), graph.node('Squeeze', [recalled, graph.longs(3)]));
  }

  topK(x: T, k: number): [T, T] {
    const [values, positions] = this.graph.nodes('TopK', [x, this.graph.longs(k)], 2);
    return [values, this.graph.node('Cast', [positions], { to: DataType.INT32 })];
  }

  window(x: T): T {
    const shifted = (by: number): T => this.graph.node('Pad', [x, this.graph.longs(0, by, 0, 0, -by, 0)]);
    return this.concat([shifted(1), x, shifted(-1)]);
  }

  biLstm(x: T, lengths: T, name: string): [T, T] {
    const { graph } = this;
    const layers = ['forward', 'backward'].map((direction) => `${name}.${direction}`);
    const [gates, both] = this.weights[`${layers[0]}.weight`].shape;
    const width = gates / 4;
    // These fold into constants when the session is made.
    const parameters = this.#once(name, () => {
      const stacked = (part: string): T =>
        this.concat(
          layers.map((layer) => this.expand(this.weight(`${layer}.${part}`), 0)),
          0,
        );
      const matrices = graph.nodes('Split', [stacked('weight'), graph.longs(both - width, width)], 2, { axis: -1 });
      return [...matrices, graph.node('Pad', [stacked('bias'), graph.longs(0, 0, 0, gates)])];
    });
    const steps = graph.node('Transpose', [x], { perm: [1, 0, 2] });
    const attributes = { direction: 'bidirectional', hidden_size: width };
    const [states, last] = graph.nodes('LSTM', [steps, ...parameters, lengths], 2, attributes);
    const joined = (value: T, perm: number[]): T =>
      graph.node('Reshape', [graph.node('Transpose', [value], { perm }), graph.longs(...perm.slice(2).fill(0), -1)]);
    return [joined(states, [2, 0, 1, 3]), joined(last, [1, 0, 2])];
  }
}
