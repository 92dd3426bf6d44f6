// The fault scenarios on one broker. Each takes one job through all five stages, and ends with every id once and no lag.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Random } from '../../dist/models/ops/random.js';
import { STAGE_NAMES } from '../../dist/stages/stage.js';
import { FAULTY, makePosts, sample } from '../runtime/posts.js';
import { tinyPipeline } from '../support/tiny.js';
import { Deployment, eventually, skip, startBroker } from './cluster.js';
import { Job } from './job.js';

const SESSION_SECONDS = 4;

const batchesOf = async (worker, stage) =>
  sample((await worker.get('/metrics')).text, 'headwater_batch_size_records_count', { stage });
const busy = (worker, stage, since = 0) =>
  eventually(`${stage} to be at work`, async () => (await batchesOf(worker, stage)) > since);

/** The `short` form leaves out the scenarios that mostly wait. */
export function faultScenarios({ records, kills, seed, short = false }) {
  const long = { skip: short && 'npm run test:faults has it' };
  describe(`faults, with ${records} records and seed ${seed}`, { skip, timeout: 1_200_000 + 60 * records }, () => {
    const random = new Random(seed);
    const pause = (most) => setTimeout(random.below(most));
    let broker, pipeline;
    before(async () => ([broker, pipeline] = await Promise.all([startBroker(), tinyPipeline()])));
    after(() => broker?.stop('SIGKILL'));

    const open = (t, seconds = SESSION_SECONDS) =>
      Deployment.open(t, broker, pipeline, {
        env: { NODE_OPTIONS: FAULTY },
        flags: ['--session-timeout', `${seconds}`],
      });

    test(`SIGKILL of every stage mid-batch, ${kills} times in all`, async (t) => {
      const site = await open(t);
      const workers = await Promise.all(STAGE_NAMES.map((stage) => site.worker(stage)));
      const posts = makePosts(records);
      // Some posts slow each stage down, so that even a quick one is caught with work in hand.
      for (let at = 0; at < records; at += 100) posts[at].id += ` ${STAGE_NAMES.map((name) => `${name}:sleep=40`)}`;
      const job = new Job(site, posts);
      for (let kill = 0; kill < kills; kill++) {
        const at = kill % 5;
        const stage = STAGE_NAMES[at];
        const since = await batchesOf(workers[at], stage);
        job.feed(1 / kills);
        await busy(workers[at], stage, since);
        await pause(60);
        workers[at].signal('SIGKILL');
        workers[at] = site.startWorker(stage);
      }
      await job.finish();
    });

    test('workers joining and leaving', long, async (t) => {
      const site = await open(t, 15);
      let worker = await site.worker();
      const job = new Job(site, makePosts(records));
      for (let round = 0; round < 2; round++) {
        const newcomer = site.startWorker();
        await newcomer.logged('worker starting');
        job.feed(0.2);
        await newcomer.logged('worker ready');
        job.feed(0.2);
        await pause(1500);
        assert.equal(await worker.stop(), 0);
        worker = newcomer;
      }
      const joining = site.startWorker('generate');
      await joining.logged('worker starting');
      await pause(1500);
      assert.equal(await joining.stop(), 0, 'a worker stops during its join too');
      await job.finish();
    });

    test('a frozen worker waking after it was replaced', async (t) => {
      const site = await open(t);
      const [, frozen] = await Promise.all([site.worker(...STAGE_NAMES.slice(0, 4)), site.worker('generate')]);
      const posts = makePosts(records);
      for (let at = 0; at < 400; at += 20) posts[at].id += ' generate:sleep=100';
      const job = new Job(site, posts);
      job.feed(0.4);
      await busy(frozen, 'generate');
      frozen.signal('SIGSTOP');
      await site.worker('generate');
      await site.drained();
      frozen.signal('SIGCONT');
      await eventually('it to rejoin', async () => (await site.status()).at(-1).members === 2);
      await job.finish();
      assert.equal(await frozen.stop(), 0);
    });

    test('a broker restart', long, async (t) => {
      const site = await open(t);
      const [worker, leaver] = await Promise.all([site.worker(), site.worker('generate')]);
      const job = new Job(site, makePosts(records));
      job.feed(0.4);
      await busy(worker, 'retrieve');
      await broker.stop('SIGKILL');
      job.feed(0.3);
      assert.equal(await leaver.stop(), 0, 'a worker stops during an outage too');
      assert.equal((await leaver.logged('worker stopped')).drained, true);
      assert.equal((await worker.get('/healthz')).status, 200);
      await broker.start();
      await job.finish();
    });

    test('a model step longer than the session timeout', long, async (t) => {
      const site = await open(t);
      await site.worker(...STAGE_NAMES.slice(0, 4));
      const slow = await site.worker('generate', '--stall-timeout', '2');
      const posts = makePosts(records);
      posts[0].id += ` generate:sleep=${SESSION_SECONDS * 2000}`;
      const job = new Job(site, posts);
      job.feed(0.5);
      await eventually('liveness to notice', async () => (await slow.get('/healthz')).status === 503);
      await job.finish();
      await eventually('liveness to recover', async () => (await slow.get('/healthz')).status === 200);
      assert.equal(slow.stderr.match(/"rebalanced"/g).length, 2, 'one join for each lane, and nothing since');
    });

    test('poison records', async (t) => {
      const site = await open(t, 15);
      await site.worker();
      const posts = makePosts(records);
      const poisons = [...STAGE_NAMES.map((stage) => `${stage}:throw`), 'filter:crash'].map((fault) => {
        const post = posts[10 * random.below(records / 10)];
        post.id += ` ${fault}`;
        return post;
      });
      await new Job(site, posts).finish([...new Set(poisons.map(({ id }) => id))]);
    });

    test('a killed submit', long, async (t) => {
      const site = await open(t, 15);
      const worker = await site.worker();
      const job = new Job(site, makePosts(records));
      job.feed(0.3);
      await busy(worker, 'filter');
      for (let round = 0; round < 2; round++) {
        job.feed(0.3);
        await pause(150);
        job.submit.signal('SIGKILL');
        job.start();
        assert.ok((await job.submit.logged('job resumed')).sent > 0);
      }
      await job.finish();
    });
  });
}
