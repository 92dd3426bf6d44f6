/** What the API accepts: the limits, the schemas, and reading a body against them. */
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { MAX_ID } from '../corpus/inputs.js';
import { parseJson } from '../corpus/json.js';
import { refusal } from './refusal.js';

const MAX_BODY_BYTES = 1 << 20;
export const MAX_POSTS = 256;

export const writeOptions = z.object({
  explain: z
    .boolean()
    .optional()
    .describe('Adds `candidates` if the pipeline retrieves templates, and `gate` if the generator has gates.'),
  alternatives: z.int().min(0).max(10).optional().describe('Adds up to this many runners-up.'),
});

export const approval = z.object({
  id: z
    .string()
    .min(1)
    .max(MAX_ID)
    .optional()
    .describe('Replaces the template with this id. Made from the text if absent.'),
  text: z.string().trim().min(1).max(20_000),
  headline: z.string().trim().min(1).max(300),
});

export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error)
    throw refusal(400, error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '));
  return data;
}

/** Refuses an oversized body on its declared length, or else as soon as it has sent too much. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  const tooLarge = (): Error => refusal(413, `the body is over the limit of ${MAX_BODY_BYTES} bytes`);
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
  // A form on another site cannot send this type.
  if (!/^application\/json\s*(?:;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw refusal(415, 'send JSON, with "Content-Type: application/json"');
  }
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      if ((bytes += chunk.length) > MAX_BODY_BYTES) break;
      chunks.push(chunk);
    }
    if (bytes <= MAX_BODY_BYTES)
      return parseJson(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)));
  } catch {
    throw refusal(400, 'the body is not JSON in UTF-8');
  }
  throw tooLarge();
}
