// The Kafka runtime on one machine, with a real broker sharing the cores. Linux only, since it reads /proc.
// BENCH_PIPELINE names another pipeline, and BENCH_SCALE multiplies every size.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openKafka } from '../dist/runtime/kafka/headliner.js';
import { readPipeline } from '../dist/stages/pipeline.js';
import { Deployment, eventually, skip, startBroker } from '../test/kafka/cluster.ts';
import { usageOf } from './parts/processes.ts';
import { compared, CORPORA, hasShared, pairsOf, seconds, spared, spliced } from './parts/shared.ts';

const PIPELINE = process.env.BENCH_PIPELINE ?? 'gigaword';
const scaled = (size: number) => Math.ceil(size * Number(process.env.BENCH_SCALE ?? 1));

async function postsIn(site: Deployment, count: number): Promise<string> {
  const posts = Array.from(spliced(await pairsOf(CORPORA.en.test), count), ({ id, text }) => ({ id, text }));
  return site.file(posts, `${count}.jsonl`);
}

async function rateOf(site: Deployment, count: number, command: string, ...flags: string[]): Promise<number> {
  const args = [await postsIn(site, count), '--output', join(site.folder, 'results.jsonl'), ...flags];
  return count / (await seconds(() => site.start(command, ...args).done()));
}

/** One worker for every stage, and one more for `generate` on each further core. */
async function staff(site: Deployment): Promise<void> {
  await Promise.all([
    site.worker(),
    ...Array.from({ length: availableParallelism() - 1 }, () => site.worker('generate')),
  ]);
  await rateOf(site, scaled(4000), 'submit');
}

const lagOf = async (site: Deployment) => (await site.status()).reduce((sum, { lag }) => sum + lag, 0);

const CASES = {
  /** Posts a second: `submit` to standing workers, against `run` on the same cores. */
  async bulk(site: Deployment) {
    const embedded = await rateOf(site, scaled(40_000), 'run', '--pipeline', PIPELINE);
    await Promise.all(Array.from({ length: availableParallelism() }, () => site.worker('--fuse')));
    await rateOf(site, scaled(4000), 'submit');
    const fused = compared('bulk-fused-against-embedded', await rateOf(site, scaled(40_000), 'submit'), embedded);
    await Promise.all(site.commands.filter(({ running }) => running).map((worker) => worker.stop()));
    await staff(site);
    return [fused, compared('bulk-staged-against-embedded', await rateOf(site, scaled(40_000), 'submit'), embedded)];
  },

  /** Posts a second through a pipeline that ends at `retrieve`, over 300,000 templates: two workers against one. */
  async retrieve(site: Deployment) {
    const pairs = Array.from(spliced(await pairsOf(CORPORA.en.train), scaled(300_000)), ({ headline, ...pair }) => ({
      ...pair,
      summary: headline,
    }));
    const templates = join(site.folder, 'index');
    await site.start('index', await site.file(pairs, 'pairs.jsonl'), '--output', templates).done();
    const { model } = (await readPipeline(PIPELINE)).languages.en!;
    const pipeline = { form: 'corpus', stages: ['vocabulary', 'retrieve'], languages: { en: { model, templates } } };
    site.options.pipeline = await site.file(JSON.stringify(pipeline), 'pipeline.yaml');
    await site.worker();
    await rateOf(site, scaled(4000), 'submit');
    const one = await rateOf(site, scaled(30_000), 'submit');
    await site.worker('retrieve');
    await rateOf(site, scaled(4000), 'submit');
    return [compared('retrieve-2-workers-against-1', await rateOf(site, scaled(30_000), 'submit'), one)];
  },

  /** Milliseconds from `write` to its result: with over 100,000 bulk records waiting, against idle. */
  async latency(site: Deployment) {
    await staff(site);
    const headliner = await openKafka(site.options);
    const posts = await pairsOf(CORPORA.en.test);
    async function latencies(count: number): Promise<number[]> {
      const times = [];
      for (const { id, text } of posts.splice(0, count)) {
        times.push(1000 * (await seconds(() => headliner.write([{ id, text }]))));
        await setTimeout(Math.random() * 40);
      }
      return times.toSorted((a, b) => a - b);
    }
    await latencies(scaled(200));
    const idle = await latencies(scaled(300));
    site.start('submit', await postsIn(site, scaled(200_000)));
    await eventually('the backlog', async () => (await lagOf(site)) > scaled(190_000));
    const loaded = await latencies(scaled(300));
    if ((await lagOf(site)) < scaled(100_000)) throw new Error('the backlog was gone before the measurement ended');
    await headliner.close();
    const at = (times: number[], share: number) => times[Math.ceil(times.length * share) - 1];
    return [50, 99].map((rank) =>
      spared(`live-p${rank}-ms-loaded-against-idle`, at(loaded, rank / 100), at(idle, rank / 100)),
    );
  },

  /** Per cent of a core that a worker's processes use with nothing to do, against a limit of 2. */
  async idle(site: Deployment) {
    const workers = { 'five-stages': await site.worker(), generate: await site.worker('generate') };
    await rateOf(site, scaled(1000), 'submit');
    await setTimeout(scaled(30_000));
    const cpu = () => Object.values(workers).map(({ child }) => usageOf(child.pid).cpu);
    const before = cpu();
    const taken = await seconds(() => setTimeout(scaled(30_000)));
    return Object.keys(workers).map((name, at) =>
      spared(`idle-cpu-percent-${name}`, (100 * (cpu()[at] - before[at])) / taken, 2),
    );
  },

  /** A `generate` worker's peak megabytes over its first 8,000 posts: with 100,000 waiting, against 10,000. */
  async memory(site: Deployment) {
    await site.worker('filter', 'vocabulary', 'retrieve', 'rerank');
    const peaks = [];
    for (const count of [scaled(10_000), scaled(100_000)]) {
      site.start('submit', await postsIn(site, count));
      const waiting = async () => (await site.status()).at(-1)!.lag;
      await eventually('the backlog', async () => (await waiting()) >= count * 0.99, 900);
      const start = await waiting();
      const worker = await site.worker('generate');
      let peak = 0;
      do peak = Math.max(peak, usageOf(worker.child.pid).memory);
      while (await setTimeout(500).then(async () => start - (await waiting()) < scaled(8000)));
      await worker.stop();
      peaks.push(peak);
    }
    return [spared('memory-mb-backlog-10-times-against-1', peaks[1], peaks[0])];
  },
};

export default async function (cases: string[] = []) {
  if (skip) console.error(`Skipped: ${skip}.`);
  if (skip || !hasShared()) return [];
  const broker = await startBroker();
  const rows = [];
  try {
    for (const [name, measure] of Object.entries(CASES)) {
      if (cases.length > 0 && !cases.includes(name)) continue;
      const site = new Deployment(broker, PIPELINE);
      rows.push(...(await measure(site).finally(() => site.close())));
    }
  } finally {
    await broker.stop('SIGKILL');
  }
  return rows;
}
