/** Fine-tunes a pretrained BERT as a generator, whole or through adapters, under semantic supervision. */
import { basename } from 'node:path';
import { HeadwaterError } from '../../errors.js';
import { log } from '../../log.js';
import type { Guide, Plan, PlanOptions, TrainingSet } from '../generator.js';
import type { Lesson } from '../lesson.js';
import type { Loss, TrainingEngine } from '../ops/ops.js';
import type { Random } from '../ops/random.js';
import { filled, ints, type Tensor, type Weights, weightsWhere } from '../ops/tensor.js';
import { initialAdapters } from '../transformer/adapters.js';
import { bertShape } from '../transformer/bert.js';
import { Pretrained } from '../transformer/pretrained.js';
import { segmentOf, type Splitter, unilmBatch } from './inputs.js';
import { initialUnilm, transform, type UnilmBatch, unilmLoss, type UnilmSettings, unilmSettings } from './model.js';
import type { UnilmRecipe } from './recipes.js';
import { distance, initialSupervisor, summarise } from './supervision.js';
import { baseWeights, BertVocabulary } from './vocabulary.js';
import { tokenizerFile, WordPieces } from './word-pieces.js';

/** Posts whose summaries lie closer together than this are all the same to the supervisor. */
const COLLAPSED = 0.01;
const WATCHED_POSTS = 16;
/** Beside adapters, only what is small is learnt. */
const FROZEN = /^(?:embedding\.weight|positions|block\.\d+\.(?!norm))/;

/** A collapsed supervisor gives every post the same summary, so its loss is zero and teaches nothing. */
function watchSupervisor(
  engine: TrainingEngine,
  settings: UnilmSettings,
  { supervision }: UnilmRecipe,
  inputs: Record<UnilmBatch, Tensor>,
  weights: Weights,
): void {
  if (supervision === 'none') return;
  const [posts] = inputs.ids.shape;
  const next = filled(ints(posts), [Array.from({ length: posts }, (_, post) => (post + 1) % posts)]);
  const apart: Loss<UnilmBatch | 'next'> = (ops, given) => {
    const summaries = summarise(ops, supervision, transform(ops, { ...settings, layers: 0 }, given).embedded, given);
    return distance(ops, summaries, ops.rows(summaries, given.next));
  };
  const used = weightsWhere(weights, (name) => /^(embedding\.weight|positions|segments|input|supervisor)/.test(name));
  const spread = engine.differentiate(apart, used, { ...inputs, next }).loss / posts;
  const facts = { supervision, spread: Number(spread.toPrecision(3)) };
  if (posts === 1 || spread >= COLLAPSED) log.info(facts, "the distance between two posts' summaries");
  else log.warn(facts, 'the supervisor has collapsed and teaches nothing; set generator.trainSupervisor=false');
}

function lessonOn(
  set: TrainingSet,
  guide: Guide | undefined,
  { settings, recipe, split }: { settings: UnilmSettings; recipe: UnilmRecipe; split: Splitter },
): Omit<Lesson<UnilmBatch>, 'initial'> {
  const watched = Array.from(set.training.subarray(0, WATCHED_POSTS), (pair) => set.encode(pair));
  return {
    fixed: recipe.trainSupervisor ? undefined : /^supervisor/,
    temporary: /^supervisor/,
    loss: unilmLoss(settings, recipe.supervision),
    sizeOf(pair) {
      const example = set.encode(pair);
      return segmentOf(settings, split, example, 0).ids.length + example.headline.ids.length;
    },
    batch(pairs, random) {
      const batch = pairs.map((pair) => set.encode(pair, guide?.(pair, random)));
      const inputs = unilmBatch(settings, split, batch);
      return { inputs, terms: inputs.steps.data.length };
    },
    watch: (weights, engine) =>
      watchSupervisor(engine, settings, recipe, unilmBatch(settings, split, watched), weights),
  };
}

export async function plan(recipe: UnilmRecipe, options: PlanOptions<UnilmSettings>): Promise<Plan<UnilmSettings>> {
  const { language, limits, from } = options;
  const pretrained = new Pretrained(from?.base ?? recipe.pretrained, options);
  const shape = from?.generator ?? (await bertShape(pretrained));
  if (recipe.layers > shape.layers) {
    const why = `${pretrained.name} has only ${shape.layers} blocks`;
    throw new HeadwaterError('bad-option', `${why}; give --layers ${shape.layers} or fewer`);
  }
  if (limits.post + 2 * limits.headline + 4 > shape.positions) {
    const why = `${pretrained.name} reads only ${shape.positions} tokens`;
    throw new HeadwaterError('bad-option', `${why}; lower limits.post with --set`);
  }
  const adapting = Boolean(from ? from.base : recipe.rank);
  let counter: BertVocabulary | undefined;
  if (!from) {
    const theirs = await pretrained.json('tokenizer.json', tokenizerFile);
    // An adapter stores no embeddings, so it keeps them all.
    counter = new BertVocabulary(theirs, language, adapting ? Object.keys(theirs.model.vocab) : options.listed);
  }

  return {
    description:
      from && !adapting ? 'BERT' : `BERT, ${adapting ? 'adapted' : 'fine-tuned'} from \`${basename(pretrained.name)}\``,
    guided: recipe.template,
    counter,
    beam: 3,
    large: true,
    async start(set, guide) {
      const outputs = Math.min(recipe.outputs, counter?.words ?? Infinity);
      const settings = unilmSettings.parse({ ...shape, ...recipe, outputs });
      const tokenizer = counter?.tokenizer ?? tokenizerFile.parse(from!.tokenizer);
      const base = from && !adapting ? {} : await baseWeights(pretrained, set, settings);
      const isFrozen = (name: string): boolean => adapting && FROZEN.test(name);
      const fresh = (random: Random): Weights => ({
        ...weightsWhere({ ...initialUnilm({ ...settings, layers: 0 }, 0, random), ...base }, (name) => !isFrozen(name)),
        ...(adapting && initialAdapters(base, recipe.rank!, random)),
      });
      const { split } = new WordPieces(tokenizer, language);
      return {
        settings,
        tokenizer,
        vocabulary: set.vocabulary,
        base: adapting ? await pretrained.base() : undefined,
        lesson: {
          ...lessonOn(set, guide, { settings, recipe, split }),
          frozen: weightsWhere(base, isFrozen),
          initial: async (random) => ({
            ...((await from?.weights('generator')) ?? fresh(random)),
            ...initialSupervisor(recipe.supervision, settings.width, random),
          }),
        },
      };
    },
  };
}
