// The fault scenario on three brokers: one job and a live stream, through a list of faults, with no one intervening.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Random } from '../../dist/models/ops/random.js';
import { Reader } from '../../dist/runtime/kafka/reader.js';
import { inputRecord } from '../../dist/runtime/kafka/records.js';
import { Sender } from '../../dist/runtime/kafka/sender.js';
import { makePosts } from '../runtime/posts.js';
import { tinyPipeline } from '../support/tiny.js';
import { Deployment, eventually, skip, threeBrokers } from './cluster.js';
import { Job } from './job.js';

/** Seconds from the cluster's recovery within which work must resume. */
const RESUME = 60;
const CHEAP = 'retrieve: { candidates: 2 }\ngenerate: { beam: 1 }';

/** Sends a live post every half second, and follows the results of both lanes. */
class Traffic {
  /** How many results each live post has had. */
  live = new Map();
  bulk = 0;
  #sending = [];
  #running = true;

  async start(site) {
    const topic = site.names.of('posts');
    const [{ text }] = makePosts(1);
    const sender = await Sender.open(site.options, [topic]);
    const timer = setInterval(() => {
      const id = `live${this.live.size}`;
      this.live.set(id, 0);
      this.#sending.push(sender.send([inputRecord(topic, { id, text })]).catch((error) => error));
    }, 500);
    const follow = async (lane, count) => {
      const { reader } = await Reader.fromStart(site.options, site.names.of('results', lane));
      while (this.#running) (await reader.poll()).forEach(count);
      await reader.close();
    };
    const following = [
      follow('live', ({ key }) => this.live.set(`${key}`, this.live.get(`${key}`) + 1)),
      follow('bulk', () => this.bulk++),
    ];
    this.pause = () => (clearInterval(timer), Promise.all(this.#sending));
    this.stop = async () => {
      clearInterval(timer);
      this.#running = false;
      await Promise.all([...following, sender.close()]);
    };
  }

  /** Resolves once the job has moved on, and the live posts so far and the next six all have their results. */
  async resumed() {
    const { bulk } = this;
    const count = this.live.size + 6;
    const answered = () => this.live.size >= count && [...this.live.values()].slice(0, count).every(Boolean);
    await eventually('work to resume', () => this.bulk > bulk && answered());
  }
}

/** Each strikes, and resolves once the cluster is back. */
const FAULTS = {
  async kill({ brokers }, place) {
    await brokers[place].stop('SIGKILL');
    await setTimeout(3000);
    await brokers[place].start();
  },
  async restart({ brokers }, place) {
    await brokers[place].stop();
    await brokers[place].start();
  },
  async 'two down'({ brokers }, spared) {
    const down = brokers.filter((_, place) => place !== spared);
    await Promise.all(down.map((broker) => broker.stop('SIGKILL')));
    await setTimeout(20_000);
    await Promise.all(down.map((broker) => broker.start()));
  },
  async 'kill worker'({ workers, site }, place) {
    workers[place].signal('SIGKILL');
    workers[place] = site.startWorker();
  },
};

/** A SIGKILL and a clean restart of each broker, two brokers down, and a SIGKILL of each worker. */
export function everyFault(seed) {
  const random = new Random(seed);
  const faults = [0, 1, 2].flatMap((place) => [`kill:${place}`, `restart:${place}`]);
  faults.push(`two down:${random.below(3)}`, 'kill worker:0', 'kill worker:1');
  return Array.from({ length: faults.length }, () => faults.splice(random.below(faults.length), 1)[0]);
}

/** `faults` are names from FAULTS, each with the place of its broker or worker. */
export function clusterScenario({ records, faults, seed }) {
  test(
    `three brokers, with ${records} records and seed ${seed}`,
    { skip, timeout: 1_800_000 + 30 * records },
    async (t) => {
      const random = new Random(seed);
      const cluster = await threeBrokers();
      const { brokers } = cluster;
      // With the usual deadline, the job would rest most of the time for the live posts' sake on a crowded machine.
      const site = new Deployment(cluster, await tinyPipeline(CHEAP), { flags: ['--deadline', '1000'] });
      const traffic = new Traffic();
      t.after(async () => {
        await Promise.all([site.close(), traffic.stop?.()]);
        await cluster.stop();
      });

      await Promise.all([brokers[0].start(), brokers[1].start()]);
      const early = site.startWorker('filter');
      await eventually('it to act', () => /only 2 brokers are up|worker ready/.test(early.stderr));
      assert.match(early.stderr, /only 2 brokers are up/, 'no topic is made while a broker is still coming up');
      await early.stop();
      await brokers[2].start();
      const { stdout } = await site.start('topics', '--partitions', '3').done();
      assert.equal(stdout.match(/ created +3 +headwater$/gm).length, site.names.topics.length);
      assert.doesNotMatch(stdout, /is short/);
      const thin = { topic: 'thin.posts', numPartitions: 1, replicationFactor: 2 };
      await site.admin((admin) => admin.createTopics({ topics: [thin], waitForLeaders: false }));
      const report = await site.start('topics', '--prefix', 'thin', '--partitions', '1').done();
      assert.deepEqual(report.stdout.match(/.* is short.*/g), ['thin.posts is short: it has 2 of 3 replicas.']);

      const workers = await Promise.all([site.worker(), site.worker()]);
      const status = await site.start('status', '--prefix', 'thin', '--seconds', '1').done();
      assert.match(status.stdout, /thin\.posts is short/);
      await traffic.start(site);
      const job = new Job(site, makePosts(records));
      const share = 1 / (faults.length + 1);
      const late = [];
      try {
        for (const fault of faults) {
          const [name, place] = fault.split(':');
          // Half of a fault's share of the job comes in a trickle around it, and the rest once the cluster is back.
          let slices = 40;
          const pacing = setInterval(() => slices-- > 0 && job.feed(share / 80), 250);
          const { bulk } = traffic;
          await eventually('the job to be under way', () => traffic.bulk > bulk).finally(() =>
            setTimeout(random.below(1000)),
          );
          await FAULTS[name]({ brokers, workers, site }, Number(place)).finally(() => clearInterval(pacing));
          const start = performance.now();
          job.feed(share / 2 + (Math.max(0, slices) * share) / 80);
          await traffic.resumed();
          const seconds = Math.round((performance.now() - start) / 1000);
          t.diagnostic(`${fault}: work resumed in ${seconds} s`);
          if (seconds > RESUME) late.push(fault);
          await cluster.inSync();
        }
        assert.deepEqual((await traffic.pause()).filter(Boolean), [], 'every live post was taken');
        await job.finish();
      } catch (error) {
        for (const { stderr } of [...workers, job.submit]) console.error(stderr.slice(-6000));
        for (const { logFile } of brokers)
          console.error(
            readFileSync(logFile, 'utf8')
              .match(/.* ERROR .*\n.*/g)
              ?.slice(-5),
          );
        // A post with no result while no stage has any live lag is lost, and not merely late.
        const unanswered = [...traffic.live].flatMap(([id, results]) => (results === 0 ? [id] : []));
        t.diagnostic(
          `no result for ${unanswered.length} of ${traffic.live.size} live posts: ${unanswered.slice(0, 20)}`,
        );
        t.diagnostic(JSON.stringify(await site.status().catch(String)));
        throw error;
      }

      const ids = (await site.records('results')).map(({ key }) => `${key}`);
      assert.deepEqual(ids.toSorted(), [...traffic.live.keys()].toSorted());
      assert.ok(workers.every(({ running }) => running));
      const logs = site.commands.map(({ stderr }) => stderr).join('');
      t.diagnostic(`${ids.length} live posts; ${logs.match(/did not return from/g)?.length ?? 0} overdue calls logged`);
      assert.deepEqual(late, [], `every id has one result, but work took over ${RESUME} seconds to resume`);
    },
  );
}
