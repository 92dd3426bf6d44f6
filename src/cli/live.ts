/** What `serve` and `feed` share: either runtime, a feed's options, and stopping on a signal. */
import { type Command, InvalidArgumentError } from 'commander';
import type { Headliner } from '../runtime/headliner.js';
import type { FeedOptions } from '../sources/feed.js';
import { type KafkaFlags, kafkaOptions, withKafkaOptions } from './kafka-options.js';
import { positiveInteger, type StageFlags, stageOptions, withStageOptions } from './options.js';

export interface LiveFlags extends StageFlags, KafkaFlags, Pick<FeedOptions, 'cursor' | 'cursorFile'> {
  workers?: number;
  state?: string;
}

function microseconds(value: string): number {
  if (/^\d{1,16}$/.test(value)) return Number(value);
  if (/^\d{4}-\d\d-\d\dT.*(?:Z|[+-]\d\d:\d\d)$/.test(value) && Date.parse(value) > 0) return Date.parse(value) * 1000;
  throw new InvalidArgumentError('Give Unix microseconds, or a time such as 2026-07-04T14:00:00Z.');
}

export function withLiveOptions(command: Command): Command {
  command
    .option('--cursor <time>', 'where Jetstream starts: Unix microseconds or an ISO time (default: now)', microseconds)
    .option('--cursor-file <file>', "keeps Jetstream's cursor, so that a restart misses nothing");
  withStageOptions(command.optionsGroup('Without Kafka (with it, only --pipeline counts):'))
    .option('--workers <count>', 'the most processes that hold models (default: one for each core)', positiveInteger)
    .option('--state <folder>', 'keeps approved templates from one start to the next');
  return withKafkaOptions(command.optionsGroup('With Kafka:'));
}

export async function openRuntime(flags: LiveFlags): Promise<Headliner> {
  const { workers, state } = flags;
  if (!flags.brokers)
    return (await import('../runtime/embedded.js')).openEmbedded({ ...stageOptions(flags), workers, state });
  return (await import('../runtime/kafka/headliner.js')).openKafka({
    ...kafkaOptions(flags),
    pipeline: flags.pipeline,
  });
}

export function feedOptions({ cursor, cursorFile }: LiveFlags, signal: AbortSignal): FeedOptions {
  return { cursor, cursorFile, signal, token: process.env.MASTODON_TOKEN };
}

/** The first SIGINT or SIGTERM asks for an orderly stop. A second ends the process as usual. */
export function stopOnSignal(): AbortController {
  const stopping = new AbortController();
  function stop(): void {
    process.off('SIGINT', stop).off('SIGTERM', stop);
    stopping.abort();
  }
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return stopping;
}
