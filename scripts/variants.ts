// Trains the variants of the pipeline's generator on equal terms, and prints the papers' tables and ours as Markdown.
// Usage: npx tsx scripts/variants.ts TRAIN TEST FOLDER [--pipeline P] [--every N] [--set SETTING=VALUE]…
// `--every N` keeps every Nth training pair. Repeating the command resumes it.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { bootstrap } from '../dist/evaluation/bootstrap.js';
import { evaluate, type Evaluation } from '../dist/index.js';
import { PairReader } from '../dist/stages/pairs.js';
import { readPipeline } from '../dist/stages/pipeline.js';
import { formatRouge } from '../dist/text/rouge.js';

/** The first row of each table is the one that the others are compared with. */
type Tables = Record<string, Record<string, string[]>>;
const BISET: Tables = {
  'Interaction (table 2)': {
    'Bi-selective layer': [],
    Concatenation: ['generator.interaction=concatenation'],
    'Concatenation and self-attention': ['generator.interaction=self-attention'],
    'DCN attention': ['generator.interaction=dcn'],
  },
  'Ablation (table 5)': {
    'Both gates': [],
    'No T2A gate': ['generator.t2a=false'],
    'No A2T gate': ['generator.a2t=false'],
    'No copy head': ['generator.copy=false'],
  },
  'Making more of templates': {
    'Gates alone': [],
    Cues: ['generator.cues=true'],
    'Copying from the template': ['generator.copyTemplate=true'],
  },
  Similarity: {
    Euclidean: [],
    'Dot product': ['reranker.similarity=dot'],
    Bilinear: ['reranker.similarity=bilinear'],
  },
};
const UNILM: Tables = {
  Supervision: {
    None: [],
    Capsules: ['generator.supervision=capsule'],
    LSTM: ['generator.supervision=lstm'],
    GRU: ['generator.supervision=gru'],
  },
  'Other changes': {
    None: [],
    'The reranked template in the input': ['generator.template=true'],
    'Capsules whose weights are trained': ['generator.supervision=capsule', 'generator.trainSupervisor=true'],
    'No copy head': ['generator.copy=false'],
  },
};
/** Each generator's tables, and the setting that their first rows have. */
const STUDIES = { biset: [BISET, 'generator.cues=false'], unilm: [UNILM, 'generator.supervision=none'] } as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pipeline: { type: 'string', default: 'gigaword' },
    every: { type: 'string', default: '1' },
    set: { type: 'string', multiple: true, default: [] },
  },
});
const [train, test, folder] = positionals;
if (!folder) throw new Error('usage: variants.ts TRAIN TEST FOLDER [--pipeline P] [--every N] [--set SETTING=VALUE]…');

const corpus = join(folder, 'corpus.jsonl');
await mkdir(folder, { recursive: true });
await writeFile(corpus, '');
const { name: _, stages: __, ...pipeline } = await readPipeline(values.pipeline);
const [tables, plain] = STUDIES[pipeline.generate.architecture];
// With every stage, since some variants take a template.
const whole = join(folder, 'pipeline.yaml');
await writeFile(whole, JSON.stringify(pipeline));
const { batches } = await new PairReader([train], {}, pipeline.filter).open();
let seen = 0;
for await (const batch of batches) {
  const kept = batch.filter(() => seen++ % Number(values.every) === 0);
  await appendFile(
    corpus,
    kept.map(({ id, text, headline }) => `${JSON.stringify({ id, text, summary: headline })}\n`).join(''),
  );
}

let lengthPenalty: number | undefined;

/** Gives a bundle the first one's length penalty. Chosen on few pairs, penalties differ by more than the models do. */
async function levelled(bundle: string): Promise<void> {
  const manifest = JSON.parse(await readFile(join(bundle, 'manifest.json'), 'utf8'));
  manifest.generator.lengthPenalty = lengthPenalty ??= manifest.generator.lengthPenalty;
  await writeFile(join(bundle, 'manifest.json'), JSON.stringify(manifest));
}

async function evaluated(changes: string[]): Promise<Evaluation> {
  const bundle = join(folder, changes.join('+') || pipeline.generate.architecture);
  if (!existsSync(bundle)) {
    const settings = [plain, ...values.set, ...changes].flatMap((setting) => ['--set', setting]);
    const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
    const args = ['train', corpus, '--pipeline', values.pipeline, '--output', bundle, '--threads', '1', ...settings];
    execFileSync(process.execPath, [main, ...args], { stdio: ['ignore', 2, 2] });
  }
  if (tables === UNILM) await levelled(bundle);
  return evaluate([test], { pipeline: whole, models: [bundle] });
}

const base = await evaluated([]);
for (const [title, rows] of Object.entries(tables)) {
  console.log(
    `\n| ${title} | ROUGE-1 / 2 / L | ROUGE-1 against the first row (95%) | Template's ROUGE-1 |\n|---|---|---|---|`,
  );
  for (const [name, changes] of Object.entries(rows)) {
    const own = changes.length > 0 ? await evaluated(changes) : base;
    const { mean, low, high } = bootstrap(
      own.judged.map(({ scores }, i) => scores.headline.rouge1 - base.judged[i].scores.headline.rouge1),
    );
    const gap = own === base ? '' : `${mean.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
    console.log(`| ${name} | ${formatRouge(own)} | ${gap} | ${own.baselines.reranked?.rouge1.toFixed(2) ?? ''} |`);
  }
}
