/** Splits a stream of text into lines, in bounded memory. */
import { MAX_RECORD } from './row.js';

/** A line without its ending, or null in place of one that is over the limit. */
export type Line = string | null;

/** Makes every line ending a line feed, wherever the chunks happen to break. */
export async function* withLineFeeds(chunks: AsyncIterable<string>): AsyncIterable<string> {
  let afterReturn = false;
  for await (const chunk of chunks) {
    if (chunk === '') continue;
    const text: string = afterReturn && chunk[0] === '\n' ? chunk.slice(1) : chunk;
    afterReturn = text.endsWith('\r');
    yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }
}

/** Gives the lines that each chunk completes. A line is refused as soon as it passes the limit, not when it ends. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncIterable<Line[]> {
  let open = '';
  let refused = false;
  for await (const chunk of chunks) {
    const pieces = chunk.split('\n');
    const lines: Line[] = [];
    for (let at = 0; at < pieces.length; at++) {
      if (!refused) open += pieces[at];
      if (open.length > MAX_RECORD) {
        lines.push(null);
        open = '';
        refused = true;
      }
      if (at === pieces.length - 1) break;
      if (!refused) lines.push(open);
      open = '';
      refused = false;
    }
    if (lines.length > 0) yield lines;
  }
  if (open !== '') yield [open];
}
