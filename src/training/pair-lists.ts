/** For each pair, a short list of other pairs: its candidates, or the reranker's pick. Kept on disk. */
import { existsSync, readSync } from 'node:fs';
import { type FileHandle, open, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { NEAR_COPY, TemplateSearch } from '../retrieval/search.js';
import { termsOf } from '../text/tokens/terms.js';
import type { Job } from './job.js';

const CANDIDATES = 30;
const CHUNK = 256;

export class PairLists {
  private constructor(
    private readonly file: FileHandle,
    private readonly width: number,
  ) {}

  /** Opens the job's lists of this name, making them first if an earlier run did not. */
  static async open(
    job: Job,
    name: string,
    width: number,
    make: (pairs: number[]) => Promise<number[][]>,
  ): Promise<PairLists> {
    const path = join(job.folder, `${name}.i32`);
    if (!existsSync(path)) {
      const { size } = job.examples.pairs;
      const file = await open(`${path}.part`, 'w');
      try {
        for (let start = 0; start < size; start += CHUNK) {
          job.signal?.throwIfAborted();
          const lists = await make(Array.from({ length: Math.min(CHUNK, size - start) }, (_, i) => start + i));
          const rows = new Int32Array(lists.length * width).fill(-1);
          lists.forEach((list, i) => rows.set(list, i * width));
          await file.appendFile(new Uint8Array(rows.buffer));
          job.progress(name, start + lists.length, size);
        }
        await file.sync();
      } finally {
        await file.close();
      }
      await rename(`${path}.part`, path);
    }
    return new PairLists(await open(path), width);
  }

  of(pair: number): number[] {
    const row = new Int32Array(this.width);
    readSync(this.file.fd, row, 0, row.byteLength, pair * row.byteLength);
    return [...row].filter((other) => other >= 0);
  }

  close(): Promise<void> {
    return this.file.close();
  }
}

/** Each pair's candidates. None is the pair itself, a near copy of it, or a validation pair. */
export function openCandidates(job: Job): Promise<PairLists> {
  const { examples } = job;
  const held = new Set(examples.validation);
  const isFair = (other: number, likeness: number): boolean => likeness < NEAR_COPY && !held.has(other);
  let search: TemplateSearch | undefined;
  return PairLists.open(job, 'candidates', CANDIDATES, async (pairs) => {
    const index = (search ??= new TemplateSearch(examples.pairs));
    return pairs.map((pair) => index.search(termsOf(examples.textOf(pair)), CANDIDATES, isFair).map((hit) => hit.pair));
  });
}
