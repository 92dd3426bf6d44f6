import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inputRecord } from '../../dist/runtime/kafka/records.js';
import { Sender } from '../../dist/runtime/kafka/sender.js';
import { needsStandIn, standInEnvironment } from '../cuda/stand-in.ts';
import { makePosts } from '../runtime/posts.js';
import { scratch, tinyPipeline } from '../support/tiny.js';
import { Deployment, skip, startBroker } from './cluster.js';

test('a worker that loses its GPU ends with nothing committed', { skip: skip || needsStandIn.skip }, async (t) => {
  const [broker, pipeline] = await Promise.all([startBroker(), tinyPipeline()]);
  t.after(() => broker.stop('SIGKILL'));
  const lost = join(scratch(), 'lost');
  const site = await Deployment.open(t, broker, pipeline, { env: { ...standInEnvironment(), STAND_IN_LOSE: lost } });
  const worker = await site.worker('--fuse', '--engine', 'cuda');
  writeFileSync(lost, '');

  const topic = site.names.of('posts');
  const sender = await Sender.open(site.options, [topic]);
  await sender.send(makePosts(5).map((post) => inputRecord(topic, post)));
  await sender.close();
  assert.match((await worker.done(1)).stderr, /headwater: the GPU failed/);
  assert.deepEqual([await site.records('results'), await site.records('dead-letters')], [[], []]);
  assert.equal(
    (await site.status()).reduce((sum, { lag }) => sum + lag, 0),
    5,
  );
});
