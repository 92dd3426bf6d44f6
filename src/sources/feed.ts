/** A source of live posts: a network's stream, or a file or standard input that holds the same JSON. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReadOptions } from '../corpus/options.js';
import { type Input, isPost } from '../corpus/post.js';
import { readInputs } from '../corpus/read.js';
import type { Fields } from '../corpus/row.js';
import { socialInput } from '../corpus/social/networks.js';
import { HeadwaterError } from '../errors.js';
import { jetstreamEvents, type JetstreamOptions } from './jetstream.js';
import { mastodonEvents, type MastodonOptions, STREAMING_PATH } from './mastodon.js';

export type FeedOptions = JetstreamOptions & MastodonOptions & ReadOptions;

const PUBLIC_JETSTREAM = 'wss://jetstream2.us-east.bsky.network/subscribe';
const SLICE = 256;

/** Likes, notifications and the like are most of a stream, and no result is owed for them. */
async function* postsAmong(batches: AsyncIterable<Fields[]>): AsyncIterable<Input[]> {
  for await (const events of batches) {
    const inputs = events.flatMap((event) => socialInput(event, randomUUID()) ?? []);
    yield inputs.filter((input) => isPost(input) || input.reason !== 'not a post');
  }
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

/** Checks the source at once, and connects when the first batch is asked for. */
export function openFeed(source: string, options: FeedOptions): AsyncIterable<Input[]> {
  const address = source === 'bluesky' ? PUBLIC_JETSTREAM : source;
  const isLive = /^(?:wss?|https?):\/\//i.test(address);
  if (isLive && !URL.canParse(address)) throw new HeadwaterError('bad-option', "the feed's address is not a valid URL");
  const url = isLive ? new URL(address) : undefined;
  if (url?.protocol.startsWith('ws') && !url.pathname.startsWith(STREAMING_PATH))
    return postsAmong(jetstreamEvents(url, options));
  if (options.cursor !== undefined || options.cursorFile !== undefined) {
    throw new HeadwaterError('bad-option', 'only Jetstream has a cursor; leave out --cursor and --cursor-file');
  }
  return url ? postsAmong(mastodonEvents(url, options)) : untilAborted(readInputs([source], options), options.signal);
}

/** Hands a feed's posts over in order, and asks for more only when `deliver` has made the last ones safe. */
export async function pump(feed: AsyncIterable<Input[]>, deliver: (inputs: Input[]) => Promise<void>): Promise<void> {
  for await (const inputs of feed) {
    for (let start = 0; start < inputs.length;) {
      try {
        await deliver(inputs.slice(start, start + SLICE));
        start += SLICE;
      } catch (error) {
        if (!(error instanceof HeadwaterError) || error.code !== 'overloaded') throw error;
        await sleep(250);
      }
    }
  }
}
