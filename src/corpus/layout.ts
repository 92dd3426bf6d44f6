/** Tells a file's layout, and hands it to that layout's reader. */
import { documents, lcstsFields } from './layouts/documents.js';
import { jsonLines, pairedLines, plainLines } from './layouts/one-a-line.js';
import { linesOf, withLineFeeds } from './lines.js';
import type { ReadOptions } from './options.js';
import type { Row } from './row.js';
import { nameOf, peek, textOf } from './text.js';

export async function rowsOf(file: string, options: ReadOptions): Promise<AsyncIterable<Row[]>> {
  const open = (path: string): AsyncIterable<string> => withLineFeeds(textOf(path, options.encoding));
  if (options.summaries) {
    return pairedLines(linesOf(open(file)), linesOf(open(options.summaries)), nameOf(options.summaries));
  }
  const [seen, text] = await peek(open(file), (chunks) => /\S/.test(chunks.join('')));
  const head = seen.join('').trimStart();
  if (head.startsWith('{')) return jsonLines(linesOf(text));
  return /^<doc/.test(head) ? documents(linesOf(text), lcstsFields) : plainLines(linesOf(text));
}
