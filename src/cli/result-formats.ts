/** The formats that can be written as results come: JSON Lines, and a table for a terminal. */
import stringWidth from 'string-width';
import type { Result } from '../stages/result.js';

/** Formats the next batch. Any heading goes above the first. */
export type ResultFormat = (results: readonly Result[]) => string;

export const jsonLines: ResultFormat = (results) => results.map((result) => `${JSON.stringify(result)}\n`).join('');

function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, ' ');
}

/** Rows print as they come, so the id column only ever widens, and the headline goes last where it can wrap. */
export function table(): ResultFormat {
  let width = 'id'.length;
  let batches = 0;
  const row = (id: string, status: string, confidence: string, words: string): string =>
    `${id}${' '.repeat(width - stringWidth(id))}  ${status.padEnd(8)}  ${confidence.padStart(10)}  ${printable(words)}\n`;

  return (results) => {
    const ids = results.map(({ id }) => printable(id));
    for (const id of ids) width = Math.max(width, stringWidth(id));
    const rows = results.map((result, at) => {
      const { status, confidence, fallback, headline, reason, suggestion, text, alternatives = [] } = result;
      const why = suggestion ? `(${reason}) ${suggestion}` : `(${reason})`;
      const sureness = fallback ? 'lead words' : (confidence?.toFixed(2) ?? '');
      const others = alternatives.map((other) => row('', '', other.confidence.toFixed(2), other.headline));
      return row(ids[at], status, sureness, headline ?? text ?? why) + others.join('');
    });
    return (batches++ === 0 ? row('id', 'status', 'confidence', 'headline') : '') + rows.join('');
  };
}
