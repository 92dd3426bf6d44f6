/** The queue of dead letters: reading those that wait, and taking them off it exactly once. */
import type { Message } from 'node-rdkafka';
import { HeadwaterError, messageOf } from '../../errors.js';
import { progressOf, withAdmin } from './admin.js';
import { LETTER, Names } from './names.js';
import type { KafkaOptions } from './options.js';
import { purge, type Queue } from './purge.js';
import { Reader } from './reader.js';
import { headerOf, type Outgoing } from './records.js';
import { Transactor } from './transactor.js';

export function letterQueue(names: Names): Queue {
  return { from: names.of('dead-letters'), group: names.of('replay') };
}

/** The topic that a letter's record came from. */
export function sourceTopicOf(letter: Message): string | undefined {
  return headerOf(letter, LETTER.source)?.split(':')[0];
}

/** A job's ids are its own, so no live deletion or result bears on its letters. */
export function isLive(letter: Message, names: Names): boolean {
  const topic = sourceTopicOf(letter);
  return topic === names.of('posts') || !topic?.endsWith('.bulk');
}

/** The letters that wait now. Any that come meanwhile are left for the next reading. */
export async function* waitingLetters(options: KafkaOptions): AsyncGenerator<{ reader: Reader; letters: Message[] }> {
  const { from: topic, group } = letterQueue(new Names(options));
  const progress = await withAdmin(options, (admin) => progressOf(admin, topic, group));
  if (progress.every(({ next, end }) => next >= end)) return;
  const starts = progress.map(({ next }) => next);
  const reader = await Reader.open(options, topic, starts, { group });
  try {
    for await (const batch of reader.until(progress.map(({ end }) => end))) {
      const letters = batch.filter(({ partition, offset }) => offset < progress[partition]?.end);
      if (letters.length > 0) yield { reader, letters };
    }
  } finally {
    await reader.close();
  }
}

/**
 * Takes each waiting letter off the queue, in one transaction with the records that it leads to, and gives it once
 * that is done. Of two processes that do this at once, the earlier is stopped.
 */
export async function* takeLetters(
  options: KafkaOptions,
  recordsFor: (letter: Message) => Outgoing[],
): AsyncGenerator<Message[]> {
  const names = new Names(options);
  const queue = letterQueue(names);
  const topic = queue.from;
  const transactor = await Transactor.open({ ...options, id: queue.group, topics: [topic] });
  try {
    for await (const { reader, letters } of waitingLetters(options)) {
      const ends = new Map(letters.map(({ partition, offset }) => [partition, offset + 1]));
      const offsets = Array.from(ends, ([partition, offset]) => ({ topic, partition, offset }));
      const outcome = await transactor
        .commit(letters.flatMap(recordsFor), { consumer: reader.consumer, offsets })
        .catch(messageOf);
      if (outcome !== true) {
        throw new HeadwaterError(
          'kafka',
          `stopped part-way through the dead letters: ${outcome || 'a transaction was aborted'}; run it again`,
        );
      }
      yield letters;
    }
    await withAdmin(options, (admin) => purge(admin, names, [queue]));
  } finally {
    await transactor.close();
  }
}
