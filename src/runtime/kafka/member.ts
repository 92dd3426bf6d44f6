/** A place in a consumer group: which partitions it holds, and how far it has read them. */
import { setImmediate, setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { KafkaConsumer, LibrdKafkaError, Message, TopicPartition, TopicPartitionOffset } from 'node-rdkafka';
import { log } from '../../log.js';
import { connectConsumer, consume, disconnect, PATIENCE, warnOf } from './clients.js';
import type { Leg } from './names.js';
import type { KafkaOptions } from './settings.js';

/** librdkafka's codes, and its offset for the start of a partition. */
const [ASSIGN, NOT_FETCHING, FATAL, BEGINNING] = [-175, -172, -150, -2];

/** One tenure of one partition. Once it is no longer held, nothing read under it may be committed. */
export interface Claim {
  readonly partition: number;
  held: boolean;
  /** The offset after all that was read; absent until something is. */
  next?: number;
  /** `next`, as of the last haul. */
  hauled?: number;
}

/** Records to commit together, and the offsets that they bring each partition to. */
export interface Haul {
  records: { message: Message; claim: Claim }[];
  ends: { claim: Claim; offset: number }[];
}

/** Rebalances take effect only inside `take` and `checkIn`, so they never fall within a transaction. */
export class Member {
  /** True once the group has dealt this member its share, which may be nothing. */
  joined = false;
  consumer!: KafkaConsumer;
  readonly #claims = new Map<number, Claim>();
  readonly #rebalances: { assign: boolean; partitions: TopicPartition[] }[] = [];
  readonly #read: Haul['records'] = [];
  #leaving = false;

  private constructor(private readonly leg: Leg) {}

  static async join(options: KafkaOptions, leg: Leg, sessionTimeout: number): Promise<Member> {
    const member = new Member(leg);
    member.consumer = await connectConsumer(options, leg.from, {
      'group.id': leg.group,
      'partition.assignment.strategy': 'cooperative-sticky',
      'session.timeout.ms': sessionTimeout * 1000,
      'heartbeat.interval.ms': Math.min(1000, sessionTimeout * 200),
      // Heartbeats come from librdkafka's own thread. With this at its greatest, no model is too slow for the group.
      'max.poll.interval.ms': 86_400_000,
      rebalance_cb({ code }: LibrdKafkaError, partitions: TopicPartition[]) {
        member.#rebalances.push({ assign: code === ASSIGN, partitions });
        if (member.#leaving) member.#letGo();
      },
    });
    member.consumer.subscribe([leg.from]);
    return member;
  }

  /** Up to about `count` records, waiting `wait` milliseconds for the first. */
  async take(count: number, wait: number): Promise<Haul> {
    await this.#poll(count, this.#read.length > 0 ? 0 : wait);
    const moved = [...this.#claims.values()].filter(({ next, hauled }) => next !== hauled);
    return {
      records: this.#read.splice(0).filter(({ claim }) => claim.held),
      ends: moved.map((claim) => ({ claim, offset: (claim.hauled = claim.next!) })),
    };
  }

  /** Brings the claims up to date. */
  checkIn(): Promise<void> {
    return this.#poll(1, 0);
  }

  async leave(): Promise<void> {
    this.#leaving = true;
    this.#letGo();
    await disconnect(this.consumer);
  }

  async #poll(count: number, wait: number): Promise<void> {
    const messages = await consume(this.consumer, count, wait).catch((error: LibrdKafkaError) => {
      if (error.code === FATAL) throw error;
      warnOf(error, `cannot read ${this.leg.from}`);
      return setTimeout(100, []);
    });
    for (const message of messages) {
      const claim = this.#claims.get(message.partition);
      if (!claim) continue;
      claim.next = message.offset + 1;
      this.#read.push({ message, claim });
    }
    // The position is past any transaction markers too. Committing it is what lets every tool's lag reach zero.
    for (const { partition, offset } of this.consumer.position(this.#places(this.#claims.values()))) {
      const claim = this.#claims.get(partition)!;
      if (offset > (claim.next ?? 0)) claim.next = offset;
    }
    // A rebalance that this poll found is announced from another handle in the same turn of the event loop.
    await setImmediate();
    while (this.#rebalances.length > 0) await this.#rebalance();
  }

  async #rebalance(): Promise<void> {
    const [{ assign, partitions }] = this.#rebalances;
    for (const { partition } of assign ? [] : partitions) {
      const claim = this.#claims.get(partition);
      if (claim) claim.held = false;
      this.#claims.delete(partition);
    }
    await this.#rewind();
    this.#rebalances.shift();
    if (assign) {
      this.consumer.incrementalAssign(partitions);
      for (const { partition } of partitions) this.#claims.set(partition, { partition, held: true });
      this.joined = true;
    } else this.consumer.incrementalUnassign(partitions);
    if (partitions.length > 0) log.info({ group: this.leg.group, partitions: this.#claims.size }, 'rebalanced');
  }

  /**
   * A rebalance makes librdkafka drop what it had fetched ahead. In a partition from which nothing was consumed yet,
   * it would then go on from after the dropped records, so each partition that stays is put back where it belongs.
   */
  async #rewind(): Promise<void> {
    const { consumer } = this;
    const claims = [...this.#claims.values()];
    const unread = this.#places(claims.filter(({ next }) => next === undefined));
    const committed = await new Promise<TopicPartitionOffset[]>((resolve, reject) => {
      if (unread.length === 0) return resolve([]);
      consumer.committed(unread, 2 * PATIENCE, (error, offsets) => (error ? reject(error) : resolve(offsets)));
    });
    for (const { partition, next } of claims) {
      const offset = next ?? committed.find((each) => each.partition === partition)?.offset ?? BEGINNING;
      await promisify(consumer.seek)
        .call(consumer, { topic: this.leg.from, partition, offset }, PATIENCE)
        .catch((error: LibrdKafkaError) => (error.code === NOT_FETCHING ? undefined : Promise.reject(error)));
    }
  }

  /** Closing waits for every rebalance to be answered. */
  #letGo(): void {
    for (const { assign, partitions } of this.#rebalances.splice(0)) {
      try {
        if (assign && this.consumer.isConnected()) this.consumer.incrementalAssign(partitions);
        else this.consumer.incrementalUnassign(assign ? [] : partitions);
      } catch (error) {
        log.debug({ err: error }, 'a rebalance was overtaken by closing');
      }
    }
  }

  #places(claims: Iterable<Claim>): TopicPartition[] {
    return Array.from(claims, ({ partition }) => ({ topic: this.leg.from, partition }));
  }
}
