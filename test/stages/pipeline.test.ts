import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { openStages } from '../../dist/stages/open.js';
import { readPipeline } from '../../dist/stages/pipeline.js';
import { scratch, tinyPipeline } from '../support/tiny.ts';

test('the shipped pipelines are valid', async () => {
  const pipelines = await Promise.all(['default', 'lcsts', 'gigaword'].map(readPipeline));
  assert.deepEqual(
    pipelines.map(({ form, languages }) => `${form} ${Object.keys(languages)}`),
    ['readable zh,en', 'corpus zh', 'corpus en'],
  );
});

test('a faulty pipeline file is refused with the cause', async () => {
  const file = join(scratch(), 'mine.yaml');
  const languages = 'languages: { en: { model: m } }\n';
  const faults = {
    [`${languages}filter: { minscore: 3 }`]: /minscore/,
    [`${languages}stages: [vocabulary, filter]`]: /in the order/,
    [`${languages}stages: [vocabulary, rerank]`]: /rerank needs retrieve/,
    'languages: { fr: { model: m } }': /fr/,
    'languages: [': /line 1/,
  };
  for (const [text, message] of Object.entries(faults)) {
    writeFileSync(file, text);
    await assert.rejects(readPipeline(file), { code: 'bad-pipeline', message });
  }
  await assert.rejects(readPipeline('lcst'), /give default, lcsts, gigaword/);
});

test('a pipeline whose model is not trained yet gives the command that trains it', async () => {
  const folder = scratch();
  const pipeline = join(folder, 'mine.yaml');
  writeFileSync(pipeline, 'languages: { zh: { model: bert } }\ngenerate: { architecture: unilm }');
  const command = `headwater train CORPUS --pipeline ${pipeline} --output ${join(folder, 'bert')}`;
  await assert.rejects(openStages({ pipeline }), {
    code: 'bad-bundle',
    message: `the mine pipeline's model does not exist yet; train it with \`${command}\` (see docs/bert.md), or give --model`,
  });
});

test('a wrong or damaged bundle is refused with the cause', async () => {
  const pipeline = await tinyPipeline();
  const [en, zh] = ['en', 'zh'].map((name) => join(dirname(pipeline), name));
  await assert.rejects(openStages({ pipeline, models: [en, en] }), /--model was given twice for en/);
  await assert.rejects(openStages({ pipeline: 'gigaword', models: [zh] }), /--model is for zh/);
  await assert.rejects(openStages({ pipeline, models: [join(en, 'templates')] }), /it holds a headwater-index/);
  await assert.rejects(openStages({ pipeline, models: [scratch()] }), /no manifest.json/);
  appendFileSync(join(en, 'generator.safetensors'), ' ');
  await assert.rejects(openStages({ pipeline }), {
    code: 'bad-bundle',
    message: /generator.safetensors is truncated or altered/,
  });
});
