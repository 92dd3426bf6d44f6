/**
 * A TensorFlow.js backend whose tensors are values on the card. Its kernels only note what to do, so a whole step of
 * training, forward and back, becomes one plan. It has the kernels that `TfjsOps` and their gradients call.
 */
import * as tf from '@tensorflow/tfjs-core';
import type { Tensor } from '../../models/ops/tensor.js';
import { product, reduce, scatter, softmax, topK } from './algebra.js';
import * as formulas from './formulas.js';
import { binary, constant, derived, elementwise, fill, reshape, slice, stored, unary } from './formulas.js';
import { Stored, type Value } from './values.js';

export const BACKEND = 'cuda';

/** Gradients read most tensors again, so formulas are cut short here rather than worked out many times. */
const MOST_TERMS = 16;

const values = new Map<object, Value>();

export const valueOf = ({ dataId }: tf.TensorInfo): Value => values.get(dataId)!;

function infoOf(value: Value): tf.TensorInfo {
  if (value.cost > MOST_TERMS) stored(value);
  const dataId = {};
  values.set(dataId, value);
  return { dataId, shape: [...value.shape], dtype: value.type === 'int' ? 'int32' : 'float32' };
}

export const tensorOf = (value: Value): tf.Tensor => tf.engine().makeTensorFromTensorInfo(infoOf(value));

class Backend extends tf.KernelBackend {
  override write(data: Tensor['data'], shape: number[]): object {
    const scalar = shape.length === 0 && data instanceof Float32Array;
    return infoOf(scalar ? constant(data[0]) : Stored.input({ shape, data })).dataId;
  }

  override readSync(dataId: object): Tensor['data'] {
    const value = values.get(dataId);
    if (value instanceof Stored && value.storage.data) return value.storage.data;
    throw new Error('only an input can be read before its plan has run');
  }

  override disposeData(dataId: object): boolean {
    return values.delete(dataId);
  }

  override numDataIds(): number {
    return values.size;
  }

  override memory(): tf.MemoryInfo & { unreliable: boolean } {
    return { unreliable: true } as tf.MemoryInfo & { unreliable: boolean };
  }

  override floatPrecision(): 32 {
    return 32;
  }
}

function sum(x: Value, { axis, keepDims }: tf.SumAttrs): Value {
  const axes = tf.util.parseAxisParam(axis, [...x.shape]).toSorted((a, b) => b - a);
  const total = axes.reduce((rest: Value, each) => reduce('Sum', rest, each), x);
  return keepDims ? axes.reduceRight((rest, each) => formulas.expand(rest, each), total) : total;
}

function split(x: Value, attributes: tf.SplitVAttrs): Value[] {
  const [axis] = tf.util.parseAxisParam(attributes.axis, [...x.shape]);
  const lengths = tf.backend_util.prepareSplitSize(x as unknown as tf.TensorInfo, attributes.numOrSizeSplits, axis);
  let end = 0;
  return lengths.map((length) => slice(x, axis, (end += length) - length, length));
}

function sliced(x: Value, { begin, size }: tf.SliceAttrs): Value {
  const [starts, lengths] = tf.slice_util.parseSliceParams(x as unknown as tf.TensorInfo, begin, size);
  return lengths.reduce(
    (rest, length, axis) => (length < x.shape[axis] ? slice(rest, axis, starts[axis], length) : rest),
    x,
  );
}

/** Each part has a launch of its own, so that no kernel depends on how many there are. */
function stack(parts: Value[]): Value {
  const whole = new Stored([parts.length, ...parts[0].shape], parts[0].type);
  parts.forEach((part, i) => fill(whole.entry(i), part));
  return whole;
}

function scattered([ids, updates]: Value[], { shape }: tf.ScatterNdAttrs): Value {
  const totals = fill(new Stored(shape, 'float'), constant(0, shape));
  scatter(updates, ids, { totals });
  return totals;
}

function repeated(x: Value, { reps }: tf.TileAttrs): Value {
  const shape = x.shape.map((length, axis) => length * reps[axis]);
  return derived(shape, [x], (code, at) => {
    const wrapped = at.map((each, axis) => `unsigned(${each}) % ${code.int(x.shape[axis])}`);
    return code.read(x, wrapped);
  });
}

/** Only the forms that `TfjsOps` uses are here. Another must fail, and not give a wrong answer. */
function onlyIf<Result>(supported: boolean, result: () => Result): Result {
  if (!supported) throw new Error('the cuda engine has this TensorFlow.js kernel only along its usual axis');
  return result();
}

const of1 = (op: (x: Value) => Value) => (operands: Value[]) => op(operands[0]);
const of2 = (op: (a: Value, b: Value) => Value) => (operands: Value[]) => op(operands[0], operands[1]);

/** Operands come in the order in which TensorFlow.js names them. */
const KERNELS: Record<string, (operands: Value[], attributes: never) => Value | Value[]> = {
  [tf.Add]: of2(formulas.add),
  [tf.Sub]: of2(formulas.sub),
  [tf.Multiply]: of2(formulas.mul),
  [tf.RealDiv]: of2(binary('/')),
  [tf.Pow]: (operands) => elementwise((base, exponent) => `powf(${base}, ${exponent})`, operands),
  [tf.Sigmoid]: of1(formulas.sigmoid),
  [tf.Tanh]: of1(formulas.tanh),
  [tf.Relu]: of1(formulas.relu),
  [tf.Exp]: of1(formulas.exp),
  [tf.Log]: of1(unary((x) => `logf(${x})`)),
  [tf.Erf]: of1(unary((x) => `erff(${x})`)),
  [tf.Rsqrt]: of1(unary((x) => `rsqrtf(${x})`)),
  [tf.Neg]: of1(unary((x) => `-${x}`)),
  [tf.Square]: of1(unary((x) => `${x} * ${x}`)),
  [tf.Step]: ([x], { alpha }: tf.StepAttrs) => elementwise((each, low) => `${each} > 0 ? 1.f : ${low}`, [x, alpha]),
  [tf.Identity]: ([x]) => x,
  [tf.Cast]: ([x], { dtype }: tf.CastAttrs) => {
    const type = dtype === 'int32' ? 'int' : 'float';
    return x.type === type ? x : elementwise((each) => each, [x], type);
  },
  [tf.Reshape]: ([x], { shape }: tf.ReshapeAttrs) =>
    reshape(x, tf.util.inferFromImplicitShape(shape, x.rows * x.width)),
  [tf.ExpandDims]: ([x], { dim }: tf.ExpandDimsAttrs) => formulas.expand(x, dim),
  [tf.Transpose]: ([x], { perm }: tf.TransposeAttrs) => formulas.transpose(x, perm),
  [tf.Tile]: ([x], attributes) => repeated(x, attributes),
  [tf.Slice]: ([x], attributes) => sliced(x, attributes),
  [tf.SplitV]: ([x], attributes) => split(x, attributes),
  [tf.Concat]: (parts, { axis }: tf.ConcatAttrs) => formulas.concat(parts, axis),
  [tf.PadV2]: ([x], { paddings, constantValue }: tf.PadV2Attrs) =>
    onlyIf(constantValue === 0, () => paddings.reduce((rest, ends, axis) => formulas.pad(rest, axis, ...ends), x)),
  [tf.Pack]: (parts, { axis }: tf.PackAttrs) => onlyIf(axis === 0, () => stack(parts)),
  [tf.Unpack]: ([x], { axis }: tf.UnpackAttrs) =>
    onlyIf(axis === 0, () => Array.from({ length: x.shape[0] }, (_, i) => stored(x).entry(i))),
  [tf.GatherV2]: ([x, ids], { axis }: tf.GatherV2Attrs) =>
    onlyIf(axis === 0 && x.shape.length === 2, () => formulas.rows(x, ids)),
  [tf.ScatterNd]: (operands, attributes) => onlyIf(operands[0].width === 1, () => scattered(operands, attributes)),
  [tf.Sum]: ([x], attributes) => sum(x, attributes),
  [tf.Softmax]: of1(softmax),
  [tf.TopK]: ([x], { k }: tf.TopKAttrs) => topK(x, k),
  [tf.ArgMax]: ([x], { axis }: tf.ArgMaxAttrs) => onlyIf(axis === -1, () => topK(x, 1)[1].view(x.shape.slice(0, -1))),
  [tf.BatchMatMul]: ([a, b], how: tf.BatchMatMulAttrs) => product(a, b, how),
};

tf.registerBackend(BACKEND, () => new Backend(), 0);
for (const [kernelName, kernel] of Object.entries(KERNELS)) {
  tf.registerKernel({
    kernelName,
    backendName: BACKEND,
    kernelFunc({ inputs, attrs }) {
      const result = kernel((Object.values(inputs) as tf.TensorInfo[]).map(valueOf), attrs as never);
      return Array.isArray(result) ? result.map(infoOf) : infoOf(result);
    },
  });
}
