// Posts a second with the starters, on real posts, with the training corpora as templates: each stage on one thread,
// and `onnx` against `wasm` in generation.
import { openStages } from '../dist/stages/open.js';
import type { Draft, Stage } from '../dist/stages/stage.js';
import { alone, compared, CORPORA, hasShared, pairsOf, seconds } from './parts/shared.ts';

const CHUNK = 256;
/** `wasm` gets this many posts, since it is slow. */
const FEW = 256;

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

export default async function () {
  return hasShared() ? [...(await stages('en')), ...(await stages('zh'))] : [];
}
