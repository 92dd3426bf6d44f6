/** Makes sure of a deployment's topics. One that exists is never reconfigured, and is grown only if Headwater made it. */
import { setTimeout } from 'node:timers/promises';
import type { Admin } from 'kafkajs';
import pRetry from 'p-retry';
import { HeadwaterError } from '../../errors.js';
import { STAGE_NAMES } from '../../stages/stage.js';
import { progressOf, withAdmin } from './admin.js';
import { hasWaiting } from './backlog.js';
import { createTopics } from './create-topics.js';
import { Names } from './names.js';
import type { KafkaOptions } from './options.js';
import { Replication } from './replication.js';
import { factsOf, type TopicFacts } from './topic-facts.js';
import { plansOf, type TopicPlan } from './topic-plans.js';

export interface TopicOptions extends KafkaOptions {
  /** For new topics, 12 if absent. When given, topics that have fewer are grown. */
  partitions?: number;
  /** For new topics. If absent, as `Replication` decides. */
  replicas?: number;
}

export interface TopicReport extends TopicFacts {
  change: 'created' | 'updated' | 'none';
  /** How it is less safe than the cluster could make it. */
  shortfall?: string;
}

/** The deployment's topics that exist, as they are. */
export async function surveyTopics(admin: Admin, names: Names): Promise<TopicReport[]> {
  const existing = await admin.listTopics();
  const replication = await Replication.of(admin);
  const present = names.topics.filter((topic) => existing.includes(topic));
  const facts = await factsOf(admin, names, present);
  return facts.map((each) => ({ ...each, change: 'none', shortfall: replication.shortfallOf(each) }));
}

/** Safe to call at any time, and from several processes at once. */
export async function ensureTopics(options: TopicOptions): Promise<TopicReport[]> {
  const names = new Names(options);
  const plans = plansOf(names);
  const created = new Set<string>();
  return withAdmin(options, async (admin) => {
    await createMissing(admin, plans, options, created);
    const reports = await pRetry(
      async () => {
        const found = await surveyTopics(admin, names);
        if (found.length < names.topics.length) throw new Error('new topics did not appear');
        return found;
      },
      { minTimeout: 50, retries: 9, shouldRetry: ({ name }) => name === 'Error' },
    );
    for (const report of reports) {
      if (created.has(report.topic)) report.change = 'created';
      if (report.compacted || ![names.of('templates'), names.of('jobs')].includes(report.topic)) continue;
      const message = `${report.topic} is not compacted, so its records would expire; set its cleanup.policy to compact, or use another --prefix`;
      throw new HeadwaterError('bad-option', message);
    }

    const { partitions: count = 0 } = options;
    const growing = plans.flatMap(({ topic, partitions }) => (partitions === 'growing' ? [topic] : []));
    const small = reports.filter(
      ({ topic, ours, partitions }) => ours && growing.includes(topic) && partitions < count,
    );
    if (small.length === 0) return reports;
    await awaitQuiet(admin, options);
    await admin.createPartitions({ topicPartitions: small.map(({ topic }) => ({ topic, count })) });
    for (const report of small) Object.assign(report, { partitions: count, change: 'updated' });
    return reports;
  });
}

async function createMissing(
  admin: Admin,
  plans: TopicPlan[],
  options: TopicOptions,
  created: Set<string>,
): Promise<void> {
  const existing = await admin.listTopics();
  const absent = new Names(options).usersOwn.find((topic) => !existing.includes(topic));
  if (absent) throw new HeadwaterError('bad-option', `there is no topic ${absent}; create it, or check its name`);
  const replication = await Replication.of(admin);
  replication.checkLoneBroker(existing);
  const missing = plans.filter(({ topic }) => !existing.includes(topic));
  if (missing.length === 0) return;
  const { replicas, minInSync } = replication.forNewTopic(options.replicas);
  // At 1, the setting could only lower a default that the cluster keeps from us.
  const safety = minInSync > 1 && { 'min.insync.replicas': minInSync };
  const safePlans = missing.map((plan) => ({ ...plan, optional: { ...plan.optional, ...safety } }));
  await createTopics(admin, safePlans, { partitions: options.partitions ?? 12, replicas });
  for (const { topic } of missing) created.add(topic);
}

/** Growth moves ids to other partitions, where a deletion could overtake a post that is still on its way. */
async function awaitQuiet(admin: Admin, options: KafkaOptions): Promise<void> {
  const names = new Names(options);
  async function busyTopic(): Promise<string | undefined> {
    // A pipeline starts with one of the first two stages, so one of their groups has read the input.
    for (const [at, stage] of STAGE_NAMES.entries()) {
      const topic = names.of(at === 0 ? 'posts' : stage);
      let busy = true;
      for (const reader of at === 0 ? STAGE_NAMES.slice(0, 2) : [stage]) {
        busy &&= await hasWaiting(options, topic, await progressOf(admin, topic, names.of(reader)));
      }
      if (busy) return topic;
    }
    return undefined;
  }
  const end = performance.now() + 5000;
  for (let topic = await busyTopic(); topic; topic = await busyTopic()) {
    const how = 'pause whatever sends live posts, let the workers finish, and try again';
    if (performance.now() > end)
      throw new HeadwaterError('bad-option', `cannot add partitions while live posts wait on ${topic}; ${how}`);
    await setTimeout(250);
  }
}
