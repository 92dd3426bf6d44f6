/** The `tensorflow` engine: TensorFlow.js on libtensorflow, with its fused LSTM and softmax kernels. */
import { createRequire } from 'node:module';
import util from 'node:util';
import * as tf from '@tensorflow/tfjs-core';
import type { TrainingEngine } from '../models/ops/ops.js';
import { multipliesInBfloat16 } from './environment.js';
import { lstmGradient } from './lstm-gradient.js';
import { tfjsEngine } from './tfjs.js';
import { TfjsOps, withGradient } from './tfjs-ops.js';

type T = tf.Tensor;

const require = createRequire(import.meta.url);

/** Products with a shorter side than this gain nothing from bfloat16. */
const BFLOAT16_FROM = 512;
/** libtensorflow's numbers for its types. TensorFlow.js itself has no bfloat16. */
const TYPES = { float32: 1, int32: 3, bfloat16: 14 };

type Attributes = Record<string, keyof typeof TYPES | number | boolean>;
/** A tensor inside libtensorflow. */
type Native = { id: number };

/** The part of the package's backend that calls a libtensorflow kernel by name. */
interface NativeBackend {
  isUsingGpuDevice: boolean;
  binding: Record<`TF_ATTR_${'TYPE' | 'FLOAT' | 'BOOL'}`, number> & {
    executeOp(kernel: string, attributes: object[], inputs: number[], outputs: number): Native[];
    deleteTensor(id: number): void;
  };
  getInputTensorIds(inputs: unknown[]): number[];
  createOutputTensor(output: Native): T;
}

const backend = (): NativeBackend => tf.backend() as unknown as NativeBackend;

function execute(name: string, attributes: Attributes, inputs: number[], outputs = 1): Native[] {
  const { binding } = backend();
  const list = Object.entries(attributes).map(([key, value]) => {
    if (typeof value === 'string') return { name: key, type: binding.TF_ATTR_TYPE, value: TYPES[value] };
    return { name: key, type: typeof value === 'number' ? binding.TF_ATTR_FLOAT : binding.TF_ATTR_BOOL, value };
  });
  return binding.executeOp(name, list, inputs, outputs);
}

function kernel(name: string, attributes: Attributes, inputs: unknown[], outputs: number): T[] {
  const made = execute(name, { T: 'float32', ...attributes }, backend().getInputTensorIds(inputs), outputs);
  return made.map((output) => backend().createOutputTensor(output));
}

/** Rounds the operands and the result to bfloat16. The sums are in fp32. */
function coarseProduct(a: T, b: T, transpose_a: boolean, transpose_b: boolean): T {
  const operands = backend()
    .getInputTensorIds([a, b])
    .map((id) => execute('Cast', { SrcT: 'float32', DstT: 'bfloat16' }, [id])[0].id);
  const [{ id }] = execute('MatMul', { T: 'bfloat16', transpose_a, transpose_b }, operands);
  const [product] = execute('Cast', { SrcT: 'bfloat16', DstT: 'float32' }, [id]);
  for (const each of [...operands, id]) backend().binding.deleteTensor(each);
  return backend().createOutputTensor(product);
}

class NativeOps extends TfjsOps {
  /** Only training steps, which are noisy anyway, give up precision. */
  readonly #coarse = this.random !== undefined && multipliesInBfloat16();

  protected override product(a: T, b: T, transposeA: boolean, transposeB: boolean): T {
    const large = a.rank === 2 && Math.min(...a.shape, ...b.shape) >= BFLOAT16_FROM;
    return (this.#coarse && large ? coarseProduct : tf.matMul)(a, b, transposeA, transposeB);
  }

  protected override scan(x: T, initial: T, name: string): T {
    const { Int64Scalar } = require('@tensorflow/tfjs-node-gpu/dist/int64_tensors.js');
    // BlockLSTM's gate order is i, c, f, o.
    const reordered = (part: string): T => {
      const [i, o, f, c] = tf.split(this.weight(`${name}.${part}`), 4);
      return tf.concat([i, c, f, o]);
    };
    const weight = tf.transpose(reordered('weight'));
    const bias = reordered('bias');
    const given = [x, initial, weight, bias];
    return withGradient(
      given,
      () => {
        const cell = tf.zeros(initial.shape);
        const peephole = tf.zeros([initial.shape[1]!]);
        const operands = [new Int64Scalar(x.shape[0]), x, cell, initial, weight, peephole, peephole, peephole, bias];
        const outputs = kernel('BlockLSTM', { forget_bias: 0, cell_clip: -1, use_peephole: false }, operands, 7);
        return { value: outputs[6], keep: [...given, ...outputs] };
      },
      (dy, kept) => lstmGradient(dy, kept, kept.slice(given.length)),
    );
  }

  override probabilityOf(logits: T, ids: T): T {
    return withGradient(
      [logits],
      () => {
        const [loss, slope] = kernel('SparseSoftmaxCrossEntropyWithLogits', { Tlabels: 'int32' }, [logits, ids], 2);
        const value = tf.exp(tf.neg(loss));
        return { value, keep: [value, slope] };
      },
      (dy, [value, slope]) => [tf.mul(slope, tf.expandDims(tf.neg(tf.mul(dy, value)), -1))],
    );
  }
}

export async function openTensorflow(): Promise<TrainingEngine> {
  // The package calls these two, which Node 23 removed.
  Object.assign(util, { isArray: Array.isArray, isNullOrUndefined: (value: unknown) => (value ?? null) === null });
  tf.env().set('PROD', true);
  require('@tensorflow/tfjs-node-gpu');
  await tf.setBackend('tensorflow');
  return tfjsEngine('tensorflow', backend().isUsingGpuDevice ? 'gpu' : 'cpu', NativeOps);
}
