/** Short conversations with the cluster through kafkajs: offsets, members and settings. */
import kafkajs, { type Admin } from 'kafkajs';
import pRetry from 'p-retry';
import { HeadwaterError, messageOf } from '../../errors.js';
import { checkSettings, type KafkaOptions } from './options.js';
import { kafkajsSettings } from './settings.js';

/** Waiting does not mend these, so they count as a mistake in the settings. */
const REFUSED = /certificate|SASL|SSL|authenticat|authoriz/i;

/** The error with which a broker answered, if one did. */
function protocolErrorOf(error: unknown): { type: string; retriable: boolean } | undefined {
  const { type, retriable = false, cause } = (error ?? {}) as { type?: string; retriable?: boolean; cause?: unknown };
  return type ? { type, retriable } : cause ? protocolErrorOf(cause) : undefined;
}

/**
 * Whether a broker answered "not yet", as one does while a new partition gets its leader, or a new cluster its groups'
 * coordinators. kafkajs gives up on these.
 */
const isPassing = (error: Error): boolean =>
  protocolErrorOf(error)?.retriable ?? error.name === 'KafkaJSGroupCoordinatorNotFound';

/**
 * Connects for this work alone, because a connected kafkajs client runs a timer every millisecond.
 * The work may be done more than once.
 */
export async function withAdmin<Value>(options: KafkaOptions, work: (admin: Admin) => Promise<Value>): Promise<Value> {
  checkSettings(options);
  const retry = { retries: 4, initialRetryTime: 100, maxRetryTime: 1000 };
  const kafka = new kafkajs.Kafka({
    ...kafkajsSettings(options),
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: 5000,
    retry,
  });
  async function attempt(): Promise<Value> {
    const admin = kafka.admin({ retry });
    try {
      await admin.connect();
      return await work(admin);
    } finally {
      await admin.disconnect();
    }
  }
  try {
    return await pRetry(attempt, { retries: 20, minTimeout: 100, maxTimeout: 1000, shouldRetry: isPassing });
  } catch (error) {
    if (error instanceof HeadwaterError) throw error;
    const { errors, partitions } = error as { errors?: { type?: string }[]; partitions?: { error: unknown }[] };
    const first: unknown =
      errors?.find(({ type }) => type !== 'TOPIC_ALREADY_EXISTS') ?? partitions?.[0]?.error ?? error;
    const why = messageOf(first);
    const answer = protocolErrorOf(first)?.type;
    // A broker that answers has been reached, so the connection's settings are not at fault.
    const detail = answer
      ? `answered ${answer}: ${why}`
      : `cannot be used: ${why}; check the brokers, and the TLS and SASL settings`;
    throw new HeadwaterError(
      REFUSED.test(why) ? 'bad-option' : 'kafka',
      `Kafka at ${options.brokers.join()} ${detail}`,
    );
  }
}

/** For each partition, its first offset, and the offset up to which its transactions are decided. */
export async function boundsOf(admin: Admin, topic: string): Promise<{ low: number; high: number }[]> {
  const partitions = await admin.fetchTopicOffsets(topic);
  return partitions.toSorted((a, b) => a.partition - b.partition).map(({ low, high }) => ({ low: +low, high: +high }));
}

/** The same, in a conversation of its own. */
export function fetchBounds(options: KafkaOptions, topic: string): ReturnType<typeof boundsOf> {
  return withAdmin(options, (admin) => boundsOf(admin, topic));
}

/** Where a partition starts, where a group will go on reading it, and where it ends. */
export interface Progress {
  low: number;
  next: number;
  end: number;
}

export async function progressOf(admin: Admin, topic: string, groupId: string): Promise<Progress[]> {
  const [{ partitions }] = await admin.fetchOffsets({ groupId, topics: [topic] });
  const committed = new Map(partitions.map(({ partition, offset }) => [partition, Number(offset)]));
  const bounds = await boundsOf(admin, topic);
  return bounds.map(({ low, high }, partition) => ({
    low,
    next: Math.max(low, committed.get(partition) ?? 0),
    end: high,
  }));
}
