/** The API's OpenAPI description. Its request schemas are the ones that check requests. */
import { z } from 'zod';
import { STAGE_NAMES } from '../stages/stage.js';
import { LANGUAGES } from '../text/language.js';
import { REFUSALS } from './refusal.js';
import { approval, MAX_POSTS, writeOptions } from './requests.js';

const post = z.looseObject({
  text: z.string(),
  id: z.union([z.string(), z.int()]).optional().describe('A random UUID if absent.'),
  score: z.number().optional().describe("A relevance label, for the pipeline's filter."),
});
const posts = z.array(z.union([post, z.string()])).max(MAX_POSTS);

export const resultSchema = z.object({
  id: z.string(),
  status: z.enum(['ok', 'filtered', 'rejected']),
  headline: z.string().nullable(),
  reason: z.string().nullable(),
  language: z.enum(LANGUAGES).nullable(),
  template: z.string().nullable().describe('The headline that guided the generator, if one did.'),
  model: z.string().nullable(),
  confidence: z.number().optional().describe('From 0 to 1.'),
  fallback: z.boolean().optional().describe("True when the headline is the post's own lead words."),
  alternatives: z.array(z.object({ headline: z.string(), confidence: z.number() })).optional(),
  candidates: z.array(z.object({ id: z.string(), headline: z.string(), score: z.number() })).optional(),
  gate: z.array(z.object({ word: z.string(), kept: z.number() })).optional(),
  text: z.string().optional().describe('From a pipeline that stops before generate.'),
  summary: z.string().optional(),
});

const stage = z.object({
  stage: z.enum(STAGE_NAMES),
  members: z.int(),
  lag: z.number().describe('Records waiting.'),
  rate: z.number().describe('Records a second, lately.'),
});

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
    info: { title: 'Headwater', version: '1', description: 'Writes headlines for short Chinese and English texts.' },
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
          'Each live result from now on, as JSON in a server-sent event',
          [200, text('text/event-stream')],
          [401, 429],
        ),
      },
      '/v1/templates': {
        post: operation(
          'approveTemplate',
          'Stores a headline as a template, for a pipeline that has the retrieve stage',
          [201, json(z.object({ id: z.string() }))],
          [400, 401, 413, 415, 503],
          approval,
        ),
      },
      '/v1/templates/{id}': {
        parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
        delete: operation('removeTemplate', 'Withdraws an approved template', [204], [400, 401, 503]),
      },
      '/v1/status': {
        get: operation(
          'readStatus',
          "Each stage's rate and lag",
          [200, json(z.object({ stages: z.array(stage) }))],
          [401, 503],
        ),
      },
      '/health': {
        get: operation(
          'checkHealth',
          'Whether the pipeline can be reached',
          [200, json(z.object({ status: z.literal('ok') }))],
          [503],
        ),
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
