/** A model's training state, as one safetensors file that is replaced atomically. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { HeadwaterError, messageOf } from '../errors.js';
import { fromSafetensors, toSafetensors } from '../models/bundle/safetensors.js';
import type { Learning } from '../models/ops/ops.js';
import type { Weights } from '../models/ops/tensor.js';

const FORMAT = 'headwater-checkpoint 1';
const GROUPS = ['weights', 'first', 'second', 'best'] as const;

export interface Checkpoint extends Learning {
  /** The weights that did best in validation. */
  best: Weights;
  step: number;
  /** Each finished pass's validation score. */
  scores: number[];
}

export function saveCheckpoint(file: string, checkpoint: Checkpoint): Promise<void> {
  const tensors = GROUPS.flatMap((group) =>
    Object.entries(checkpoint[group]).map(([name, tensor]) => [`${group}/${name}`, tensor]),
  );
  const metadata = { format: FORMAT, step: String(checkpoint.step), scores: JSON.stringify(checkpoint.scores) };
  return writeFileAtomic(file, toSafetensors(Object.fromEntries(tensors), 'F32', metadata));
}

export async function loadCheckpoint(file: string): Promise<Checkpoint | undefined> {
  if (!existsSync(file)) return undefined;
  try {
    const { weights, metadata } = fromSafetensors(await readFile(file));
    if (metadata.format !== FORMAT) throw new Error(`its format is ${metadata.format}, not ${FORMAT}`);
    const groups: Record<(typeof GROUPS)[number], Weights> = { weights: {}, first: {}, second: {}, best: {} };
    for (const [key, tensor] of Object.entries(weights)) {
      const [group, name] = key.split('/');
      groups[group as keyof typeof groups][name] = tensor;
    }
    return { ...groups, step: Number(metadata.step), scores: JSON.parse(metadata.scores) };
  } catch (error) {
    const message = `checkpoint ${file} cannot be read (${messageOf(error)}); delete it to train that model afresh`;
    throw new HeadwaterError('bad-checkpoint', message, { cause: error });
  }
}
