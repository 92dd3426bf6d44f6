/** A bulk job's record on the cluster, which is committed together with the posts that it counts. */
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { WatermarkOffsets } from 'node-rdkafka';
import { HeadwaterError, messageOf } from '../../errors.js';
import { fetchBounds } from './admin.js';
import { schemas } from './avro.js';
import { connectConsumer, disconnect, PATIENCE, warnOf } from './clients.js';
import { callNative } from './deadline.js';
import { Names } from './names.js';
import { Reader } from './reader.js';
import type { Outgoing } from './records.js';
import type { KafkaOptions } from './options.js';
import { Transactor } from './transactor.js';

/** `schemas/job.v1.avsc` describes the fields. */
export interface JobRecord {
  run: string;
  owner: string;
  starts: number[];
  sent: number;
  digest: string;
  sealed: boolean;
  finished: boolean;
}

export class Job {
  /** As last committed; absent for a job that was never started. */
  record?: JobRecord;
  readonly #owner = randomUUID();
  readonly #names: Names;
  #transactor?: Transactor;
  #committing?: Promise<void>;

  private constructor(
    private readonly options: KafkaOptions,
    readonly name: string,
    private readonly stop: AbortSignal,
  ) {
    this.#names = new Names(options);
  }

  /** Takes the job over from any process that still has it. Waits for the broker end at `stop`. */
  static async open(options: KafkaOptions, name: string, stop: AbortSignal): Promise<Job> {
    if (!/^[\w.-]{1,200}$/.test(name)) {
      throw new HeadwaterError('bad-option', `--job ${name}: use letters, digits, dots and dashes`);
    }
    const job = new Job(options, name, stop);
    try {
      await job.#takeOver();
    } catch (error) {
      await job.close();
      throw error;
    }
    return job;
  }

  /** Commits a change to the record, and the posts that it accounts for, exactly once. One call at a time. */
  commit(change: Partial<JobRecord>, posts: readonly Outgoing[] = []): Promise<void> {
    return (this.#committing = this.#commit({ ...this.record, ...change, owner: this.#owner } as JobRecord, posts));
  }

  /** Signal `stop` first, or this waits for a commit that is waiting out an outage. */
  async close(): Promise<void> {
    await this.#committing?.catch(() => {});
    await this.#disconnect();
  }

  async #commit(record: JobRecord, posts: readonly Outgoing[]): Promise<void> {
    const before = this.record;
    const isStored = (stored?: JobRecord) => {
      if (isDeepStrictEqual(stored, record)) return true;
      if (isDeepStrictEqual(stored, before)) return false;
      throw new HeadwaterError('bad-option', `another submit has taken over job ${this.name}; give each its own --job`);
    };
    const records = [...posts, { topic: this.#names.of('jobs'), key: this.name, value: schemas.encode('job', record) }];
    for (; ; await setTimeout(1000)) {
      this.stop.throwIfAborted();
      try {
        if (!this.#transactor) {
          // The last one aborted or was fenced: by the broker after a timeout, or by a rival, who must not be fenced back.
          isStored(await this.#read());
          await this.#takeOver();
          if (isStored(this.record)) return;
        }
        if (await this.#transactor!.commit(records)) break;
      } catch (error) {
        if (error instanceof HeadwaterError && error.code !== 'kafka') throw error;
        warnOf(error, 'reconnecting');
      }
      await this.#disconnect();
    }
    this.record = record;
  }

  async #disconnect(): Promise<void> {
    const transactor = this.#transactor;
    this.#transactor = undefined;
    await transactor?.close();
  }

  async #takeOver(): Promise<void> {
    this.#transactor = await Transactor.open({
      ...this.options,
      id: `${this.#names.of('jobs')}.${this.name}`,
      topics: [this.#names.of('jobs'), this.#names.of('posts', 'bulk')],
      onWait: () => this.stop.throwIfAborted(),
    });
    this.record = await this.#read();
  }

  async #read(): Promise<JobRecord | undefined> {
    const topic = this.#names.of('jobs');
    const bounds = await fetchBounds(this.options, topic);
    const ends = await this.#trueEnds(topic, bounds.length);
    const starts = bounds.map(({ low }) => low);
    const reader = await Reader.open(this.options, topic, starts);
    let value: Buffer | null | undefined;
    try {
      for await (const messages of reader.until(ends)) {
        this.stop.throwIfAborted();
        for (const message of messages) if (message.key?.toString() === this.name) value = message.value;
      }
    } finally {
      await reader.close();
    }
    return value ? schemas.decode<JobRecord>(value, 'job') : undefined;
  }

  /** Past any open transaction: another job's may lie before this job's last record, and hide it for a while. */
  async #trueEnds(topic: string, partitions: number): Promise<number[]> {
    const settings = { 'group.id': this.#names.of('jobs'), 'isolation.level': 'read_uncommitted' } as const;
    const consumer = await connectConsumer(this.options, topic, settings);
    const query = (partition: number) =>
      callNative<WatermarkOffsets>('querying offsets', (done) =>
        consumer.queryWatermarkOffsets(topic, partition, 2 * PATIENCE, done),
      );
    try {
      const ends = [];
      for (let at = 0; at < partitions; at++) ends.push((await query(at)).highOffset);
      return ends;
    } catch (error) {
      throw new HeadwaterError('kafka', `cannot read ${topic}: ${messageOf(error)}`);
    } finally {
      await disconnect(consumer);
    }
  }
}
