/** Reads a topic's partitions from given offsets, alone and in no group. */
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { KafkaConsumer, Message } from 'node-rdkafka';
import { fetchBounds } from './admin.js';
import { connectConsumer, consume, disconnect, PATIENCE, warnOf } from './clients.js';
import { Names } from './names.js';
import type { KafkaOptions } from './options.js';

const LOOK_FOR_PARTITIONS_EVERY = 30_000;

/** An offset for each partition, or none for a partition that is not to be read. */
export type Offsets = readonly (number | undefined)[];

export class Reader {
  #lookedAt = performance.now();

  private constructor(
    readonly consumer: KafkaConsumer,
    private readonly topic: string,
    /** For each partition, the offset after all that was read. */
    private readonly next: (number | undefined)[],
  ) {}

  /** Offsets are kept under `group` only if the caller commits them in a transaction. */
  static async open(options: KafkaOptions, topic: string, starts: Offsets, group?: string): Promise<Reader> {
    const consumer = await connectConsumer(options, topic, {
      'group.id': group ?? `${new Names(options).prefix}.reader`,
      // Closing waits for the fetch that is under way.
      'fetch.wait.max.ms': 500,
    });
    const reader = new Reader(consumer, topic, [...starts]);
    reader.#assign();
    return reader;
  }

  /** A reader at the topic's start, and the offsets at which the topic ends now. */
  static async fromStart(options: KafkaOptions, topic: string): Promise<{ reader: Reader; ends: number[] }> {
    const bounds = await fetchBounds(options, topic);
    const starts = bounds.map(({ low }) => low);
    return { reader: await Reader.open(options, topic, starts), ends: bounds.map(({ high }) => high) };
  }

  /** The next records, or none after `wait` milliseconds. An outage is waited out. One call at a time. */
  async poll(wait = 250): Promise<Message[]> {
    if (performance.now() - this.#lookedAt > LOOK_FOR_PARTITIONS_EVERY) await this.#addPartitions();
    const messages = await consume(this.consumer, 2000, wait).catch((error) => {
      warnOf(error, `cannot read ${this.topic}`);
      return setTimeout(wait, []);
    });
    for (const { partition, offset } of this.consumer.position()) {
      if (offset > this.next[partition]!) this.next[partition] = offset;
    }
    return messages;
  }

  /** The records up to these offsets, and perhaps a few more. */
  async *until(ends: Offsets): AsyncGenerator<Message[]> {
    while (this.shortOf(ends).length > 0) yield await this.poll(50);
  }

  /** The partitions that have not yet been read up to these offsets. */
  shortOf(ends: Offsets): number[] {
    return ends.flatMap((end = 0, partition) => ((this.next[partition] ?? Infinity) < end ? [partition] : []));
  }

  close(): Promise<void> {
    return disconnect(this.consumer);
  }

  async #addPartitions(): Promise<void> {
    const { consumer, topic, next } = this;
    this.#lookedAt = performance.now();
    const metadata = await promisify(consumer.getMetadata)
      .call(consumer, { topic, timeout: PATIENCE })
      .catch(() => undefined);
    const count = metadata?.topics.find(({ name }) => name === topic)?.partitions.length ?? 0;
    if (count <= next.length) return;
    while (next.length < count) next.push(0);
    this.#assign();
  }

  #assign(): void {
    const { consumer, topic, next } = this;
    consumer.assign(next.flatMap((offset, partition) => (offset === undefined ? [] : [{ topic, partition, offset }])));
  }
}
