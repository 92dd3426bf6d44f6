/** The `generate` stage: BiSET writes each post's headline, guided by its template. */
import type { Bundle } from '../models/bundle.js';
import type { Engine } from '../models/ops.js';
import { byLanguage } from './by-language.js';
import type { Pipeline } from './pipeline.js';
import type { ByLanguage } from './routes.js';
import type { Stage } from './stage.js';
import { Writer } from './writer.js';

export async function generateStage(pipeline: Pipeline, bundles: ByLanguage<Bundle>, engine: Engine): Promise<Stage> {
  const writers: ByLanguage<Writer> = new Map();
  for (const [language, bundle] of bundles) {
    const style = {
      form: pipeline.form,
      beam: pipeline.generate.beam,
      maxLength: pipeline.languages[language]?.maxLength,
    };
    writers.set(language, new Writer(bundle, engine.load(await bundle.weights('generator')), style));
  }
  return {
    name: 'generate',
    process: (batch) =>
      byLanguage(batch, writers, async (writer, drafts) => {
        // In a pipeline with no `rerank`, the top hit is the template.
        const guided = drafts.map(({ candidates, ...draft }) => ({
          ...draft,
          template: draft.template ?? candidates?.[0],
          ...(draft.explain && { candidates }),
        }));
        const written = await writer.write(guided);
        return guided.map((draft, i) => ({ ...draft, written: written[i] }));
      }),
  };
}
