/** The pipeline file: its schema, and finding and reading one. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, extname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { z } from 'zod';
import { HeadwaterError, messageOf } from '../errors.js';
import { LANGUAGES } from '../text/language.js';
import { STAGE_NAMES } from './stage.js';

const SHIPPED = fileURLToPath(new URL('../../pipelines/', import.meta.url));

const route = z.strictObject({
  model: z.string(),
  templates: z.string().optional(),
  maxLength: z.int().min(2).max(200).optional(),
});

const schema = z.strictObject({
  languages: z
    .partialRecord(z.enum(LANGUAGES), route)
    .refine((routes) => Object.keys(routes).length > 0, 'name at least one language'),
  stages: z
    .array(z.enum(STAGE_NAMES))
    .min(1)
    .refine((names) => STAGE_NAMES.filter((name) => names.includes(name)).join() === names.join(), {
      error: `list each stage once, in the order ${STAGE_NAMES.join(', ')}`,
    })
    .refine((names) => names.includes('vocabulary') || names.join() === 'filter', 'later stages need vocabulary')
    .refine((names) => names.includes('retrieve') || !names.includes('rerank'), 'rerank needs retrieve')
    .default([...STAGE_NAMES]),
  form: z.enum(['readable', 'corpus']).default('readable'),
  filter: z.strictObject({ minScore: z.number().default(3) }).prefault({}),
  vocabulary: z.strictObject({ minCoverage: z.number().min(0).max(1).default(0.4) }).prefault({}),
  retrieve: z.strictObject({ candidates: z.int().min(1).max(100).default(30) }).prefault({}),
  generate: z
    .strictObject({
      beam: z.int().min(1).max(16).default(5),
      /** Of a generator with at least twice as many words, only so many and the post's own are scored. */
      shortlist: z.int().min(8).nullable().default(12_500),
      /** What `train` makes for this pipeline. In use, the bundle decides. */
      architecture: z.enum(['biset', 'unilm']).default('biset'),
    })
    .prefault({}),
});

export type Pipeline = z.infer<typeof schema> & { name: string };

/** Reads a shipped pipeline by name, or a YAML file by path. Its paths come back absolute. */
export async function readPipeline(nameOrPath = 'default'): Promise<Pipeline> {
  const shipped = resolve(SHIPPED, `${nameOrPath}.yaml`);
  const file = /^[\w-]+$/.test(nameOrPath) && existsSync(shipped) ? shipped : resolve(nameOrPath);
  let pipeline;
  try {
    pipeline = schema.parse(parse(await readFile(file, 'utf8')));
  } catch (error) {
    const why = error instanceof z.ZodError ? `\n${z.prettifyError(error)}` : messageOf(error);
    const hint = existsSync(file)
      ? ''
      : '; give default, lcsts, gigaword, lcsts-bert, gigaword-bert or the path of a YAML file';
    throw new HeadwaterError('bad-pipeline', `pipeline ${nameOrPath}: ${why}${hint}`, { cause: error });
  }
  const located = (path: string): string => resolve(dirname(file), path.replace(/^~(?=\/)/, homedir));
  for (const each of Object.values(pipeline.languages)) {
    each.model = located(each.model);
    each.templates &&= located(each.templates);
  }
  return { name: basename(file, extname(file)), ...pipeline };
}
