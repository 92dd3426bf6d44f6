/** What `serve` and `feed` share: either runtime, a feed's options, and stopping on a signal. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { Headliner } from '../runtime/headliner.js';
import type { FeedOptions } from '../sources/feed.js';
import { POLL_SECONDS } from '../sources/rss.js';
import { sha256 } from '../storage/checksum.js';
import { type KafkaFlags, kafkaOptions, withKafkaOptions } from './kafka-options.js';
import { positiveInteger, type StageFlags, stageOptions, withStageOptions } from './options.js';
import { type ReadFlags, readOptions, withKeepOption, withReadOptions } from './read-options.js';

export interface LiveFlags
  extends StageFlags, KafkaFlags, ReadFlags, Pick<FeedOptions, 'cursor' | 'cursorFile' | 'interval'> {
  workers?: number;
  state?: string;
}

function microseconds(value: string): number {
  if (/^\d{1,16}$/.test(value)) return Number(value);
  if (/^\d{4}-\d\d-\d\dT.*(?:Z|[+-]\d\d:\d\d)$/.test(value) && Date.parse(value) > 0) return Date.parse(value) * 1000;
  throw new InvalidArgumentError('Give Unix microseconds, or a time such as 2026-07-04T14:00:00Z.');
}

function pollSeconds(value: string): number {
  if (positiveInteger(value) > 604_800) throw new InvalidArgumentError('Give at most a week, which is 604800.');
  return Number(value);
}

export function withLiveOptions(command: Command): Command {
  command.option(
    '--state <folder>',
    "where a feed's place and, without Kafka, approvals are kept (default: the user's own state folder)",
  );
  withReadOptions(withKeepOption(command.optionsGroup('Reading a feed:')))
    .option('--interval <seconds>', 'the time between polls of an RSS or Atom address', pollSeconds, POLL_SECONDS)
    .option('--cursor <time>', 'where Jetstream starts: Unix microseconds or an ISO time (default: now)', microseconds)
    .option('--cursor-file <file>', "keeps Jetstream's cursor, so that a restart misses nothing");
  withStageOptions(command.optionsGroup('Without Kafka (with it, only --pipeline counts):')).option(
    '--workers <count>',
    'the most processes that hold models (default: one for each core)',
    positiveInteger,
  );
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

/** The folder given, or else the one in which this platform's programs keep their state. */
export function stateFolder({ state }: LiveFlags): string {
  const usual: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), 'Library', 'Application Support'),
    win32: process.env.LOCALAPPDATA,
  };
  const parent = process.env.XDG_STATE_HOME || usual[process.platform] || join(homedir(), '.local', 'state');
  return state ?? join(parent, 'headwater');
}

/** Each source has a folder of its own for each place that its posts go to. */
function stateOf(source: string, flags: LiveFlags): string {
  const destination = flags.brokers ? kafkaOptions(flags).prefix : null;
  return join(stateFolder(flags), 'feeds', sha256(JSON.stringify([source, destination])).slice(0, 16));
}

export function feedOptions(source: string, flags: LiveFlags, signal: AbortSignal): FeedOptions {
  const { cursor, cursorFile, interval } = flags;
  const token = process.env.MASTODON_TOKEN;
  return { ...readOptions(flags), cursor, cursorFile, interval, signal, token, state: stateOf(source, flags) };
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
