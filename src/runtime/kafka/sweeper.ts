/**
 * Follows the tombstones on the results topic to where compaction does not reach: the dead letters of deleted posts,
 * and results whose id is not the key that their post came under. Its group's offsets say how far it has got, and a
 * sweep that is cut short is done again.
 */
import type { Message } from 'node-rdkafka';
import { HeadwaterError } from '../../errors.js';
import { log } from '../../log.js';
import { progressOf, withAdmin } from './admin.js';
import { isLive, takeLetters, waitingLetters } from './dead-letters.js';
import { KEY, LETTER, Names } from './names.js';
import type { KafkaOptions } from './options.js';
import { Reader, readTopic } from './reader.js';
import { headerOf, type Outgoing } from './records.js';
import { Transactor } from './transactor.js';

/** The most that one sweep holds. The rest are for the next. */
const MOST_TOMBSTONES = 100_000;
/** Milliseconds by which two workers' clocks may differ. */
const SKEW = 5000;

/** When a record was written, and the `topic:partition:offset` that the last stage read it from, if that is known. */
interface Moment {
  timestamp: number;
  source?: string;
}

/** The latest tombstone under each key, in base64. */
type Tombstones = Map<string, Moment>;

const base64 = (key: Message['key']) => Buffer.from(key ?? '').toString('base64');
const momentOf = (message: Message): Moment => ({
  timestamp: message.timestamp!,
  source: headerOf(message, LETTER.source),
});

/** Records under one key pass through one partition, whose offsets order even those written in the same millisecond. */
function isBefore(first: Moment, second: Moment): boolean {
  const partitionOf = ({ source }: Moment) => source?.replace(/\d+$/, '');
  const offsetOf = ({ source }: Moment) => Number(source!.split(':').at(-1));
  if (first.source && partitionOf(first) === partitionOf(second)) return offsetOf(first) < offsetOf(second);
  return first.timestamp <= second.timestamp;
}

export class Sweeper {
  readonly #names: Names;
  /** False once the whole topic is known to hold no result under another key than its post's. */
  #rekeyed = true;
  /** Where this sweeper's last sweep ended. Another may have gone on from there, and seen what this one has not. */
  #reached = '';

  constructor(private readonly options: KafkaOptions) {
    this.#names = new Names(options);
  }

  async sweep(): Promise<void> {
    const { options } = this;
    const topic = this.#names.of('results');
    const group = this.#names.of('sweep');
    const progress = await withAdmin(options, (admin) => progressOf(admin, topic, group));
    if (progress.every(({ next, end }) => next >= end)) return;
    this.#rekeyed ||= progress.map(({ next }) => next).join() !== this.#reached;

    const transactor = await Transactor.open({ ...options, id: group, topics: [topic] });
    let reader;
    try {
      const starts = progress.map(({ next }) => next);
      reader = await Reader.open(options, topic, starts, { group });
      const tombstones: Tombstones = new Map();
      for await (const messages of reader.until(progress.map(({ end }) => end))) {
        for (const message of messages) {
          const key = headerOf(message, KEY);
          if (message.value === null) tombstones.set(key ?? base64(message.key), momentOf(message));
          else if (key) this.#rekeyed = true;
        }
        if (tombstones.size >= MOST_TOMBSTONES) break;
      }
      if (tombstones.size > 0) await this.#dropLetters(tombstones);
      const records = tombstones.size > 0 && this.#rekeyed ? await this.#rekeyedResults(tombstones) : [];
      if (!(await transactor.commit(records, { consumer: reader.consumer, offsets: reader.positions }))) {
        throw new HeadwaterError('kafka', 'a transaction was aborted');
      }
      this.#reached = reader.positions.map(({ offset }) => offset).join();
    } finally {
      await Promise.all([reader?.close(), transactor.close()]);
    }
  }

  /** Kafka deletes only from a topic's start, so the other letters go to the back of the queue, as they are. */
  async #dropLetters(tombstones: Tombstones): Promise<void> {
    const isDeleted = (letter: Message) =>
      isLive(letter, this.#names) &&
      [headerOf(letter, LETTER.id), letter.key].some(
        (key) => key && (tombstones.get(base64(key))?.timestamp ?? -Infinity) >= letter.timestamp! - SKEW,
      );
    let found = false;
    for await (const { letters } of waitingLetters(this.options)) found ||= letters.some(isDeleted);
    if (!found) return;

    const kept = ({ topic, key = null, value, timestamp, headers = [] }: Message): Outgoing => {
      const entries = headers.flatMap((header) => Object.entries(header).map(([name, text]) => [name, String(text)]));
      return { topic, key, value, timestamp, headers: Object.fromEntries(entries) };
    };
    let dropped = 0;
    for await (const letters of takeLetters(this.options, (letter) => (isDeleted(letter) ? [] : [kept(letter)]))) {
      dropped += letters.filter(isDeleted).length;
    }
    log.info({ letters: dropped }, 'dropped the dead letters of deleted posts');
  }

  /** A tombstone for each id whose latest result came under a key that was deleted afterwards. */
  async #rekeyedResults(tombstones: Tombstones): Promise<Outgoing[]> {
    const deleted = new Map<string, Outgoing>();
    let rekeyed = false;
    for await (const messages of readTopic(this.options, this.#names.of('results'))) {
      for (const message of messages) {
        const { topic, partition, value } = message;
        const id = String(message.key);
        const key = value && headerOf(message, KEY);
        const tombstone = key && tombstones.get(key);
        rekeyed ||= Boolean(key);
        if (tombstone && isBefore(momentOf(message), tombstone))
          deleted.set(id, { topic, partition, key: id, value: null });
        else deleted.delete(id);
      }
    }
    this.#rekeyed = rekeyed;
    return [...deleted.values()];
  }
}
