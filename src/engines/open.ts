/** Chooses and loads an engine. A named engine never falls back to another. */
import { HeadwaterError, messageOf } from '../errors.js';
import type { Engine, TrainingEngine } from '../models/ops.js';

const ENGINES = {
  onnx: {
    open: async (threads: number) => (await import('./onnx.js')).openOnnx({ threads }),
    remedy: 'reinstall onnxruntime-node, or use --engine wasm',
  },
  tensorflow: {
    open: async () => (await import('./tensorflow.js')).openTensorflow(),
    remedy: 'install @tensorflow/tfjs-node-gpu as docs/engines.md describes',
  },
  wasm: {
    open: async () => (await import('./wasm.js')).openWasm(),
    remedy: 'reinstall @tensorflow/tfjs-backend-wasm',
  },
};

export type EngineName = keyof typeof ENGINES;
export const ENGINE_NAMES = Object.keys(ENGINES) as EngineName[];

async function firstWorking(names: EngineName[], threads: number): Promise<Engine> {
  const [name, ...others] = names;
  try {
    return await ENGINES[name].open(threads);
  } catch (error) {
    if (others.length > 0) return firstWorking(others, threads);
    const why = messageOf(error).split('\n')[0].trim();
    const message = `the ${name} engine cannot run here (${why}); ${ENGINES[name].remedy}`;
    throw new HeadwaterError('missing-dependency', message, { cause: error });
  }
}

/** `auto` is the fastest engine that works. */
export function openEngine(name: EngineName | 'auto' = 'auto', threads = 1): Promise<Engine> {
  return firstWorking(name === 'auto' ? ENGINE_NAMES : [name], threads);
}

export async function openTrainingEngine(name: EngineName | 'auto' = 'auto'): Promise<TrainingEngine> {
  if (name === 'onnx') throw new HeadwaterError('bad-option', 'the onnx engine cannot train; use tensorflow or wasm');
  return (await firstWorking(name === 'auto' ? ['tensorflow', 'wasm'] : [name], 1)) as TrainingEngine;
}
