// What a worker must not do to a cluster that it shares. Most of these wait on a timer, so they run side by side.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { boundsOf } from '../../dist/runtime/kafka/admin.js';
import { openKafka } from '../../dist/runtime/kafka/headliner.js';
import { headerOf, readResult } from '../../dist/runtime/kafka/records.js';
import { CLASS_PATH, fetchKafka } from '../../scripts/broker.js';
import { makePosts, sample } from '../runtime/posts.js';
import { scratch, tinyPipeline } from '../support/tiny.js';
import { Command, Deployment, eventually, skip, startBroker } from './cluster.js';
import { output, skipWithout } from './tools.js';

const json = (key, post) => ({ key, value: Buffer.from(JSON.stringify({ text: 'Rain', ...post })) });
const posts = (count, name = 'p') => Array.from({ length: count }, (_, at) => json(`${name}${at}`));
const tombstone = (key) => ({ key, value: null });
const UNKNOWN_SCHEMA = Buffer.from('c3010102030405060708ff', 'hex');

const resultsOn = (site, count) =>
  eventually(`${count} results`, async () => {
    const records = await site.records('results');
    return records.length >= count && records;
  });
const startsOf = async (site, topic) => (await site.admin((admin) => boundsOf(admin, topic))).map(({ low }) => low);

async function create(site, topic, numPartitions, settings = {}) {
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value: String(value) }));
  await site.admin(async (admin) => {
    await admin.createTopics({ topics: [{ topic, numPartitions, configEntries }], waitForLeaders: false });
    await eventually('the topic', async () => (await admin.listTopics()).includes(topic));
  });
}

/** The keys that compaction would leave on the live results. */
async function survivors(site) {
  const latest = new Map(
    (await site.records('results')).map((record) => [`${record.partition} ${record.key}`, record]),
  );
  return [...latest.values()].flatMap(({ key, value }) => (value ? [String(key)] : [])).toSorted();
}

const commitFor = (site, groupId, topic, offset) =>
  site.admin((admin) => admin.setOffsets({ groupId, topic, partitions: [{ partition: 0, offset: String(offset) }] }));

describe('safe by default', { skip: skip || skipWithout('javac'), concurrency: 5 }, () => {
  let broker, filter, two;
  before(async () => {
    const classes = scratch();
    await fetchKafka();
    await output('javac', [
      '-proc:none',
      '-cp',
      CLASS_PATH,
      '-d',
      classes,
      fileURLToPath(new URL('PickyPolicy.java', import.meta.url)),
    ]);
    broker = await startBroker({ classes, settings: { 'create.topic.policy.class.name': 'PickyPolicy' } });
    filter = await tinyPipeline('stages: [filter]');
    two = await tinyPipeline('stages: [filter, vocabulary]');
  });
  after(() => broker?.stop('SIGKILL'));

  function deployment(t, pipeline, options) {
    const site = new Deployment(broker, pipeline, options);
    t.after(() => site.close());
    return site;
  }

  test("another's topic is not purged or changed, and Headwater's own is not purged past another group", async (t) => {
    const site = deployment(t, two);
    const foreign = site.names.of('posts');
    const own = site.names.of('vocabulary');
    await create(site, foreign, 1, { 'segment.ms': 123_456 });
    const settings = () => site.admin((admin) => admin.describeConfigs({ resources: [{ type: 2, name: foreign }] }));
    await site.send(posts(100));
    const earlier = await settings();
    await site.start('topics', '--partitions', '1').done();
    await commitFor(site, 'auditors', own, 40);

    await site.worker();
    await site.drained();
    await eventually('a purge', async () => (await startsOf(site, own))[0] >= 40);
    assert.deepEqual([await startsOf(site, foreign), await startsOf(site, own)], [[0], [40]]);
    await commitFor(site, 'auditors', own, 90);
    await eventually('the purge to follow', async () => (await startsOf(site, own))[0] === 90);

    const { stdout } = await site.start('topics', '--partitions', '2').done();
    assert.match(stdout, /\.posts +1 +none +1 +another\n[^]*\.vocabulary +2 +updated +1 +headwater\n/);
    assert.deepEqual(await settings(), earlier);
  });

  test("a deletion reaches its post's dead letter, and the result of a post that has another id than its key", async (t) => {
    const site = await Deployment.open(t, broker, two);
    await site.worker();
    await site.send([
      json('deleted letter', { text: 5, secret: 'regretted' }),
      json('kept letter', { text: 5 }),
      ...['gone', 'kept'].map((name) => json(`key ${name}`, { id: `id ${name}` })),
      json('key reposted', { id: 'id first' }),
      ...['deleted letter', 'key gone', 'key reposted'].map(tombstone),
      json('key reposted', { id: 'id second' }),
    ]);
    await resultsOn(site, 9);
    await eventually('the sweep', async () => (await survivors(site)).join() === 'id kept,id second,kept letter');
    const letters = await site.records('dead-letters');
    assert.deepEqual(
      letters.map((letter) => `${letter.key}: ${headerOf(letter, 'headwater-stage')}`),
      ['kept letter: filter'],
    );
    assert.match((await site.start('replay', '--dry-run').done()).stderr, /^1 can be replayed, 0 cannot$/m);
  });

  test('after the topics grow, the new partitions are read at once and every deletion still finds its result', async (t) => {
    const site = deployment(t, filter);
    await site.start('topics', '--partitions', '3').done();
    await site.send(posts(100));
    assert.match(
      (await site.start('topics', '--partitions', '6').done(1)).stderr,
      /while live posts wait on .*\.posts;/,
    );
    const worker = await site.worker();
    await resultsOn(site, 100);
    assert.match((await site.start('topics', '--partitions', '6').done()).stdout, /\.results +3 +none/);
    const topicPartitions = [{ topic: site.names.of('results'), count: 7 }];
    await site.admin((admin) => admin.createPartitions({ topicPartitions }));

    const deletions = posts(100).map(({ key }) => tombstone(key));
    await site.send(deletions.slice(0, 50));
    await eventually('the running worker', async () => (await survivors(site)).length === 50, 90);
    await worker.stop();
    await site.worker();
    await site.send(deletions.slice(50));
    await resultsOn(site, 200);
    assert.deepEqual(await survivors(site), []);
  });

  /** Sends 20 posts to a worker whose next commit meets one of the faults of hanging-register.mjs. */
  async function struck(t, fault) {
    const file = join(scratch(), 'fault');
    const env = { NODE_OPTIONS: `--import=${new URL('hanging-register.mjs', import.meta.url)}`, FAULTS_HANG: file };
    const site = await Deployment.open(t, broker, filter, { env });
    const worker = await site.worker();
    await writeFile(file, fault);
    await site.send(posts(20));
    return { site, worker, file };
  }

  test('a call to librdkafka that never returns is logged and counted, and its batch is done once', async (t) => {
    const { site, worker, file } = await struck(t, '');
    assert.match(
      (await worker.logged(`rejoining ${site.names.of('filter')}`)).reason,
      /did not return from sending offsets/,
    );
    await resultsOn(site, 20);
    await site.drained();
    assert.deepEqual([(await site.records('results')).length, existsSync(file)], [20, false]);
    assert.ok(sample((await worker.get('/metrics')).text, 'headwater_errors_total', { code: 'kafka' }) > 0);
  });

  test('a batch that was aborted is sent again by a new producer, and none of it is lost', async (t) => {
    const { site, worker } = await struck(t, 'abort');
    await worker.logged('aborted a transaction');
    await site.drained();
    assert.equal((await site.records('results')).length, 20);
  });

  test('a worker that cannot belong is refused with the reason, and the others go on', async (t) => {
    const site = await Deployment.open(t, broker, two);
    await site.worker('--fuse');
    const refusal = async (...args) => (await site.startWorker(...args).done(1)).stderr;
    assert.match(await refusal('filter'), /it runs filter unfused, and they run filter vocabulary fused/);
    assert.match(await refusal('--pipeline', filter), /stages \(filter\) and theirs \(filter vocabulary\) differ/);
    const stricter = await tinyPipeline('stages: [filter, vocabulary]\nfilter: { minScore: 5 }');
    assert.match(await refusal('--fuse', '--pipeline', stricter), /differ in filter; .* --rolling/);
    await site.worker('--fuse', '--pipeline', stricter, '--rolling');
    assert.deepEqual(
      (await site.status()).map(({ members }) => members),
      [2, 2],
    );
  });

  test('posts that wait between stages are counted without markers, named in a timeout, and never bypassed', async (t) => {
    const site = await Deployment.open(t, broker, two);
    const worker = await site.worker('filter');
    const headliner = await openKafka({ ...site.options, timeout: 3 });
    t.after(() => headliner.close());
    for (const [at, post] of makePosts(3).entries()) {
      await headliner.send([post]);
      await eventually('its draft', async () => (await site.records('vocabulary')).length > at);
    }
    assert.equal((await site.status())[1].lag, 3);
    await assert.rejects(headliner.write(makePosts(1)), /no result in 3 seconds: vocabulary has no worker/);
    await worker.stop();
    assert.match((await site.startWorker('--fuse').done(1)).stderr, /posts wait on .*\.vocabulary, which a fused/);
  });

  test('an unknown schema between the stages stops the worker and blames no record', async (t) => {
    const site = await Deployment.open(t, broker, two);
    await site.send([{ topic: site.names.of('vocabulary'), key: 'newer', value: UNKNOWN_SCHEMA }]);
    const worker = site.startWorker('vocabulary');
    await eventually('it to act', async () => !worker.running || (await site.records('dead-letters')).length > 0);
    assert.deepEqual([await site.records('dead-letters'), await site.records('results')], [[], []]);
    assert.match((await worker.done(1)).stderr, /has an unknown schema; upgrade this worker/);
    assert.equal((await site.status())[1].lag, 1);
  });

  test("a user's own input and results topics serve as they are", async (t) => {
    const site = deployment(t, filter, {
      env: { HEADWATER_INPUT_TOPIC: 'news-in', HEADWATER_RESULTS_TOPIC: 'news-out' },
    });
    assert.match((await site.start('topics').done(1)).stderr, /there is no topic news-in/);
    await create(site, 'news-in', 2);
    await create(site, 'news-out', 2);
    await site.worker();
    const headliner = await openKafka({ ...site.options, inputTopic: 'news-in', resultsTopic: 'news-out' });
    t.after(() => headliner.close());
    assert.equal((await headliner.write(makePosts(1)))[0].status, 'ok');
    const topics = await site.admin((admin) => admin.listTopics());
    assert.ok(!topics.includes(site.names.of('posts')) && !topics.includes(site.names.of('results')));
    assert.match(
      (await site.start('topics', '--results-topic', 'news-in').done(1)).stderr,
      /news-in would have two uses/,
    );
  });

  test('settings that a managed service refuses are done without, and an essential one is named', async (t) => {
    const strict = await deployment(t, filter, { prefix: 'strict' }).start('topics').done(1);
    assert.match(
      strict.stderr,
      /refused to create strict\.posts with POLICY_VIOLATION, even with only .*retention\.ms/,
    );
    assert.doesNotMatch(strict.stderr, /TLS/);

    const site = await Deployment.open(t, broker, filter, { prefix: 'managed' });
    const { settings } = await site.commands[0].logged('the cluster refuses some topic settings, so its own apply');
    assert.deepEqual(
      settings.map((each) => each.split('=')[0]),
      ['segment.bytes', 'segment.ms', 'max.message.bytes'],
    );
    // It compresses to fit the input topic, and its dead letter must not count on that.
    await site.send([json('huge', { text: 'word '.repeat(300_000) }), json('next')]);
    await site.worker();
    assert.deepEqual((await resultsOn(site, 2)).map((record) => readResult(record).status).toSorted(), [
      'ok',
      'rejected',
    ]);
    assert.equal(headerOf((await site.records('dead-letters'))[0], 'headwater-truncated'), 'true');
  });

  test('approvals are not kept on a topic that would let them expire', async (t) => {
    const site = deployment(t, filter);
    await create(site, site.names.of('templates'), 1);
    assert.match((await site.start('topics').done(1)).stderr, /\.templates is not compacted/);
  });

  test("a lone broker with a cluster's settings is named as the cause", async (t) => {
    const lone = await startBroker({ settings: { 'transaction.state.log.replication.factor': 3 } });
    t.after(() => lone.stop('SIGKILL'));
    const { stderr } = await new Command(['topics', '--brokers', lone.address, '--replicas', '1']).done(1);
    assert.match(stderr, /only 1 broker is up, and the cluster has transaction\.state\.log\.replication\.factor=3/);
  });
});
