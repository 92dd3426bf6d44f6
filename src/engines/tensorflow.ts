/** The `tensorflow` engine: TensorFlow.js on libtensorflow, with its fused LSTM and softmax kernels. */
import { createRequire } from 'node:module';
import util from 'node:util';
import * as tf from '@tensorflow/tfjs-core';
import type { TrainingEngine } from '../models/ops.js';
import { lstmGradient } from './lstm-gradient.js';
import { tfjsEngine } from './tfjs.js';
import { TfjsOps, withGradient } from './tfjs-ops.js';

type T = tf.Tensor;

const require = createRequire(import.meta.url);

/** The part of the package's backend that calls a libtensorflow kernel by name. */
interface NativeBackend {
  isUsingGpuDevice: boolean;
  binding: Record<string, number>;
  executeMultipleOutputs(kernel: string, attributes: object[], inputs: unknown[], outputs: number): T[];
}

const backend = (): NativeBackend => tf.backend() as unknown as NativeBackend;

function kernel(
  name: string,
  attributes: Record<string, string | number | boolean>,
  inputs: unknown[],
  outputs: number,
): T[] {
  const { binding } = backend();
  const list = Object.entries({ T: 'TF_FLOAT', ...attributes }).map(([key, value]) => {
    if (typeof value === 'string') return { name: key, type: binding.TF_ATTR_TYPE, value: binding[value] };
    return { name: key, type: typeof value === 'number' ? binding.TF_ATTR_FLOAT : binding.TF_ATTR_BOOL, value };
  });
  return backend().executeMultipleOutputs(name, list, inputs, outputs);
}

class NativeOps extends TfjsOps {
  protected override product(a: T, b: T, transposeA: boolean, transposeB: boolean): T {
    return tf.matMul(a, b, transposeA, transposeB);
  }

  protected override scan(x: T, initial: T, name: string): T {
    const { Int64Scalar } = require('@tensorflow/tfjs-node-gpu/dist/int64_tensors.js');
    // BlockLSTM's gate order is i, c, f, o.
    const reordered = (part: string): T => {
      const [i, o, f, c] = tf.split(this.weight(`${name}.${part}`), 4);
      return tf.concat([i, c, f, o]);
    };
    const given = [x, initial, tf.transpose(reordered('weight')), reordered('bias')];
    return withGradient(
      given,
      () => {
        const [cell, peephole] = [tf.zeros(initial.shape), tf.zeros([initial.shape[1]!])];
        const operands = [
          new Int64Scalar(x.shape[0]),
          x,
          cell,
          initial,
          given[2],
          peephole,
          peephole,
          peephole,
          given[3],
        ];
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
        const [loss, slope] = kernel('SparseSoftmaxCrossEntropyWithLogits', { Tlabels: 'TF_INT32' }, [logits, ids], 2);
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
