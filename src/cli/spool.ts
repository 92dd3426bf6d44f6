/** Results held in a file as JSON Lines, until all are known and the output can be made from them. */
import type { FileHandle } from 'node:fs/promises';
import type { Result } from '../stages/result.js';
import { jsonLines } from './result-formats.js';

const BLOCK_BYTES = 1 << 18;
const LINE_FEED = 0x0a;

export class Spool {
  /** The handle is open for reading and appending. Results begin at byte `start`. */
  constructor(
    private readonly handle: FileHandle,
    private readonly start = 0,
  ) {}

  append(results: readonly Result[]): Promise<void> {
    return this.handle.appendFile(jsonLines(results));
  }

  /** Whole lines, in blocks that depend only on the file's content, and not on how it came to be written. */
  async *blocks(): AsyncIterable<Buffer> {
    let rest = Buffer.alloc(0);
    for (let position = this.start; ;) {
      const { buffer, bytesRead } = await this.handle.read(Buffer.allocUnsafe(BLOCK_BYTES), 0, BLOCK_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      const bytes = Buffer.concat([rest, buffer.subarray(0, bytesRead)]);
      const end = bytes.lastIndexOf(LINE_FEED) + 1;
      rest = bytes.subarray(end);
      if (end > 0) yield bytes.subarray(0, end);
    }
  }

  async *results(): AsyncIterable<Result[]> {
    for await (const block of this.blocks()) yield linesIn(block).map((line) => JSON.parse(line));
  }

  /** Cuts off what a kill or a loss of power left unfinished, and gives the number of results that stand. */
  async mend(): Promise<number> {
    let count = 0;
    let end = this.start;
    for await (const block of this.blocks()) {
      const lines = linesIn(block);
      const damaged = lines.findIndex((line) => !isJson(line));
      for (const line of damaged < 0 ? lines : lines.slice(0, damaged)) {
        count++;
        end += Buffer.byteLength(line) + 1;
      }
      if (damaged >= 0) break;
    }
    await this.handle.truncate(end);
    return count;
  }
}

function linesIn(block: Buffer): string[] {
  return block.toString().split('\n').slice(0, -1);
}

function isJson(line: string): boolean {
  try {
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}
