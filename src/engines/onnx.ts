/** The `onnx` engine: each program becomes a graph at its first call, and ONNX Runtime runs it. */
import type { InferenceSession } from 'onnxruntime-node';
import type { Engine, Program } from '../models/ops/ops.js';
import type { Tensor, Weights } from '../models/ops/tensor.js';
import { mapValues } from '../map-values.js';
import { onHost } from './on-host.js';
import { cachedModel, discard } from './onnx-cache.js';
import { OnnxGraph } from './onnx-graph.js';
import { OnnxOps } from './onnx-ops.js';

// ONNX Runtime reads this as it loads, and otherwise sends telemetry. Nothing else may import it.
process.env.ORT_DISABLE_TELEMETRY = '1';
export const ort = await import('onnxruntime-node');

/** A program as an ONNX graph, for inputs of the examples' types and ranks. `results` declare the outputs' likewise. */
export function trace<In extends string, Out extends string>(
  program: Program<In, Out>,
  weights: Weights,
  examples: Record<In, Tensor>,
  int8: boolean,
  results?: Record<Out, Tensor>,
): OnnxGraph {
  const graph = new OnnxGraph();
  const inputs = mapValues(examples, (example, name) => graph.input(name, example));
  const outputs = program<string>(new OnnxOps(graph, weights, int8), inputs);
  for (const name in outputs) graph.output(name, outputs[name], results?.[name]);
  return graph;
}

export function openOnnx({ threads = 1, int8 = true } = {}): Engine {
  const options: InferenceSession.SessionOptions = {
    intraOpNumThreads: threads,
    logSeverityLevel: 3,
    // A plan is kept for every set of shapes, and ours vary without end.
    enableMemPattern: false,
    // Each session's arena would keep its own peak. Through malloc they share one.
    enableCpuMemArena: false,
  };
  return {
    name: 'onnx',
    device: 'cpu',
    load(weights, id) {
      const sessions: Promise<InferenceSession>[] = [];
      async function open(graph: OnnxGraph): Promise<InferenceSession> {
        const file = id && (await cachedModel(graph, id));
        const cached = file && (await ort.InferenceSession.create(file, options).catch(() => discard(file)));
        return cached || ort.InferenceSession.create(graph.serialise(), options);
      }
      return {
        compile<In extends string, Out extends string, Kept extends Out>(
          program: Program<In, Out>,
          kept?: readonly Kept[],
        ) {
          let session: Promise<InferenceSession> | undefined;
          return onHost<In, Out, Kept>(async (inputs) => {
            if (!session) sessions.push((session = open(trace(program, weights, inputs, int8))));
            const outputs = await (
              await session
            ).run(mapValues(inputs, ({ data, shape }) => new ort.Tensor(data, shape)));
            const tensors = mapValues(outputs, ({ data, dims }) => ({ data, shape: dims }));
            return tensors as Record<Out, Tensor>;
          }, kept);
        },
        async dispose() {
          for (const each of await Promise.allSettled(sessions.splice(0))) {
            if (each.status === 'fulfilled') await each.value.release();
          }
        },
      };
    },
  };
}
