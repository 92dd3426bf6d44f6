/** Writes a bundle's models as ONNX graphs, by watching the stages that use them run one post. */
import { z } from 'zod';
import { openOnnx, trace } from '../engines/onnx.js';
import { openModel } from '../models/bundle/ready.js';
import { architectureOf } from '../models/generators.js';
import type { Engine } from '../models/ops/ops.js';
import type { Tensor } from '../models/ops/tensor.js';
import { mapValues } from '../map-values.js';
import { checkReplaceable, type Format, writeFolder } from '../storage/folder.js';
import { rerankStage } from '../stages/rerank.js';
import { warmUp, warmUpPost } from '../stages/warm-up.js';

const EXPORT_FORMAT: Format<object> = {
  kind: 'export',
  version: 1,
  facts: z.looseObject({}),
  remedy: 'run `headwater export` again',
};

/** Each model's programs, in the order in which they first run. */
const GRAPHS = { rerank: ['rerank-encode', 'rerank-score'], generate: ['generate-read', 'generate-step'] };

export interface ExportOptions {
  output: string;
  /** The graphs that the `onnx` engine runs, which only ONNX Runtime reads. By default they are fp32 and standard. */
  int8?: boolean;
  /** BERT's caches have room for this many beams. */
  beam?: number;
}

type Signature = Record<'inputs' | 'outputs', Record<string, string>>;

const described = ({ data, shape }: Tensor): string =>
  `${data instanceof Int32Array ? 'int32' : 'float32'}, rank ${shape.length}`;

/** Gives the names of the graphs that it wrote. */
export async function exportBundle(path: string, { output, int8 = false, beam = 3 }: ExportOptions): Promise<string[]> {
  const bundle = await openModel(path);
  await checkReplaceable(output, EXPORT_FORMAT);
  const { id, language, limits, reranker, generator, vocabulary, tokenizer } = bundle;
  const files: Record<string, Uint8Array | string> = {};
  if (vocabulary) files['vocabulary.json'] = JSON.stringify(vocabulary.keys);
  if (tokenizer) files['tokenizer.json'] = JSON.stringify(tokenizer);
  const graphs: Record<string, Signature> = {};

  const onnx = openOnnx({ int8 });
  const watched = (names: string[]): Engine => ({
    ...onnx,
    load(weights) {
      const loaded = onnx.load(weights);
      return {
        ...loaded,
        compile(program, kept) {
          const run = loaded.compile(program, kept);
          let name: string | undefined;
          return async (given) => {
            const result = await run(given);
            if (name) return result;
            // On this engine a held tensor is a host tensor.
            const [inputs, outputs] = [given, result] as Record<string, Tensor>[];
            name = `${names.shift()}.onnx`;
            files[name] = trace(program, weights, inputs, int8, outputs).serialise();
            graphs[name] = { inputs: mapValues(inputs, described), outputs: mapValues(outputs, described) };
            return result;
          };
        },
      };
    },
  });

  const bundles = new Map([[language, bundle]]);
  await warmUp(await rerankStage(bundles, watched([...GRAPHS.rerank])), bundles);
  const writer = await architectureOf(bundle).open(bundle, watched([...GRAPHS.generate]), { form: 'corpus', beam });
  await writer.write([{ ...warmUpPost(language), count: 1 }]);
  const facts = { bundle: id, language, limits, reranker, generator, base: bundle.base, beam, graphs };
  await writeFolder(output, EXPORT_FORMAT, facts, files);
  return Object.keys(graphs);
}
