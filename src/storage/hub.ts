/** A pretrained model's files: from a folder, or from the Hugging Face hub by way of its clients' cache. */
import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { HeadwaterError, messageOf, rootCauseOf } from '../errors.js';
import { checksumOf, SHA256 } from './checksum.js';
import { CachedModel, COMMIT } from './hub-cache.js';
import type { FileOptions } from './hub-download.js';
import { hubCache, isOffline } from './hub-settings.js';

export { checksumOf };

/** Whether the text has the shape of a model's name on the hub: `owner/model`, or one of the old names with no owner. */
export function isHubName(text: string): boolean {
  return /^(?:\w[\w.-]*\/)?\w[\w.-]*$/.test(text) && !/--|\.\./.test(text);
}

/** The commit of a path that `modelFile` gave, where it is known. */
export function revisionOf(path: string): string | undefined {
  const [, kind, commit] = path.startsWith(hubCache() + sep) ? path.slice(hubCache().length + 1).split(sep) : [];
  return kind === 'snapshots' && COMMIT.test(commit) ? commit : undefined;
}

/** These may come from someone else's bundle or model, and become parts of paths. */
function checkRequest(source: string, name: string, { revision, sha256 }: FileOptions): void {
  const refuse = (why: string): never => {
    throw new HeadwaterError('bad-option', `model ${source}: ${why}`);
  };
  if (name.split(/[\\/]/).some((part) => ['', '.', '..'].includes(part))) refuse(`${name} is no file inside it`);
  if (revision !== undefined && !COMMIT.test(revision)) refuse(`the revision ${revision} is not a commit's full hash`);
  if (sha256 !== undefined && !SHA256.test(sha256)) refuse(`${sha256} is not a SHA-256`);
  if (!existsSync(source) && !isHubName(source)) refuse('there is no such folder, and it is no name on the hub');
}

async function folderFile(folder: string, name: string, sha256?: string): Promise<string | undefined> {
  const path = join(folder, name);
  if (!existsSync(path)) return undefined;
  if (!sha256 || sha256 === (await checksumOf(path))) return path;
  throw new HeadwaterError('bad-bundle', `${path} has changed; restore the file whose SHA-256 is ${sha256}`);
}

/**
 * The local path of one file of `source`, which is a folder if one exists, and else a name on the hub. It is undefined
 * if the model has no such file. What the cache knows costs no request. Whatever else keeps a file from coming is a
 * `no-hub` error.
 */
export async function modelFile(source: string, name: string, options: FileOptions = {}): Promise<string | undefined> {
  checkRequest(source, name, options);
  const { revision, sha256, signal } = options;
  if (existsSync(source)) return folderFile(resolve(source), name, sha256);

  const cache = new CachedModel(source);
  const commit = revision ?? (await cache.main());
  const path = cache.snapshot(commit, name);
  if (existsSync(path) && (!sha256 || sha256 === (await checksumOf(path)))) return path;
  if (sha256 && existsSync(cache.blob(sha256))) return cache.blob(sha256);
  if (existsSync(cache.absence(commit, name))) return undefined;

  try {
    if (isOffline()) throw new Error(`HF_HUB_OFFLINE is set, and it is not in ${hubCache()}`);
    const { fetchIntoCache } = await import('./hub-download.js');
    return await fetchIntoCache({ ...options, model: source, name, cache });
  } catch (error) {
    signal?.throwIfAborted();
    const { syscall } = ((error instanceof HeadwaterError ? error.cause : error) ?? {}) as NodeJS.ErrnoException;
    const why = syscall
      ? `${hubCache()} cannot be written (${rootCauseOf(error)}); set HF_HOME to a folder that can`
      : messageOf(error);
    throw new HeadwaterError('no-hub', `cannot get ${name} of ${source}: ${why}`, { cause: error });
  }
}
