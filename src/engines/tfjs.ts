/** An engine over a TensorFlow.js backend: runs programs eagerly, and differentiates losses. */
import * as tf from '@tensorflow/tfjs-core';
import type { TrainingEngine } from '../models/ops.js';
import type { Tensor } from '../models/tensor.js';
import { mapValues } from '../records.js';
import { onHost } from './on-host.js';
import type { TfjsOps } from './tfjs-ops.js';

function upload({ data, shape }: Tensor): tf.Tensor {
  return tf.tensor(data, shape, data instanceof Int32Array ? 'int32' : 'float32');
}

function download(x: tf.Tensor): Tensor {
  return { shape: x.shape, data: x.dataSync() as Tensor['data'] };
}

export function tfjsEngine(backend: string, device: 'cpu' | 'gpu', Ops: typeof TfjsOps): TrainingEngine {
  // TensorFlow.js has one current backend, and a process may hold several engines.
  const select = (): void => void (tf.getBackend() === backend || tf.setBackend(backend));
  const scoped = <Result>(work: () => Result): Result => {
    select();
    let result!: Result;
    tf.tidy(() => void (result = work()));
    return result;
  };
  return {
    name: backend,
    device,
    load(weights) {
      select();
      const held = mapValues(weights, upload);
      const ops = new Ops(held);
      return {
        compile: (program, kept) =>
          onHost(
            (inputs) => scoped(() => mapValues(program<tf.Tensor>(ops, mapValues(inputs, upload)), download)),
            kept,
          ),
        dispose: async () => tf.dispose(held),
      };
    },
    differentiate: (loss, weights, inputs, random) =>
      scoped(() => {
        const held = mapValues(weights, upload);
        const total = (): tf.Tensor => tf.sum(loss<tf.Tensor>(new Ops(held, random), mapValues(inputs, upload)));
        const { value, grads } = tf.valueAndGrads(total)(Object.values(held));
        const gradients = Object.keys(held).map((name, i) => [name, grads[i].dataSync()]);
        return { loss: value.dataSync()[0], gradients: Object.fromEntries(gradients) };
      }),
  };
}
