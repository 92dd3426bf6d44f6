import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { openKafka } from '../../dist/runtime/kafka/headliner.js';
import { STAGE_NAMES } from '../../dist/stages/stage.js';
import { freePort } from '../../scripts/broker.js';
import { makePosts } from '../runtime/posts.js';
import { scratch, tinyPipeline } from '../support/tiny.js';
import { Deployment, eventually, skip, startBroker } from './cluster.js';
import { output, skipWithout } from './tools.js';

const deployed = (name) => fileURLToPath(new URL(`../../deploy/${name}`, import.meta.url));

test(
  'a real Prometheus scrapes the workers, and answers every query',
  { skip: skip || skipWithout('prometheus', 'promtool') },
  async (t) => {
    const [broker, pipeline] = await Promise.all([startBroker(), tinyPipeline()]);
    const site = new Deployment(broker, pipeline);
    t.after(() => site.close().then(() => broker.stop('SIGKILL')));
    // No topics exist yet: the workers race to create them.
    const workers = await Promise.all([site.worker(...STAGE_NAMES.slice(0, 4)), site.worker('generate')]);
    const targets = await Promise.all(
      workers.map(async (worker) => `127.0.0.1:${(await worker.logged('worker ready')).port}`),
    );
    for (const worker of workers) assert.equal((await worker.get('/readyz')).status, 200);

    const settings = {
      global: { scrape_interval: '3s', evaluation_interval: '1s' },
      rule_files: [deployed('prometheus/alerts.yml')],
      scrape_configs: [{ job_name: 'headwater', static_configs: [{ targets }] }],
    };
    const address = `127.0.0.1:${await freePort()}`;
    const file = await site.file(JSON.stringify(settings), 'prometheus.yml');
    const flags = [`--config.file=${file}`, `--web.listen-address=${address}`, `--storage.tsdb.path=${scratch()}`];
    const prometheus = spawn('prometheus', flags, { stdio: 'ignore' });
    t.after(() => prometheus.kill('SIGKILL'));
    const ask = (path) =>
      fetch(`http://${address}/api/v1/${path}`)
        .then((response) => response.json())
        .then(
          ({ data }) => data,
          () => undefined,
        );
    const values = async (query) =>
      ((await ask(`query?${new URLSearchParams({ query })}`))?.result ?? []).map(({ value }) => Number(value[1]));

    await eventually('a scrape of both', async () => (await values('sum(up)'))[0] === 2);
    const headliner = await openKafka(site.options);
    await headliner.write(makePosts(20)).finally(() => headliner.close());
    const counted = (labels) => values(`sum(headwater_records_total{${labels}})`).then(String);
    await eventually('18 headlines', async () => (await counted('stage="generate", outcome="passed"')) === '18');
    await eventually('2 filtered', async () => (await counted('outcome="filtered"')) === '2');
    await eventually('20 latencies', async () => (await values('sum(headwater_latency_seconds_count)'))[0] === 20);

    const { panels } = JSON.parse(await readFile(deployed('grafana/dashboard.json'), 'utf8'));
    for (const { expr } of panels.flatMap((panel) => panel.targets)) {
      const query = expr.replaceAll('$__rate_interval', '10m');
      await eventually(`numbers from ${query}`, async () => {
        const numbers = await values(query);
        return numbers.length > 0 && numbers.every(Number.isFinite);
      });
    }

    const [{ rules }] = (await ask('rules')).groups;
    assert.deepEqual(
      rules.filter(({ health, state }) => health !== 'ok' || state === 'firing'),
      [],
    );
    for (const metric of new Set(rules.flatMap(({ query }) => query.match(/headwater_\w+/g) ?? []))) {
      await eventually(`the alerts' metric ${metric}`, async () => (await values(metric)).length > 0);
    }
    for (const worker of workers) await output('promtool', ['check', 'metrics'], (await worker.get('/metrics')).text);
  },
);
