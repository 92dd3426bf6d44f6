/** Where a command's output goes: standard output, or a file that appears whole or not at all. */
import { randomUUID } from 'node:crypto';
import { fstatSync, rmSync, type Stats, statSync } from 'node:fs';
import { open, realpath, rename } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { HeadwaterError, messageOf } from '../errors.js';

export interface Output {
  /** Await each call before the next. */
  write(text: string): Promise<void>;
  /** Puts the file in place. */
  close(): Promise<void>;
  /** Leaves whatever was at the path before. */
  abort(): Promise<void>;
}

/** Every file that the command reads, so that none is written over. */
export type InputFiles = readonly (string | undefined)[];

/** `-` is standard output. A name that ends in `.gz` is gzipped. */
export async function openOutput(output: string, inputs: InputFiles): Promise<Output> {
  return output === '-' ? standardOutput() : writing(output, () => file(output, inputs));
}

/** Checks the path first, since `make` may take long. */
export async function writeOutput(output: string, inputs: InputFiles, make: () => Promise<string>): Promise<void> {
  const sink = await openOutput(output, inputs);
  try {
    await sink.write(await make());
  } catch (error) {
    await sink.abort();
    throw error;
  }
  await sink.close();
}

async function writing<T>(output: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    const why = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'its folder does not exist' : messageOf(error);
    throw new HeadwaterError('bad-option', `cannot write ${output}: ${why}`, { cause: error });
  }
}

function standardOutput(): Output {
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

async function file(output: string, inputs: InputFiles): Promise<Output> {
  const existing = statSync(output, { throwIfNoEntry: false });
  if (existing?.isFile() && inputs.some((input) => input !== undefined && isSameFile(existing, input))) {
    throw new Error('it is also an input; choose another name');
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
