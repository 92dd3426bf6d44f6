/** Starts and stops the HTTP server in front of either runtime. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { FeedStatus } from '../feed-status.js';
import { HeadwaterError, messageOf } from '../errors.js';
import { isLoopback } from '../loopback.js';
import type { Headliner } from '../runtime/headliner.js';
import { createApp } from './app.js';
import { ReviewQueue } from './queue.js';
import { ResultStream } from './result-stream.js';

export interface ServerOptions {
  /** 127.0.0.1 if absent. Any address but loopback needs a token. */
  host?: string;
  /** 0 takes any free port. */
  port?: number;
  /** What clients send as `Authorization: Bearer`. */
  token?: string;
  /** The most posts that may wait for their results. Past it, a request gets 429. */
  queue?: number;
  /** How the feed that this process reads is faring. */
  feed?: () => FeedStatus;
}

export interface Server {
  url: string;
  /** Answers what was accepted, then closes every connection. The headliner stays open. */
  close(): Promise<void>;
}

export const SERVER_DEFAULTS = { host: '127.0.0.1', port: 8080, queue: 1024 };
const MAX_CONNECTIONS = 4096;
/** For receiving a request, not for answering it. */
const REQUEST_MS = 30_000;

/** Throws if the options would expose the server. It needs no headliner, so it can come before the models load. */
export function checkExposure({ host = SERVER_DEFAULTS.host, token }: ServerOptions): void {
  if (token && /[^!-~]/.test(token))
    throw new HeadwaterError('bad-option', 'the token may hold only ASCII, without spaces');
  if (token || isLoopback(host)) return;
  throw new HeadwaterError(
    'bad-option',
    `other machines could reach "${host}"; set HEADWATER_TOKEN to a long random string`,
  );
}

export async function startServer(headliner: Headliner, options: ServerOptions = {}): Promise<Server> {
  checkExposure(options);
  const { host = SERVER_DEFAULTS.host, port = SERVER_DEFAULTS.port, queue = SERVER_DEFAULTS.queue, token } = options;
  const review = new ReviewQueue();
  const unwatchInputs = await headliner.watchInputs((input) => review.hearInput(input));
  const stream = new ResultStream();
  const unwatchResults = headliner.watch((result) => {
    review.hearResult(result);
    stream.announce(result);
  });
  function unwatch(): void {
    unwatchInputs();
    unwatchResults();
    stream.close();
  }
  const app = createApp({ headliner, stream, review, queue, token, feed: options.feed });
  const server = createServer(
    { requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS, connectionsCheckingInterval: 5000 },
    getRequestListener(app.fetch as Parameters<typeof getRequestListener>[0], { overrideGlobalObjects: false }),
  );
  server.maxConnections = MAX_CONNECTIONS;

  // Requests that change something and await their answer.
  const accepted = new Set<Promise<unknown>>();
  let closing = false;
  server.prependListener('request', (request, response) => {
    if (closing) response.setHeader('connection', 'close');
    if (request.method === 'GET') return;
    const answered: Promise<unknown> = new Promise((resolve) => response.once('close', resolve)).then(() =>
      accepted.delete(answered),
    );
    accepted.add(answered);
  });

  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    unwatch();
    throw new HeadwaterError('bad-option', `cannot listen: ${messageOf(error)}; choose another --host or --port`);
  }
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === 'IPv6' ? `[${address}]` : address}:${bound}`,
    async close() {
      closing = true;
      const closed = new Promise((resolve) => server.close(resolve));
      // A closed server no longer times out a client that stalls halfway through its request.
      const deadline = setTimeout(() => server.closeAllConnections(), 2 * REQUEST_MS);
      while (accepted.size > 0) await Promise.all(accepted);
      clearTimeout(deadline);
      unwatch();
      await new Promise(setImmediate);
      server.closeAllConnections();
      await closed;
    },
  };
}
