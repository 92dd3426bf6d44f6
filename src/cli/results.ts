/** Where results go: standard output, or a file that appears whole or not at all. */
import { randomUUID } from 'node:crypto';
import { fstatSync, rmSync, type Stats, statSync } from 'node:fs';
import { open, realpath, rename } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { HeadwaterError, messageOf } from '../errors.js';
import type { Result } from '../stages/result.js';
import { csv, jsonLines, type ResultFormat, table } from './result-formats.js';

export interface ResultWriter {
  /** Await each call before the next. */
  write(results: readonly Result[]): Promise<void>;
  /** Puts the file in place. */
  close(): Promise<void>;
  /** Leaves whatever was at the path before. */
  abort(): Promise<void>;
}

type Sink = Omit<ResultWriter, 'write'> & { write(text: string): Promise<void> };

/** `inputs` is every file that the command reads, so that none is written over. */
export async function openResults(
  output: string | undefined,
  inputs: readonly (string | undefined)[],
): Promise<ResultWriter> {
  if (output === undefined || output === '-')
    return formatted(standardOutput(), process.stdout.isTTY ? table() : jsonLines);
  if (/\.(?:tsv|xlsx?|parquet)(?:\.gz)?$/i.test(output)) {
    throw new HeadwaterError(
      'bad-option',
      `--output ${output}: results are JSON Lines or CSV; end the name in .jsonl or .csv`,
    );
  }
  return formatted(
    await writing(output, () => file(output, inputs)),
    /\.csv(?:\.gz)?$/i.test(output) ? csv : jsonLines,
  );
}

function formatted(sink: Sink, format: ResultFormat): ResultWriter {
  let first = true;
  async function write(results: readonly Result[]): Promise<void> {
    const text = format(results, first);
    first = false;
    await sink.write(text);
  }
  return {
    write: async (results) => (results.length > 0 ? write(results) : undefined),
    close: async () => write([]).then(sink.close),
    abort: sink.abort,
  };
}

async function writing<T>(output: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    const why = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'its folder does not exist' : messageOf(error);
    throw new HeadwaterError('bad-option', `cannot write ${output}: ${why}`, { cause: error });
  }
}

function standardOutput(): Sink {
  // A reader such as `head` has all that it wants. Other errors reach the write's callback.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' && process.exit());
  const write = (text: string): Promise<void> =>
    new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));
  return {
    write: (text) => writing('standard output', () => write(text)),
    close: async () => {},
    abort: async () => {},
  };
}

function isSameFile(target: Stats, input: string): boolean {
  const other = input === '-' ? fstatSync(0) : statSync(input, { throwIfNoEntry: false });
  return other?.dev === target.dev && other.ino === target.ino;
}

async function file(output: string, inputs: readonly (string | undefined)[]): Promise<Sink> {
  const existing = statSync(output, { throwIfNoEntry: false });
  if (existing?.isFile() && inputs.some((input) => input !== undefined && isSameFile(existing, input))) {
    throw new Error('it is also an input; choose another --output');
  }
  // A device or a pipe is written in place: renaming over it would replace it.
  const inPlace = existing && !existing.isFile();
  const target = existing?.isFile() ? await realpath(output) : output;
  const partial = inPlace ? target : `${target}.${randomUUID().slice(0, 8)}.partial`;
  const handle = await open(partial, inPlace ? 'w' : 'wx', existing?.mode);

  const discard = (): void => (inPlace ? undefined : rmSync(partial, { force: true }));
  const interrupted = (signal: NodeJS.Signals): void => {
    // A command that listens for the signal itself goes on to close or abort.
    if (process.listenerCount(signal) > 1) return;
    release();
    process.kill(process.pid, signal);
  };
  function release(): void {
    process.off('exit', discard).off('SIGINT', interrupted).off('SIGTERM', interrupted);
    discard();
  }
  process.on('exit', discard).prependListener('SIGINT', interrupted).prependListener('SIGTERM', interrupted);

  return {
    write: (text) =>
      writing(output, async () => handle.writeFile(/\.gz$/i.test(output) ? await promisify(gzip)(text) : text)),
    close: () =>
      writing(output, async () => {
        if (!inPlace) await handle.sync();
        await handle.close();
        if (!inPlace) await rename(partial, target);
        release();
      }),
    abort: () => handle.close().finally(release),
  };
}
