/** Brings one file of a hub model into the cache. */
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { log } from '../log.js';
import { sha256 } from './checksum.js';
import type { CachedModel } from './hub-cache.js';
import { download, type Listing, lookUp, type RemoteFile, sizeOf } from './hub-client.js';
import { hubUrl } from './hub-settings.js';
import { withLock } from './lock.js';
import { type Progress, showProgress } from './progress.js';

/** A smaller file comes too soon to be worth a bar or a log line. */
const SHOW_FROM_BYTES = 10e6;

export interface FileOptions {
  /** A commit. Without one, the file is that of `main` as it was when this model was first fetched. */
  revision?: string;
  /** The file is refused unless it has this checksum. */
  sha256?: string;
  /** Told of the kilobytes that have come. Without it, there is a bar on a terminal, and log lines elsewhere. */
  progress?: Progress;
  signal?: AbortSignal;
}

export interface Wanted extends FileOptions {
  model: string;
  name: string;
  cache: CachedModel;
}

/** Some mirrors serve only `main`. It stands in for a commit if it is that commit, or a checksum will vouch for it. */
async function find({ model, name, cache, revision, sha256: checksum, signal }: Wanted): Promise<Listing> {
  const commit = revision ?? (checksum ? 'main' : await cache.main());
  const exact = commit === 'main' ? undefined : await lookUp(model, commit, name, signal);
  if (exact) return exact;
  const main = await lookUp(model, 'main', name, signal);
  if (!main) throw new Error(`${hubUrl()} has no such model, and there is no such folder; check the name`);
  if (!revision) await cache.setMain(main.commit);
  else if (main.commit !== revision && !(checksum && main.file)) {
    throw new Error(`${hubUrl()} lacks its commit ${revision}`);
  }
  return main;
}

/** One process downloads, while any others wait and report how far it has come. */
async function store(wanted: Wanted, commit: string, file: RemoteFile, progress?: Progress): Promise<string> {
  const { model, name, cache, signal } = wanted;
  const expected = wanted.sha256 ?? file.sha256;
  const part = cache.blob(`${sha256(file.etag ?? file.url)}.headwater.incomplete`);
  const phase = `${basename(model)} ${name} (kB)`;
  const onBytes = (received: number): void =>
    progress?.(phase, Math.ceil(received / 1000), Math.ceil((file.size ?? received) / 1000));

  async function work(): Promise<string> {
    if (expected && existsSync(cache.blob(expected))) return cache.addToSnapshot(commit, name, cache.blob(expected));
    if (!expected && existsSync(cache.snapshot(commit, name))) return cache.snapshot(commit, name);
    const resumed = existsSync(part);
    const found = await download(file, part, { onBytes, signal });
    if (expected && found !== expected) {
      await rm(part);
      // The damage may be in what an earlier try left.
      if (resumed) return work();
      throw new Error(`what ${hubUrl()} sent has the SHA-256 ${found}, and ${expected} is needed`);
    }
    await rename(part, cache.blob(found));
    return cache.addToSnapshot(commit, name, cache.blob(found));
  }
  return withLock(part, work, { wait: true, signal, onWait: async () => onBytes(await sizeOf(part)) });
}

/** Undefined if the model has no such file. */
export async function fetchIntoCache(wanted: Wanted): Promise<string | undefined> {
  const { model, name, cache, progress } = wanted;
  const { commit, file } = await find(wanted);
  if (!file) {
    await cache.addAbsence(commit, name);
    return undefined;
  }
  if (wanted.sha256 && file.sha256 && wanted.sha256 !== file.sha256) {
    throw new Error(`${hubUrl()} has it with the SHA-256 ${file.sha256}, and ${wanted.sha256} is needed`);
  }
  if (progress || (file.size ?? Infinity) < SHOW_FROM_BYTES) return store(wanted, commit, file, progress);
  if (!process.stderr.isTTY) log.info({ model, file: name, bytes: file.size, to: cache.folder }, 'downloading');
  const shown = showProgress();
  return store(wanted, commit, file, shown.report).finally(shown.stop);
}
