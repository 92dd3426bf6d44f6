/** The API's OpenAPI description. Its request schemas are the ones that check requests. */
import { z } from 'zod';
import { FEED_STATES } from '../feed-status.js';
import { resultSchema } from '../stages/result.js';
import { STAGE_NAMES } from '../stages/stage.js';
import { OUTCOMES } from './queue.js';
import { REFUSALS } from './refusal.js';
import { approval, correction, exportQuery, listQuery, MAX_POSTS, writeOptions } from './requests.js';

const DESCRIPTION =
  'Writes headlines for short Chinese and English texts. Chatter is `filtered` with the reason `no news`. ' +
  'When no headline passes the check, the result is `filtered` with the reason `needs review`: ' +
  '`headline` is null, and `suggestion` and `confidence` give the best attempt.';

const post = z.looseObject({
  text: z.string(),
  id: z.union([z.string(), z.int()]).optional().describe('A random UUID if absent.'),
  score: z.number().optional().describe("LCSTS's relevance label, 1 to 5, in a post that has no other fields."),
});
const posts = z.array(z.union([post, z.string()])).max(MAX_POSTS);

const stage = z.object({
  stage: z.enum(STAGE_NAMES),
  members: z.int(),
  lag: z.number().describe('Records waiting.'),
  rate: z.number().describe('Records a second, lately.'),
});

const feed = z.object({ state: z.enum(FEED_STATES), reason: z.string().optional() });
const health = z.object({ status: z.literal('ok') });
const stored = z.object({ id: z.string(), text: z.string(), headline: z.string() });

const row = z.object({
  outcome: z.enum(OUTCOMES),
  time: z.number().describe('When its result came, in milliseconds since 1970.'),
  text: z.string().nullable().describe('The post, or in the list its start. Null if the server never saw it.'),
  result: resultSchema,
});
const openRow = row.extend({
  opening: z.string().optional().describe('The part that the generator reads, if not all.'),
});
const changes = z.object({
  cursor: z.string().describe('Send it as `after`, for the changes that follow these.'),
  whole: z.boolean().describe('True if `rows` is the whole queue, and replaces all that you hold.'),
  gone: z.array(z.string()).describe('The ids of rows that have left. Apply these first.'),
  rows: z.array(row),
});

const BY_ID = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];

function inQuery(schema: z.ZodObject): object[] {
  return Object.entries(z.toJSONSchema(schema).properties!).map(([name, own]) => ({ name, in: 'query', schema: own }));
}

function json(schema: z.ZodType): object {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return { 'application/json': { schema: rest } };
}

function text(type: string): object {
  return { [type]: { schema: { type: 'string' } } };
}

function operation(
  operationId: string,
  summary: string,
  [status, content]: [number, object?],
  refusals: (keyof typeof REFUSALS)[],
  body?: z.ZodType,
): object {
  const refused = [403 as const, ...refusals].map((code) => [code, { $ref: `#/components/responses/${code}` }]);
  return {
    operationId,
    summary,
    ...(body && { requestBody: { required: true, content: json(body) } }),
    ...(!refusals.includes(401) && { security: [] }),
    responses: { [status]: { description: 'Done.', content }, ...Object.fromEntries(refused) },
  };
}

export function describeApi(hasToken: boolean): object {
  const results = z.array(resultSchema);
  const error = json(z.object({ error: z.string() }));
  return {
    openapi: '3.1.0',
    info: { title: 'Headwater', version: '1', description: DESCRIPTION },
    security: hasToken ? [{ token: [] }] : [],
    paths: {
      '/v1/headlines': {
        post: operation(
          'writeHeadlines',
          'One result for one post, a list for a list, or {results} for {posts}',
          [200, json(z.union([resultSchema, results, z.object({ results })]))],
          [400, 401, 413, 415, 429, 500, 503],
          z.union([post.extend(writeOptions.shape), posts, writeOptions.extend({ posts })]),
        ),
      },
      '/v1/results': {
        get: operation(
          'streamResults',
          'Each live result from now on, or from Last-Event-ID, as JSON in a server-sent event',
          [200, text('text/event-stream')],
          [401, 429],
        ),
      },
      '/v1/queue': {
        parameters: inQuery(z.object({ after: z.string() })),
        get: operation(
          'readQueue',
          'Recent posts with their results, or what has changed among them',
          [200, json(changes)],
          [401],
        ),
      },
      '/v1/queue/{id}': {
        parameters: BY_ID,
        get: operation('readRow', 'One whole post with its result', [200, json(openRow)], [401, 404]),
      },
      '/v1/queue/{id}/headline': {
        parameters: BY_ID,
        put: operation(
          'publishHeadline',
          "Publishes an editor's headline as the post's new result, and keeps it as an approval",
          [200, json(z.object({ replaced: z.string().nullable(), notKept: z.string().nullable() }))],
          [400, 401, 404, 409, 413, 415, 429, 503],
          correction,
        ),
        delete: operation(
          'withdrawHeadline',
          "Publishes a result with the reason `withdrawn`, and withdraws the post's approval",
          [204],
          [401, 404, 429, 503],
        ),
      },
      '/v1/templates.jsonl': {
        parameters: inQuery(exportQuery),
        get: operation(
          'exportTemplates',
          'The approvals, as pairs to train on',
          [200, text('application/jsonl')],
          [400, 401, 503],
        ),
      },
      '/v1/templates': {
        get: {
          ...operation(
            'listTemplates',
            'The approvals, latest first',
            [200, json(z.object({ total: z.int(), templates: z.array(stored) }))],
            [400, 401, 503],
          ),
          parameters: inQuery(listQuery),
        },
        post: operation(
          'approveTemplate',
          'Approves a headline for a post, and its form for posts of the same pattern',
          [201, json(z.object({ id: z.string(), replaced: stored.nullable() }))],
          [400, 401, 413, 415, 503],
          approval,
        ),
      },
      '/v1/templates/{id}': {
        parameters: BY_ID,
        delete: operation('removeTemplate', 'Withdraws an approved template', [204], [401, 404, 503]),
      },
      '/v1/status': {
        get: operation(
          'readStatus',
          "Each stage's rate and lag, and the state of the server's feed",
          [200, json(z.object({ stages: z.array(stage), feed: feed.optional() }))],
          [401, 503],
        ),
      },
      '/health': {
        get: operation('checkHealth', 'Whether the pipeline can be reached', [200, json(health)], [503]),
      },
      '/metrics': {
        get: operation('readMetrics', "Metrics in Prometheus's text format", [200, text('text/plain')], [401]),
      },
    },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: Object.fromEntries(
        Object.entries(REFUSALS).map(([code, description]) => [code, { description, content: error }]),
      ),
    },
  };
}
