/** Keeps converted models on disk, since merging and quantising a pretrained one takes many seconds. */
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf } from '../errors.js';
import { log } from '../log.js';
import { inCache } from '../storage/cache.js';
import type { OnnxGraph } from './onnx-graph.js';

/** Each retraining and upgrade leaves hundreds of megabytes behind, so a model that is not opened for so long goes. */
const UNUSED_MS = 30 * 24 * 3600 * 1000;

async function removeUnused(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const found = await stat(join(folder, name)).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > UNUSED_MS) await rm(join(folder, name), { force: true });
  }
}

/** The file of a graph with the weights that `id` stands for, or undefined if the cache cannot be written. */
export async function cachedModel(graph: OnnxGraph, id: string): Promise<string | undefined> {
  const file = inCache('converted', `${hash('sha256', `${id} ${graph.fingerprint()}`).slice(0, 32)}.onnx`);
  if (existsSync(file)) {
    // A cache that cannot be written still serves.
    await utimes(file, new Date(), new Date()).catch(() => {});
    return file;
  }
  try {
    await mkdir(dirname(file), { recursive: true });
    await removeUnused(dirname(file));
    const { buffer, byteOffset, byteLength } = graph.serialise();
    await writeFileAtomic(file, Buffer.from(buffer, byteOffset, byteLength));
    return file;
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    log.warn({ reason: messageOf(error) }, 'cannot keep the converted model, so every start converts it again');
    return undefined;
  }
}

/** Drops a file that cannot be opened, so that the next start converts the model again. */
export async function discard(file: string): Promise<undefined> {
  log.warn({ file }, 'a converted model is damaged, and is made afresh');
  await rm(file, { force: true }).catch(() => {});
}
