/** Deletes records that have been dealt with: only from Headwater's own topics, and only once every group has read them. */
import type { Admin } from 'kafkajs';
import { progressOf } from './admin.js';
import { warnOf } from './clients.js';
import type { Names } from './names.js';
import { factsOf } from './topic-facts.js';

/** A topic, and the group of Headwater's that reads it. */
export interface Queue {
  from: string;
  group: string;
}

/** The committed offsets of each group that is not Headwater's. A group that we may not describe cannot be heeded. */
async function otherReaders(admin: Admin, names: Names) {
  const { groups } = await admin.listGroups();
  const readers = [];
  for (const { groupId } of groups.filter((each) => !names.groups.includes(each.groupId))) {
    const topics = await admin.fetchOffsets({ groupId }).catch((error) => {
      if (!/GROUP_AUTHORIZATION_FAILED|GROUP_ID_NOT_FOUND/.test(error.type ?? error.cause?.type)) throw error;
      return [];
    });
    readers.push(...topics.map((each) => ({ groupId, ...each })));
  }
  return readers;
}

/** False if another group has kept some of the records from being deleted yet. */
export async function purge(admin: Admin, names: Names, queues: readonly Queue[]): Promise<boolean> {
  const topics = queues.map(({ from }) => from);
  const facts = await factsOf(admin, names, topics);
  const own = [];
  for (const { from: topic, group } of queues.filter((_, at) => facts[at].ours)) {
    const progress = await progressOf(admin, topic, group);
    if (progress.some(({ low, next }) => low < next)) own.push({ topic, progress });
  }
  const others = own.length > 0 ? await otherReaders(admin, names) : [];

  let whole = true;
  for (const { topic, progress } of own) {
    const ends = progress.map(({ next }) => next);
    for (const { groupId, partitions } of others.filter((each) => each.topic === topic)) {
      for (const [partition, { low, next }] of progress.entries()) {
        // Where it has committed nothing yet, it has everything still to read.
        const offset = Math.max(low, Number(partitions.find((each) => each.partition === partition)?.offset ?? 0));
        if (offset >= next) continue;
        ends[partition] = Math.min(ends[partition], offset);
        whole = false;
        warnOf(`${groupId} has yet to read some of ${topic}`, 'keeping committed records for another group');
      }
    }
    await admin.deleteTopicRecords({
      topic,
      partitions: ends.map((end, partition) => ({ partition, offset: String(end) })),
    });
  }
  return whole;
}
