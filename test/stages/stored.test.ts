// What an earlier Headwater stored must open, and mean the same. The fixtures are never made again.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { openEmbedded } from '../../dist/index.js';
import { loadCheckpoint } from '../../dist/training/checkpoint.js';
import { inProject } from '../support/cli.ts';

const stored = (path) => inProject(`test/fixtures/stored/${path}`);

for (const [version, pipeline] of Object.entries({ v1: 'gigaword', v2: 'lcsts-bert' })) {
  test(`a ${version} bundle and its index give the results that they gave then`, async () => {
    const { posts, results } = JSON.parse(readFileSync(stored(`${version}/expected.json`), 'utf8'));
    const headwater = await openEmbedded({ pipeline, models: [stored(`${version}/bundle`)], engine: 'wasm' });
    assert.deepEqual(await headwater.write(posts).finally(() => headwater.close()), results);
  });
}

test('a version 1 checkpoint opens whole', async () => {
  const { step, scores, weights, first, second, best } = await loadCheckpoint(stored('v1/reranker.checkpoint'));
  assert.deepEqual([step, scores.length], [2, 2]);
  for (const group of [weights, first, second, best]) assert.deepEqual(group['convolution.weight'].shape, [8, 12]);
});
