/** A source of live posts: a network's stream, an RSS or Atom address, or a file or standard input that holds the same JSON. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { PostReader } from '../corpus/inputs.js';
import { type Input, isPost } from '../corpus/post.js';
import { readInputs } from '../corpus/read.js';
import type { Fields } from '../corpus/row.js';
import { isMastodonEvent } from '../corpus/social/mastodon.js';
import { hasCode, HeadwaterError } from '../errors.js';
import { jetstreamEvents, type JetstreamOptions } from './jetstream.js';
import { STREAMING_PATH } from './mastodon-gaps.js';
import { mastodonEvents, type MastodonOptions } from './mastodon.js';
import { rssInputs, type RssOptions } from './rss.js';
import { FeedState } from './state.js';
import { withWithdrawals } from './withdrawals.js';

export interface FeedOptions extends JetstreamOptions, MastodonOptions, RssOptions {
  /** The folder in which this feed, and no other, keeps its place and what it may have to withdraw. */
  state: string;
}

const PUBLIC_JETSTREAM = 'wss://jetstream2.us-east.bsky.network/subscribe';
const SLICE = 256;

async function* inputsOf(
  batches: AsyncIterable<Fields[]>,
  { keep, allowSensitive }: FeedOptions,
): AsyncIterable<Input[]> {
  const reader = new PostReader({ keep, allowSensitive });
  for await (const events of batches) {
    const known = events.filter((event) => 'time_us' in event || isMastodonEvent(event));
    yield known.map((event) => reader.read(event, randomUUID()));
  }
}

/** Likes, notifications and the like are most of a stream, and no result is owed for them. */
async function* postsAmong(batches: AsyncIterable<Input[]>): AsyncIterable<Input[]> {
  for await (const inputs of batches) yield inputs.filter((input) => isPost(input) || input.reason !== 'not a post');
}

/** A file's reader knows nothing of the signal, and standard input may never send another line. */
async function* untilAborted(batches: AsyncIterable<Input[]>, signal: AbortSignal): AsyncIterable<Input[]> {
  const iterator = batches[Symbol.asyncIterator]();
  while (!signal.aborted) {
    const next = await new Promise<IteratorResult<Input[]> | undefined>((resolve, reject) => {
      const abort = (): void => resolve(undefined);
      signal.addEventListener('abort', abort);
      iterator
        .next()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', abort));
    });
    if (!next || next.done) return;
    yield next.value;
  }
}

function kindOf({ protocol, pathname, searchParams }: URL, { format }: FeedOptions): 'jetstream' | 'mastodon' | 'rss' {
  if (pathname.includes(STREAMING_PATH)) return 'mastodon';
  if (protocol.startsWith('ws')) return 'jetstream';
  const isServer = pathname === '/' && [...searchParams.keys()].every((key) => key === 'access_token');
  return isServer && format !== 'rss' ? 'mastodon' : 'rss';
}

/** Checks the source at once, and connects when the first batch is asked for. */
export function openFeed(source: string, options: FeedOptions): AsyncIterable<Input[]> {
  const address = source === 'bluesky' ? PUBLIC_JETSTREAM : source;
  const isLive = /^(?:wss?|https?):\/\//i.test(address);
  if (isLive && !URL.canParse(address)) throw new HeadwaterError('bad-option', "the feed's address is not a valid URL");
  const url = isLive ? new URL(address) : undefined;
  const kind = url && kindOf(url, options);
  if (kind !== 'jetstream' && (options.cursor !== undefined || options.cursorFile !== undefined)) {
    throw new HeadwaterError('bad-option', 'only Jetstream has a cursor; leave out --cursor and --cursor-file');
  }
  const state = new FeedState(options.state);
  if (!url) options.onStatus?.({ state: 'connected' });
  if (!url) return withWithdrawals(untilAborted(readInputs([source], options), options.signal), state);
  if (kind === 'rss') return rssInputs(url, state, options);
  const events = kind === 'jetstream' ? jetstreamEvents(url, options) : mastodonEvents(url, state, options);
  return postsAmong(withWithdrawals(inputsOf(events, options), state));
}

/** Hands a feed's posts over in order, and asks for more only when `deliver` has made the last ones safe. */
export async function pump(feed: AsyncIterable<Input[]>, deliver: (inputs: Input[]) => Promise<void>): Promise<void> {
  for await (const inputs of feed) {
    for (let start = 0; start < inputs.length;) {
      try {
        await deliver(inputs.slice(start, start + SLICE));
        start += SLICE;
      } catch (error) {
        if (!hasCode(error, 'overloaded')) throw error;
        await sleep(250);
      }
    }
  }
}
