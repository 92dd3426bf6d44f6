/** Tells records from the transaction markers and aborted records that also take up offsets, by reading them. */
import type { Progress } from './admin.js';
import type { KafkaOptions } from './options.js';
import { Reader } from './reader.js';

/** Offsets sampled on each side of a group's place in a partition. */
const SAMPLE = 64;
/** Milliseconds after which a sample is given up, as it must be in an outage. */
const SAMPLE_TIME = 3000;

/** Whether any record waits for a group. */
export async function hasWaiting(
  options: KafkaOptions,
  topic: string,
  progress: readonly Progress[],
): Promise<boolean> {
  if (progress.every(({ next, end }) => next >= end)) return false;
  const starts = progress.map(({ next }) => next);
  const reader = await Reader.open(options, topic, starts, { brief: true });
  try {
    for await (const messages of reader.until(progress.map(({ end }) => end))) if (messages.length > 0) return true;
    return false;
  } finally {
    await reader.close();
  }
}

/** The share of the offsets about a group's place that are records; absent if there is no telling. */
export async function recordShareOf(
  options: KafkaOptions,
  topic: string,
  progress: readonly Progress[],
): Promise<number | undefined> {
  const starts = progress.map(({ low, next }) => Math.max(low, next - SAMPLE));
  const ends = progress.map(({ next, end }) => Math.min(end, next + SAMPLE));
  const offsets = ends.reduce((sum, end, partition) => sum + Math.max(0, end - starts[partition]), 0);
  if (offsets === 0) return undefined;
  const reader = await Reader.open(options, topic, starts, { brief: true });
  const limit = performance.now() + SAMPLE_TIME;
  let records = 0;
  try {
    for await (const messages of reader.until(ends)) {
      records += messages.filter(({ partition, offset }) => offset < ends[partition]).length;
      if (performance.now() > limit) return undefined;
    }
  } finally {
    await reader.close();
  }
  return records > 0 ? records / offsets : undefined;
}
