/** Turns a file or standard input, gzipped or not, into a stream of text. */
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { HeadwaterError, messageOf } from '../errors.js';

const CHUNK_BYTES = 1 << 17;

const ADVICE: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'this is a folder; name the files in it',
  EACCES: 'no permission to read it',
  Z_BUF_ERROR: 'the gzip data stops short; the file is incomplete',
  Z_DATA_ERROR: 'the gzip data is damaged',
};

export function nameOf(file: string): string {
  return file === '-' ? 'stdin' : file;
}

/** The error to show for a failure to read a file. */
export function unreadable(file: string, error: unknown): HeadwaterError {
  if (error instanceof HeadwaterError) return error;
  const why = ADVICE[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return new HeadwaterError('bad-input', `${nameOf(file)}: ${why}`, { cause: error });
}

/** Reads a stream until `enough` holds, and gives what it saw with the whole stream again. */
export async function peek<T>(
  source: AsyncIterable<T>,
  enough: (seen: T[]) => boolean,
): Promise<[T[], AsyncIterable<T>]> {
  const iterator = source[Symbol.asyncIterator]();
  const seen: T[] = [];
  do {
    const next = await iterator.next();
    if (next.done) break;
    seen.push(next.value);
  } while (!enough(seen));
  async function* whole(): AsyncIterable<T> {
    try {
      yield* seen;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [seen, whole()];
}

async function bytesOf(file: string): Promise<AsyncIterable<Buffer>> {
  const source = file === '-' ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const [seen, bytes] = await peek<Buffer>(source, (chunks) => Buffer.concat(chunks).length >= 2);
  const start = Buffer.concat(seen);
  if (start[0] !== 0x1f || start[1] !== 0x8b) return bytes;
  // An error on either side reaches whoever iterates the last stream.
  return pipeline(Readable.from(bytes), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

export async function* textOf(file: string, encoding = 'utf-8'): AsyncIterable<string> {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    for await (const bytes of await bytesOf(file)) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw unreadable(file, error);
    throw unreadable(file, notText(encoding));
  }
}

export function notText(encoding = 'utf-8'): Error {
  return new Error(
    `this is not ${encoding.toUpperCase()} text; name its encoding with --encoding (gb18030, big5, utf-16le, windows-1252), ` +
      'or save a spreadsheet as CSV',
  );
}
