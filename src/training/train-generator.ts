/** Trains a generator. The validation pairs choose its best pass and its length penalty. */
import type { Model, Plan, Style } from '../models/generator.js';
import { type ArchitectureName, ARCHITECTURES, type GeneratorFacts } from '../models/generators.js';
import type { Random } from '../models/ops/random.js';
import type { Weights } from '../models/ops/tensor.js';
import { mean, meanRouge, type Rouge, rouge } from '../text/rouge.js';
import { tokenOffsets } from '../text/tokens/tokens.js';
import { fit } from './fit.js';
import type { Job } from './job.js';
import type { PairLists } from './pair-lists.js';

const LENGTH_PENALTIES = [0.8, 1, 1.3, 1.6, 2];

export interface TrainedGenerator extends Pick<Model, 'base' | 'vocabulary' | 'tokenizer'> {
  weights: Weights;
  facts: GeneratorFacts;
  scores: Rouge;
}

export type Guides = Record<'candidates' | 'picks', PairLists>;

/** The reranker's pick; or, under template dropout, none, an unrelated one, or one that only looks right. */
function templateFor({ recipe, examples }: Job, guides: Guides, pair: number, random: Random): number | undefined {
  if (random.uniform() >= (recipe.generator.templateDropout ?? 0)) return guides.picks.of(pair)[0];
  const kind = random.uniform();
  if (kind < 0.15) return undefined;
  const others = kind < 0.3 ? examples.training : guides.candidates.of(pair);
  return others[random.below(others.length)];
}

const overall = (scores: Rouge): number => mean(Object.values(scores));

export async function trainGenerator(
  job: Job,
  { architecture, plan, form }: { architecture: ArchitectureName; plan: Plan<object>; form: Style['form'] },
  guides?: Guides,
): Promise<TrainedGenerator> {
  const { examples, recipe } = job;
  const { language } = examples;
  const { settings, lesson, ...parts } = await plan.start(
    examples,
    guides && ((pair, random) => templateFor(job, guides, pair, random)),
  );
  const factsWith = (lengthPenalty: number): GeneratorFacts => ({ architecture, ...settings, lengthPenalty });
  const pairs = [...examples.validation];
  const requests = pairs.map((pair) => {
    const text = examples.textOf(pair);
    return { text, offsets: tokenOffsets(text), templates: [examples.headlineOf(guides?.picks.of(pair)[0])], count: 1 };
  });

  async function validate(weights: Weights, generator: GeneratorFacts): Promise<Rouge> {
    const model = { ...parts, language, limits: recipe.limits, generator, weights: async () => weights };
    // The rules for readable headlines would hide what a model that is trained whole has learnt.
    const style = { form: parts.base ? form : 'corpus', beam: plan.beam } as const;
    const writer = await ARCHITECTURES[architecture].open(model, job.server, style);
    const attempts = await writer.write(requests).finally(() => writer.close());
    return meanRouge(
      attempts.map(({ candidates, lead }, i) =>
        rouge(lead ?? candidates[0].headline, examples.headlineOf(pairs[i]), language),
      ),
    );
  }

  const { weights } = await fit(job, {
    ...lesson,
    name: 'generator',
    schedule: recipe.generator,
    examples: examples.training,
    validate: async (learnt) => overall(await validate(learnt, factsWith(1))),
  });
  const penalties = recipe.lengthPenalties ?? LENGTH_PENALTIES;
  const trials: Pick<TrainedGenerator, 'facts' | 'scores'>[] = [];
  for (const penalty of penalties) {
    job.signal?.throwIfAborted();
    const facts = factsWith(penalty);
    const scores = await validate(weights, facts);
    trials.push({ facts, scores });
    job.progress('length penalty', trials.length, penalties.length, `${penalty}: ${overall(scores).toFixed(2)}`);
  }
  return { ...parts, weights, ...trials.toSorted((a, b) => overall(b.scores) - overall(a.scores))[0] };
}
