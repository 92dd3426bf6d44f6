/** Reads files of any layout as one stream of inputs. */
import { HeadwaterError } from '../errors.js';
import { log } from '../log.js';
import { Doubts } from './doubts.js';
import { inputFiles } from './files.js';
import { PostReader } from './inputs.js';
import { formatByName, rowsOf } from './layout.js';
import type { ReadOptions } from './options.js';
import { type Input, isPost, type Post } from './post.js';
import { RecentSet } from './recent-set.js';
import type { Fields, Row } from './row.js';
import { honouringAccounts, MOST_HIDDEN_ACCOUNTS } from './social/jetstream.js';
import { nameOf, unreadable } from './text.js';

export type { ReadOptions } from './options.js';

/** How many of a file's first records are looked over before any is given. */
const SURVEYED = 200;

/**
 * Gives one input for each record, in order, in batches of whatever has arrived. A name is a file, a folder, a pattern,
 * or `-` for standard input.
 * A bad record becomes a rejected input. A file that cannot be read, or is ambiguous, throws a `HeadwaterError`.
 */
export async function* readInputs(names: readonly string[], options: ReadOptions = {}): AsyncIterable<Input[]> {
  const files = await inputFiles(names);
  if (options.summaries && files.length !== 1) {
    throw new HeadwaterError('bad-option', `--summaries pairs with one file of texts, but ${files.length} were given`);
  }
  const namesakes = new Map<string, number>();
  const hidden = new RecentSet(MOST_HIDDEN_ACCOUNTS);
  for (const file of files) {
    const name = file.name.replace(/\.(?:gz|zstd?)$/, '');
    const count = (namesakes.get(name) ?? 0) + 1;
    namesakes.set(name, count);
    for await (const inputs of readFile(file.path, count === 1 ? name : `${name}~${count}`, options)) {
      yield inputs.map((input) => honouringAccounts(input, hidden));
    }
  }
}

async function* readFile(file: string, idPrefix: string, options: ReadOptions): AsyncIterable<Input[]> {
  const reader = new PostReader(options);
  const doubts = new Doubts(nameOf(file), options);
  let count = 0;

  function inputOf(row: Row): Input {
    const spareId = options.format === 'file' ? idPrefix : `${idPrefix}:${++count}`;
    const input: Input =
      row.fault === undefined
        ? reader.read(row.fields, spareId, row.url)
        : { id: row.id ?? spareId, status: 'rejected', reason: row.fault };
    if ('status' in input && input.status === 'rejected') input.reason = `${placeOf(file, row)}: ${input.reason}`;
    return input;
  }

  try {
    for await (const rows of await rowsOf(file, options)) {
      if (rows.length === 0) continue;
      if (count === 0) reader.survey(rows.slice(0, SURVEYED));
      const inputs = rows.map(inputOf);
      doubts.see(inputs, reader.ignoresScore);
      yield inputs;
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  doubts.close();
}

function placeOf(file: string, row: Row): string {
  return `${nameOf(file)} ${formatByName(file) === 'parquet' ? 'row' : 'line'} ${row.line}`;
}

/** For commands that give no result for each record: keeps the posts, and logs and counts the malformed records. */
export function postsOnly(inputs: readonly Input[], count: { rejected: number }): Post[] {
  for (const input of inputs) {
    if (isPost(input) || input.status !== 'rejected') continue;
    count.rejected++;
    log.warn({ id: input.id }, input.reason);
  }
  return inputs.filter(isPost);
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
