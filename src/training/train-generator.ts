/** Trains BiSET on reranked templates, then chooses its length penalty on the validation pairs. */
import { bisetLoss, bisetSettings, initialBiset } from '../models/biset.js';
import { bisetBatch } from '../models/biset-inputs.js';
import type { BundleFacts } from '../models/bundle.js';
import type { Loaded } from '../models/ops.js';
import type { Random } from '../models/random.js';
import type { Weights } from '../models/tensor.js';
import { Writer } from '../stages/writer.js';
import { mean, meanRouge, type Rouge, rouge } from '../text/rouge.js';
import { tokenOffsets } from '../text/tokens.js';
import { type Encoded, UNKNOWN } from '../text/vocabulary.js';
import { fit, type Job, withLoaded } from './fit.js';
import type { PairLists } from './pair-lists.js';

const LENGTH_PENALTIES = [0.8, 1, 1.3, 1.6, 2];

const overall = (scores: Rouge): number => mean(Object.values(scores));

export async function trainGenerator(
  job: Job,
  { candidates, picks }: Record<'candidates' | 'picks', PairLists>,
): Promise<{ weights: Weights; facts: BundleFacts['generator']; scores: Rouge }> {
  const { examples, recipe } = job;
  const { vocabulary, language, training } = examples;
  const { wordDropout, templateDropout } = recipe.generator;
  const outputs = Math.min(recipe.generator.outputs, vocabulary.size);
  const settings = bisetSettings.parse({ ...recipe.generator, outputs });
  const headlineOf = (pair: number | undefined): string => (pair === undefined ? '' : examples.pairs.headlineOf(pair));
  const factsWith = (lengthPenalty: number): BundleFacts['generator'] => ({
    architecture: 'biset',
    ...settings,
    lengthPenalty,
  });

  /** Template dropout: none, an unrelated one, or one that only looks right, as a small index gives. */
  function templateFor(pair: number, random: Random): number | undefined {
    if (random.uniform() >= templateDropout) return picks.of(pair)[0];
    const kind = random.uniform();
    if (kind < 0.15) return undefined;
    const others = kind < 0.3 ? training : candidates.of(pair);
    return others[random.below(others.length)];
  }

  function example(pair: number, random: Random): Record<'post' | 'template' | 'headline', Encoded> {
    const post = vocabulary.encode(examples.postKeys(pair));
    const [template, headline] = [templateFor(pair, random), pair].map((each) =>
      vocabulary.encode(examples.headlineKeys(headlineOf(each)), post),
    );
    // Word dropout hides a word's embedding but not its identity, which teaches the model to copy unknown words.
    for (const each of [post, headline])
      each.ids = each.ids.map((id) => (random.uniform() < wordDropout ? UNKNOWN : id));
    return { post, template, headline };
  }

  async function validate(loaded: Loaded, lengthPenalty: number): Promise<Rouge> {
    const model = { id: '', language, vocabulary, limits: recipe.limits, generator: factsWith(lengthPenalty) };
    const pairs = [...examples.validation];
    const written = await new Writer(model, loaded, { form: 'corpus', beam: 5 }).write(
      pairs.map((pair) => {
        const text = examples.textOf(pair);
        return { text, offsets: tokenOffsets(text), template: { headline: headlineOf(picks.of(pair)[0]) } };
      }),
    );
    return meanRouge(written.map(({ headline }, i) => rouge(headline, headlineOf(pairs[i]), language)));
  }

  const { weights } = await fit(job, {
    name: 'generator',
    schedule: recipe.generator,
    initial: (random) => initialBiset(settings, vocabulary.size, random),
    loss: bisetLoss(settings),
    batch(pairs, random) {
      const inputs = bisetBatch(
        settings,
        pairs.map((pair) => example(pair, random)),
      );
      return { inputs, terms: inputs.steps.data.length };
    },
    validate: async (loaded) => overall(await validate(loaded, 1)),
  });

  const trials: { facts: BundleFacts['generator']; scores: Rouge }[] = [];
  for (const penalty of LENGTH_PENALTIES) {
    trials.push({
      facts: factsWith(penalty),
      scores: await withLoaded(job, weights, (loaded) => validate(loaded, penalty)),
    });
    job.progress(
      'length penalty',
      trials.length,
      LENGTH_PENALTIES.length,
      `${penalty}: ${overall(trials.at(-1)!.scores).toFixed(2)}`,
    );
  }
  return { weights, ...trials.toSorted((a, b) => overall(b.scores) - overall(a.scores))[0] };
}
