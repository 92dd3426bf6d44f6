// Posts a second with the starters, on real posts, with the training corpora as templates: each stage on one thread,
// `onnx` against `wasm` in generation, and the whole embedded runtime on every core against one.
import { availableParallelism } from 'node:os';
import { openEmbedded } from '../dist/index.js';
import { openStages } from '../dist/stages/open.js';
import type { Draft, Stage } from '../dist/stages/stage.js';
import { compared, CORPORA, hasShared, pairsOf, seconds, spliced } from './parts/shared.ts';

const CHUNK = 256;
/** `wasm` gets this many posts, since it is slow. */
const FEW = 256;
const BULK = 20_000;

async function timed(stage: Stage, drafts: Draft[]): Promise<{ rate: number; passed: Draft[] }> {
  const passed: Draft[] = [];
  const taken = await seconds(async () => {
    for (let start = 0; start < drafts.length; start += CHUNK) {
      for (const outcome of await stage.process(drafts.slice(start, start + CHUNK))) {
        if (outcome.status === 'passed') passed.push(outcome.draft);
      }
    }
  });
  return { rate: drafts.length / taken, passed };
}

const alone = (name: string, ours: number) => ({ name, ours, peer: null, ratio: null });

async function stages(language: 'en' | 'zh') {
  const { pipeline, train, test } = CORPORA[language];
  let drafts: Draft[] = await pairsOf(test);
  const [rows, rates] = [[], [] as number[]];
  for (const stage of await openStages({ pipeline, templates: [train], engine: 'onnx' })) {
    const { rate, passed } = await timed(stage, drafts);
    rows.push(alone(`${stage.name}-${language}`, rate));
    rates.push(rate);
    if (stage.name === 'generate') {
      const [reference] = await openStages({ pipeline, engine: 'wasm' }, ['generate']);
      const [ours, peer] = [await timed(stage, drafts.slice(0, FEW)), await timed(reference, drafts.slice(0, FEW))];
      rows.push(compared(`generate-${language}-onnx-against-wasm`, ours.rate, peer.rate));
    }
    drafts = passed;
  }
  return [...rows, alone(`overall-${language}`, 1 / rates.reduce((sum, rate) => sum + 1 / rate, 0))];
}

/** What `run` does by default, start-up included, on posts spliced from the test set. */
async function embedded(language: 'en' | 'zh') {
  const posts = [...spliced(await pairsOf(CORPORA[language].test), language === 'en' ? BULK : BULK / 2)];
  const rate = async (workers: number) => {
    let count = 0;
    const taken = await seconds(async () => {
      const runtime = await openEmbedded({ workers });
      for await (const results of runtime.run([posts])) count += results.length;
      await runtime.close();
    });
    return count / taken;
  };
  return [
    compared(
      `run-${language}-${availableParallelism()}-cores-against-1`,
      await rate(availableParallelism()),
      await rate(1),
    ),
  ];
}

export default async function (cases: string[]) {
  if (!hasShared()) return [];
  const rows = [];
  for (const [name, run] of Object.entries({ stages, embedded })) {
    if (cases.length === 0 || cases.includes(name)) rows.push(...(await run('en')), ...(await run('zh')));
  }
  return rows;
}
