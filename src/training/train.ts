/** From a corpus to a bundle: vocabulary, index, candidates, reranker, generator. It resumes where it was stopped. */
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { ReadOptions } from '../corpus/options.js';
import { labelsOf } from '../engines/names.js';
import { openTrainingEngine, serverBeside } from '../engines/open.js';
import { HeadwaterError } from '../errors.js';
import { log } from '../log.js';
import { type Bundle, BUNDLE_FORMAT, type BundleFacts, writeBundle } from '../models/bundle/bundle.js';
import { openModel } from '../models/bundle/ready.js';
import { inShortlistOrder } from '../models/copying/word-order.js';
import type { Preset } from '../models/generator.js';
import { type ArchitectureName, ARCHITECTURES } from '../models/generators.js';
import { rerankSettings } from '../models/rerank/model.js';
import { PairReader } from '../stages/pairs.js';
import { type Pipeline, readPipeline } from '../stages/pipeline.js';
import type { StageOptions } from '../stages/stage.js';
import type { Progress } from '../storage/progress.js';
import type { Language } from '../text/language.js';
import type { Rouge } from '../text/rouge.js';
import { VocabularyCounter } from '../text/tokens/vocabulary.js';
import { modelCard } from './card.js';
import { Examples } from './examples.js';
import { readBase } from './intersection.js';
import type { Job } from './job.js';
import { openCandidates } from './pair-lists.js';
import { recipeFor } from './recipe.js';
import { type Guides, trainGenerator } from './train-generator.js';
import { trainReranker } from './train-reranker.js';
import { inWorkspace, TEXTS, type Workspace } from './workspace.js';

export interface TrainOptions extends ReadOptions, Pick<StageOptions, 'pipeline' | 'engine' | 'device'> {
  /** The bundle's folder. Until it is written, work is kept beside it, in a folder ending in `.training`. */
  output: string;
  preset?: Preset;
  /** A model to continue from: a bundle, a BART summariser, or `default` or `starter` for the corpus's language. */
  from?: string;
  /** Changes to the preset, such as `generator.passes=5`. */
  set?: readonly string[];
  /** For BERT: a file of tokens to keep beside the corpus's own, as `headwater vocab` writes. */
  vocab?: string;
  /** A corpus to bundle as templates, where the training corpus may not be passed on. */
  bundleTemplates?: string;
  progress?: Progress;
  signal?: AbortSignal;
}

export interface Trained {
  /** On the validation pairs. */
  scores: Rouge;
  /** Records of the corpus that were malformed. */
  rejected: number;
}

/** The architecture that the `adapter` preset takes, where the pipeline's own has no pretrained model. */
const ADAPTED: Record<Language, ArchitectureName> = { zh: 'unilm', en: 'bart' };

async function openEarlier(source: string, language: Language): Promise<Bundle> {
  const shipped = source === 'default' || source === 'starter';
  const from = await openModel(shipped ? (await readPipeline(source)).languages[language]!.model : source);
  if (from.language === language) return from;
  throw new HeadwaterError('bad-option', `the corpus is in ${language}, and --from ${source} writes ${from.language}`);
}

function architectureFor(preset: Preset, language: Language, { generate }: Pipeline): ArchitectureName {
  const { architecture } = generate;
  return preset === 'adapter' && !ARCHITECTURES[architecture].presets.adapter ? ADAPTED[language] : architecture;
}

export function train(files: readonly string[], options: TrainOptions): Promise<Trained> {
  return inWorkspace(options.output, BUNDLE_FORMAT, (workspace) => trainIn(workspace, files, options));
}

async function trainIn(
  { output, folder, claim }: Workspace,
  files: readonly string[],
  options: TrainOptions,
): Promise<Trained> {
  const pipeline = await readPipeline(options.pipeline);
  const reader = new PairReader(files, options, pipeline.filter);
  const { language, batches } = await reader.open();
  const shipped =
    options.bundleTemplates && (await new PairReader([options.bundleTemplates], {}, pipeline.filter).index());
  if (!pipeline.languages[language] || (shipped && shipped.language !== language)) {
    throw new HeadwaterError(
      'bad-option',
      `the corpus is in ${language}; give a pipeline and templates for that language`,
    );
  }
  const from = options.from ? await openEarlier(options.from, language) : undefined;
  const preset = options.preset ?? (from?.base ? 'adapter' : 'starter');
  const architecture = from?.generator.architecture ?? architectureFor(preset, language, pipeline);
  const recipe = recipeFor(preset, language, options.set, architecture, from);
  const watcher = { progress: options.progress ?? (() => {}), signal: options.signal };
  const engine = await openTrainingEngine(options.engine, options);
  const listed = options.vocab ? await readBase(options.vocab) : undefined;
  const { limits } = recipe;
  const plan = await ARCHITECTURES[architecture].plan(recipe.generator, { language, limits, listed, from, ...watcher });
  const server = plan.large ? await serverBeside(engine) : engine;

  const earlier = from?.vocabulary;
  const counter = earlier ? { add() {}, vocabulary: () => earlier } : (plan.counter ?? new VocabularyCounter());
  const examples = await Examples.read(batches, language, recipe, counter, join(folder, TEXTS));
  const open: { close(): Promise<void> }[] = [examples];
  try {
    await claim({ corpus: examples.checksum, recipe, listed, from: from?.id });
    const { training, validation, vocabulary } = examples;
    const counts = { training: training.length, validation: validation.length, vocabulary: vocabulary.size };
    log.info({ ...labelsOf(engine), language, ...counts }, 'training');
    const job: Job = { seed: recipe.seed, recipe, examples, engine, server, folder, ...watcher };

    let reranker: Awaited<ReturnType<typeof trainReranker>> | undefined;
    let guides: Guides | undefined;
    if (plan.guided) {
      const candidates = await openCandidates(job);
      open.push(candidates);
      reranker = await trainReranker(job, candidates, from?.reranker && (await from.weights('reranker')));
      open.push(reranker.picks);
      guides = { candidates, picks: reranker.picks };
    }
    const generator = await trainGenerator(job, { architecture, plan, form: pipeline.form }, guides);

    const templates = shipped || examples.pairs;
    const facts: BundleFacts = {
      name: basename(output),
      language,
      limits,
      reranker: reranker && rerankSettings.parse(recipe.reranker),
      generator: generator.facts,
      base: generator.base,
    };
    const card = modelCard(facts, job, {
      files,
      description: plan.description,
      from: from?.id,
      scores: generator.scores,
      templateScore: reranker?.score,
      templates: templates.size,
    });
    const contents = { ...generator, reranker: reranker?.weights, generator: generator.weights };
    await writeBundle(output, facts, inShortlistOrder(contents, examples), async (folders) => {
      await templates.save(folders.templates);
      await writeFile(join(folders.bundle, 'README.md'), card);
    });
    return { scores: generator.scores, rejected: reader.rejected };
  } finally {
    await Promise.all(open.map((each) => each.close()));
  }
}
