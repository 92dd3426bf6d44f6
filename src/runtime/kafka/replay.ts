/** Sends dead letters back to the topics that they came from, each once. */
import type { Message } from 'node-rdkafka';
import { HeadwaterError, messageOf } from '../../errors.js';
import { progressOf, purge, withAdmin } from './admin.js';
import { LETTER, Names, TICKET } from './names.js';
import { Reader } from './reader.js';
import { headerOf, type Outgoing, readResult, ticketOf } from './records.js';
import type { KafkaOptions } from './options.js';
import { TOMBSTONE_LIFE } from './topics.js';
import { Transactor } from './transactor.js';

export interface DeadLetter {
  id: string;
  stage: string;
  reason: string;
  /** `topic:partition:offset` */
  source: string;
  /** Why it cannot go round again, if it cannot. */
  obstacle?: string;
}

/** The letters that wait now. Any that come back during a replay are left for the next. */
async function* waiting(options: KafkaOptions): AsyncGenerator<{ reader: Reader; messages: Message[] }> {
  const names = new Names(options);
  const [topic, group] = [names.of('dead-letters'), names.of('replay')];
  const progress = await withAdmin(options, (admin) => progressOf(admin, topic, group));
  const reader = await Reader.open(
    options,
    topic,
    progress.map(({ next }) => next),
    group,
  );
  try {
    for await (const batch of reader.until(progress.map(({ end }) => end))) {
      const messages = batch.filter(({ partition, offset }) => offset < progress[partition]?.end);
      if (messages.length > 0) yield { reader, messages };
    }
  } finally {
    await reader.close();
  }
}

function letterOf(message: Message, overtaken?: Set<string>): DeadLetter {
  const [id, stage, reason, source] = [LETTER.id, LETTER.stage, LETTER.reason, LETTER.source].map(
    (name) => headerOf(message, name) ?? '',
  );
  const letter: DeadLetter = { id, stage, reason, source };
  if (!source) letter.obstacle = 'it names no source';
  else if (headerOf(message, LETTER.truncated)) letter.obstacle = 'it was too large to keep whole';
  else if (overtaken?.has(id) && !source.includes('.bulk:')) letter.obstacle = 'its post was deleted or replaced since';
  return letter;
}

/** The ids among the letters whose latest live result is no longer the rejection. A replay must not undo that. */
async function overtakenIds(options: KafkaOptions): Promise<Set<string>> {
  const [ids, overtaken] = [new Set<string>(), new Set<string>()];
  for await (const { messages } of waiting(options)) {
    for (const message of messages) {
      const { id } = letterOf(message);
      ids.add(id);
      // If so old a letter has no result at all, then its post was deleted and the tombstone has gone too.
      if (Date.now() - message.timestamp! > TOMBSTONE_LIFE) overtaken.add(id);
    }
  }
  if (ids.size === 0) return overtaken;

  const { reader, ends } = await Reader.fromStart(options, new Names(options).of('results'));
  try {
    for await (const messages of reader.until(ends)) {
      for (const message of messages.filter(({ key }) => ids.has(String(key)))) {
        const { id, status } = readResult(message);
        if (status === 'rejected') overtaken.delete(id);
        else overtaken.add(id);
      }
    }
  } finally {
    await reader.close();
  }
  return overtaken;
}

export async function* listDeadLetters(options: KafkaOptions): AsyncGenerator<DeadLetter[]> {
  const overtaken = await overtakenIds(options);
  for await (const { messages } of waiting(options)) yield messages.map((message) => letterOf(message, overtaken));
}

/** Gives the letters as they are dealt with. One with an obstacle is dropped; with `discard`, all are. */
export async function* replayDeadLetters(options: KafkaOptions, discard = false): AsyncGenerator<DeadLetter[]> {
  const names = new Names(options);
  const [topic, group] = [names.of('dead-letters'), names.of('replay')];
  const transactor = await Transactor.open({ ...options, id: group, topics: [topic] });
  try {
    const overtaken = discard ? undefined : await overtakenIds(options);
    for await (const { reader, messages } of waiting(options)) {
      const letters = messages.map((message) => letterOf(message, overtaken));
      const records = messages.flatMap((message, at): Outgoing[] => {
        const { source, obstacle } = letters[at];
        const { key = null, value } = message;
        const headers = { [TICKET]: ticketOf(message) };
        return discard || obstacle ? [] : [{ topic: source.split(':')[0], key, value, headers }];
      });
      const ends = new Map(messages.map(({ partition, offset }) => [partition, offset + 1]));
      const offsets = Array.from(ends, ([partition, offset]) => ({ topic, partition, offset }));
      const outcome = await transactor.commit(records, { consumer: reader.consumer, offsets }).catch(messageOf);
      if (outcome !== true) {
        throw new HeadwaterError(
          'kafka',
          `the replay stopped: ${outcome || 'a transaction was aborted'}; run it again`,
        );
      }
      yield letters;
    }
    await withAdmin(options, (admin) => purge(admin, topic, group));
  } finally {
    await transactor.close();
  }
}
