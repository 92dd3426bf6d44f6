/** Layouts with one record on each line: JSON Lines, plain text, and a pair of line-aligned files. */
import { jsonRow } from '../json.js';
import type { Line } from '../lines.js';
import { type Row, TOO_LONG } from '../row.js';

async function* rowsOf(
  batches: AsyncIterable<Line[]>,
  rowOf: (text: string, line: number) => Row,
): AsyncIterable<Row[]> {
  let line = 0;
  for await (const batch of batches) {
    const rows: Row[] = [];
    for (const text of batch) {
      line++;
      if (text === null) rows.push({ line, fault: TOO_LONG });
      else if (!isBlank(text)) rows.push(rowOf(text, line));
    }
    yield rows;
  }
}

function isBlank(text: Line): boolean {
  return text?.trim() === '';
}

export function jsonLines(batches: AsyncIterable<Line[]>): AsyncIterable<Row[]> {
  return rowsOf(batches, jsonRow);
}

export function plainLines(batches: AsyncIterable<Line[]>): AsyncIterable<Row[]> {
  return rowsOf(batches, (text, line) => ({ line, fields: { text } }));
}

/** Pairs line with line, and throws if one file has more, since every pair after the gap would be wrong. */
export async function* pairedLines(
  texts: AsyncIterable<Line[]>,
  summaries: AsyncIterable<Line[]>,
  summariesName: string,
): AsyncIterable<Row[]> {
  const source = summaries[Symbol.asyncIterator]();
  const uneven = (longer: string, line: number): Error =>
    new Error(`its lines do not pair with those of ${summariesName}: only the ${longer} go on past line ${line}`);
  let waiting: Line[] = [];
  let line = 0;
  try {
    for await (const batch of texts) {
      while (waiting.length < batch.length) {
        const next = await source.next();
        if (next.done) break;
        waiting = waiting.concat(next.value);
      }
      if (!batch.slice(waiting.length).every(isBlank)) throw uneven('texts', line + waiting.length);
      yield batch.flatMap((text, at): Row[] => {
        const summary = at < waiting.length ? waiting[at] : '';
        line++;
        if (text === null || summary === null) return [{ line, fault: TOO_LONG }];
        return isBlank(text) && isBlank(summary) ? [] : [{ line, fields: { text, summary } }];
      });
      waiting = waiting.slice(batch.length);
    }
    for (let rest: Line[] | undefined = waiting; rest; rest = (await source.next()).value) {
      if (!rest.every(isBlank)) throw uneven('summaries', line);
    }
  } finally {
    await source.return?.();
  }
}
