/** Reads files of any layout as one stream of inputs. */
import { access } from 'node:fs/promises';
import { basename } from 'node:path';
import { HeadwaterError } from '../errors.js';
import { log } from '../log.js';
import { PostReader } from './inputs.js';
import { formatByName, rowsOf } from './layout.js';
import type { ReadOptions } from './options.js';
import type { Input } from './post.js';
import type { Fields, Row } from './row.js';
import { nameOf, unreadable } from './text.js';

export type { ReadOptions } from './options.js';

/**
 * Gives one input for each record, in order, in batches of whatever has arrived; `-` is standard input.
 * A bad record becomes a rejected input. A file that cannot be read, or is ambiguous, throws a `HeadwaterError`.
 */
export async function* readInputs(files: readonly string[], options: ReadOptions = {}): AsyncIterable<Input[]> {
  if (options.summaries && files.length !== 1) {
    throw new HeadwaterError('bad-option', `--summaries pairs with one file of texts, but ${files.length} were given`);
  }
  // A mistyped name should not wait for the files before it to be processed.
  for (const file of files)
    if (file !== '-') await access(file).catch((error) => Promise.reject(unreadable(file, error)));
  const namesakes = new Map<string, number>();
  for (const file of files) {
    const name = basename(nameOf(file), '.gz');
    const count = (namesakes.get(name) ?? 0) + 1;
    namesakes.set(name, count);
    yield* readFile(file, count === 1 ? name : `${name}~${count}`, options);
  }
}

async function* readFile(file: string, idPrefix: string, options: ReadOptions): AsyncIterable<Input[]> {
  const reader = new PostReader(options);
  let count = 0;

  function inputOf(row: Row): Input {
    const spareId = `${idPrefix}:${++count}`;
    const input: Input =
      row.fault === undefined
        ? reader.read(row.fields, spareId)
        : { id: row.id ?? spareId, status: 'rejected', reason: row.fault };
    if ('status' in input && input.status === 'rejected') input.reason = `${placeOf(file, row)}: ${input.reason}`;
    return input;
  }

  try {
    for await (const rows of await rowsOf(file, options)) if (rows.length > 0) yield rows.map(inputOf);
  } catch (error) {
    throw unreadable(file, error);
  }
  if (count === 0) log.warn({ file: nameOf(file) }, 'the file has no records');
}

function placeOf(file: string, row: Row): string {
  return `${nameOf(file)} ${formatByName(file) === 'parquet' ? 'row' : 'line'} ${row.line}`;
}

/** Gives each record's fields as they are, with its place. `textField` tells a table's header. A bad record throws. */
export async function* readRecords(
  file: string,
  options: ReadOptions = {},
): AsyncIterable<{ where: string; fields: Fields }> {
  try {
    for await (const rows of await rowsOf(file, options)) {
      for (const row of rows) {
        if (row.fault !== undefined) throw new HeadwaterError('bad-input', `${placeOf(file, row)}: ${row.fault}`);
        yield { where: placeOf(file, row), fields: row.fields };
      }
    }
  } catch (error) {
    throw unreadable(file, error);
  }
}
