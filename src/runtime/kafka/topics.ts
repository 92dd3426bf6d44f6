/** The topics that a deployment needs, their settings, and creating them. */
import assert from 'node:assert/strict';
import kafkajs, { type Admin } from 'kafkajs';
import pRetry from 'p-retry';
import { STAGE_NAMES } from '../../stages/stage.js';
import { LANES } from '../lane.js';
import { withAdmin } from './admin.js';
import { Names } from './names.js';
import type { KafkaOptions } from './options.js';

/** The largest batch that a topic takes, and the largest value that is put in one. */
export const MOST_BATCH_BYTES = 8 * 2 ** 20;
export const MOST_VALUE_BYTES = 7 * 2 ** 20;

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
/** How long a tombstone outlasts what it deleted, in milliseconds. */
export const TOMBSTONE_LIFE = 30 * DAY;

export interface TopicOptions extends KafkaOptions {
  /** For new topics, 12 if absent. When given, topics that have fewer are grown. */
  partitions?: number;
  /** For new topics. If absent, 3, or the number of brokers if that is less. */
  replicas?: number;
}

export interface TopicReport {
  topic: string;
  partitions: number;
  change: 'created' | 'updated' | 'none';
}

interface Plan {
  topic: string;
  /** True where one partition is enough. */
  single?: boolean;
  settings: Record<string, string | number>;
}

function plansOf(names: Names): Plan[] {
  // Deleted text leaves a disk only with its segment, so segments are small and short-lived.
  const all = { 'segment.bytes': 50 * 2 ** 20, 'segment.ms': HOUR, 'max.message.bytes': MOST_BATCH_BYTES };
  // No time limit: workers purge what they have committed.
  const queue = { ...all, 'cleanup.policy': 'delete', 'retention.ms': -1, 'retention.bytes': -1 };
  // Without a greatest lag, a topic is compacted only when half of it is new, which may be never.
  const table = {
    ...all,
    'cleanup.policy': 'compact',
    'max.compaction.lag.ms': DAY,
    'delete.retention.ms': TOMBSTONE_LIFE,
  };
  return [
    ...LANES.flatMap((lane) => [
      // The broker's clock starts each post's latency, whatever its producer's says.
      { topic: names.of('posts', lane), settings: { ...queue, 'message.timestamp.type': 'LogAppendTime' } },
      ...STAGE_NAMES.slice(1).map((stage) => ({ topic: names.of(stage, lane), settings: queue })),
    ]),
    {
      topic: names.of('results'),
      settings: { ...table, 'min.compaction.lag.ms': DAY, 'max.compaction.lag.ms': 2 * DAY },
    },
    { topic: names.of('results', 'bulk'), settings: { ...queue, 'retention.ms': 30 * DAY } },
    { topic: names.of('dead-letters'), single: true, settings: queue },
    { topic: names.of('templates'), single: true, settings: table },
    { topic: names.of('jobs'), single: true, settings: table },
    // No stage reads it, so it is never purged. Its readers divide it by offset.
    { topic: names.of('corpus'), single: true, settings: queue },
  ];
}

const entriesOf = (settings: object) =>
  Object.entries(settings).map(([name, value]) => ({ name, value: String(value) }));

async function create(admin: Admin, plans: Plan[], { partitions = 12, replicas }: TopicOptions): Promise<void> {
  const replicationFactor = replicas ?? Math.min(3, (await admin.describeCluster()).brokers.length);
  const topics = plans.map(({ topic, single, settings }) => ({
    topic,
    numPartitions: single ? 1 : partitions,
    replicationFactor,
    configEntries: entriesOf({ ...settings, 'min.insync.replicas': replicationFactor >= 3 ? 2 : 1 }),
  }));
  // kafkajs's own wait gives up on a topic that the broker has not heard of yet, so `ensureTopics` waits instead.
  await admin.createTopics({ topics, waitForLeaders: false, timeout: 30_000 });
}

/** Gives a topic that something else created the settings that it lacks. Whatever was set on purpose stays. */
async function complete(admin: Admin, plans: Plan[]): Promise<string[]> {
  const type = kafkajs.ConfigResourceTypes.TOPIC;
  const { resources } = await admin.describeConfigs({
    resources: plans.map(({ topic }) => ({ type, name: topic })),
    includeSynonyms: false,
  });
  const lacking = resources.flatMap(({ resourceName: name, configEntries }) => {
    const own = configEntries.filter(({ configSource }) => configSource === kafkajs.ConfigSource.TOPIC_CONFIG);
    const { settings } = plans.find(({ topic }) => topic === name)!;
    const all = entriesOf({
      ...settings,
      ...Object.fromEntries(own.map((each) => [each.configName, each.configValue])),
    });
    return all.length > own.length ? [{ type, name, configEntries: all }] : [];
  });
  if (lacking.length > 0) await admin.alterConfigs({ resources: lacking, validateOnly: false });
  return lacking.map(({ name }) => name);
}

async function partitionCounts(admin: Admin, plans: Plan[]): Promise<number[]> {
  const { topics } = await admin.fetchTopicMetadata({ topics: plans.map(({ topic }) => topic) });
  return plans.map(({ topic }) => topics.find(({ name }) => name === topic)!.partitions.length);
}

/** Safe to call at any time, and from several processes at once. */
export function ensureTopics(options: TopicOptions): Promise<TopicReport[]> {
  const plans = plansOf(new Names(options));
  return withAdmin(options, async (admin) => {
    const lacking = async () => {
      const existing = await admin.listTopics();
      return plans.filter(({ topic }) => !existing.includes(topic));
    };
    const missing = await lacking();
    if (missing.length > 0) {
      await create(admin, missing, options);
      await pRetry(async () => assert.deepEqual(await lacking(), [], 'new topics did not appear'), {
        minTimeout: 50,
        retries: 9,
      });
    }
    const updated = await complete(admin, plans);
    const counts = await partitionCounts(admin, plans);

    const { partitions: count = 0 } = options;
    const short = plans.filter(({ single }, at) => !single && counts[at] < count);
    if (short.length > 0)
      await admin.createPartitions({ topicPartitions: short.map(({ topic }) => ({ topic, count })) });
    return plans.map((plan, at) => ({
      topic: plan.topic,
      partitions: short.includes(plan) ? count : counts[at],
      change: missing.includes(plan)
        ? 'created'
        : short.includes(plan) || updated.includes(plan.topic)
          ? 'updated'
          : 'none',
    }));
  });
}
