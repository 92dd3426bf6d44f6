/** The server's routes, and what a failure becomes. */
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { getMimeType } from 'hono/utils/mime';
import { type ErrorCode, HeadwaterError } from '../errors.js';
import type { FeedStatus } from '../feed-status.js';
import { log } from '../log.js';
import type { Headliner, StageStatus } from '../runtime/headliner.js';
import { METRICS_CONTENT_TYPE } from '../runtime/metrics.js';
import { browserRules, sameSiteOnly, tokenOnly } from './access.js';
import { Headlines } from './headlines.js';
import { HttpMetrics } from './metrics.js';
import { describeApi } from './openapi.js';
import type { ReviewQueue } from './queue.js';
import { queueRoutes } from './queue-routes.js';
import { refusal } from './refusal.js';
import type { ResultStream } from './result-stream.js';
import { templateRoutes } from './template-routes.js';

/** The page's markup and styles, and its compiled scripts. */
const PAGE = [new URL('../../page/', import.meta.url), new URL('../page/', import.meta.url)];
const STATUS_OF: Partial<Record<ErrorCode, 400 | 429 | 503>> = {
  'bad-input': 400,
  overloaded: 429,
  kafka: 503,
  unavailable: 503,
  'no-hub': 503,
};
/** However many ask, the broker is asked for the stages' status at most this often. */
const STATUS_MS = 500;
/** A broker that says nothing for this long is reported as down. */
const STATUS_TIMEOUT_MS = 8000;

export interface Status {
  stages: StageStatus[];
  /** Only if the server reads a feed. */
  feed?: FeedStatus;
}

export interface AppParts {
  headliner: Headliner;
  stream: ResultStream;
  review: ReviewQueue;
  /** The most posts that may wait. */
  queue: number;
  token?: string;
  feed?: () => FeedStatus;
}

function refusalFor(error: Error): HTTPException {
  if (error instanceof HTTPException) return error;
  const status = error instanceof HeadwaterError ? STATUS_OF[error.code] : undefined;
  if (status) return refusal(status, error.message);
  log.error({ err: error }, 'a request failed');
  return refusal(500, "the pipeline failed; see the server's log");
}

export function createApp(parts: AppParts): Hono<{ Bindings: HttpBindings }> {
  const { headliner, stream, review, queue, token, feed } = parts;
  const app = new Hono<{ Bindings: HttpBindings }>();
  const headlines = new Headlines(headliner, queue);
  const metrics = new HttpMetrics();
  let latest: Promise<StageStatus[]> | undefined;
  async function status(): Promise<StageStatus[]> {
    latest ??= headliner.status().finally(() => setTimeout(() => (latest = undefined), STATUS_MS).unref());
    const stages = await Promise.race([latest, sleep(STATUS_TIMEOUT_MS, undefined, { ref: false })]);
    if (!stages) throw refusal(503, 'Kafka does not answer; check the brokers');
    return stages;
  }

  app.onError((error) => refusalFor(error).getResponse());
  app.notFound(() => refusal(404, 'no such path and method; see /openapi.json').getResponse());
  app.use(browserRules, async (context, next) => {
    await next();
    context.header('cache-control', 'no-store');
    metrics.response(context.res.status);
  });
  app.use(sameSiteOnly(Boolean(token)));

  const files = PAGE.flatMap((folder) => readdirSync(folder).map((name) => ({ name, folder })));
  for (const { name, folder } of files.filter((file) => !file.name.endsWith('.d.ts'))) {
    const content = readFileSync(new URL(name, folder), 'utf8');
    app.get(name === 'index.html' ? '/' : `/${name}`, (context) =>
      context.body(content, 200, { 'content-type': getMimeType(name)! }),
    );
  }
  const description = describeApi(Boolean(token));
  app.get('/openapi.json', (context) => context.json(description));
  app.get('/health', async (context) => {
    await status().catch(() => Promise.reject(refusal(503, 'the pipeline cannot be reached')));
    return context.json({ status: 'ok' });
  });

  // Everything from here on needs the token.
  app.use(tokenOnly(token));
  app.post('/v1/headlines', async (context) => {
    if (new URL(context.req.url).search) throw refusal(400, 'options go in the body, not in the address');
    return context.json(await headlines.answer(context.env.incoming));
  });
  // Hono answers HEAD by dropping the body of a GET, which would leave a listener that nobody reads.
  app.get('/v1/results', (context) =>
    context.req.method === 'HEAD'
      ? context.body(null)
      : stream.listen(() => context.env.outgoing.destroy(), context.req.header('last-event-id')),
  );
  app.get('/v1/status', async (context) => context.json({ stages: await status(), feed: feed?.() } satisfies Status));
  app.route('/v1', templateRoutes(headliner));
  app.route('/v1/queue', queueRoutes(headliner, review));
  app.get('/metrics', async (context) => {
    const texts = [(await headliner.metrics()).trimEnd(), await metrics.text(headlines.waiting, stream.size)];
    return context.body(texts.join('\n\n'), 200, { 'content-type': METRICS_CONTENT_TYPE });
  });
  return app;
}
