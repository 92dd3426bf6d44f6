/** Results as text: JSON Lines, CSV for a spreadsheet, and a table for a terminal. */
import stringWidth from 'string-width';
import type { Result } from '../stages/result.js';

/** Formats the next batch. `first` is true once, for the batch that a heading goes above. */
export type ResultFormat = (results: readonly Result[], first: boolean) => string;

export const jsonLines: ResultFormat = (results) => results.map((result) => `${JSON.stringify(result)}\n`).join('');

const COLUMNS = [
  'id',
  'status',
  'headline',
  'reason',
  'language',
  'template',
  'model',
  'confidence',
  'fallback',
  'alternatives',
  'text',
  'summary',
] as const;

function cell(value: Result[(typeof COLUMNS)[number]]): string {
  const text = Array.isArray(value) ? value.map(({ headline }) => headline).join('\n') : String(value ?? '');
  // A spreadsheet takes these as the start of a formula, even in quotes.
  const inert = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Starts with a byte-order mark, without which Excel garbles Chinese. */
export const csv: ResultFormat = (results, first) =>
  (first ? `\ufeff${COLUMNS.join()}\r\n` : '') +
  results.map((result) => `${COLUMNS.map((name) => cell(result[name])).join()}\r\n`).join('');

function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, ' ');
}

/** Rows print as they come, so the id column only ever widens, and the headline goes last where it can wrap. */
export function table(): ResultFormat {
  let width = 'id'.length;
  const row = (id: string, status: string, confidence: string, words: string): string =>
    `${id}${' '.repeat(width - stringWidth(id))}  ${status.padEnd(8)}  ${confidence.padStart(10)}  ${printable(words)}\n`;

  return (results, first) => {
    const ids = results.map(({ id }) => printable(id));
    for (const id of ids) width = Math.max(width, stringWidth(id));
    const rows = results.map(({ status, confidence, fallback, headline, reason, text, alternatives = [] }, at) => {
      const sureness = fallback ? 'lead words' : (confidence?.toFixed(2) ?? '');
      const others = alternatives.map((other) => row('', '', other.confidence.toFixed(2), other.headline));
      return row(ids[at], status, sureness, headline ?? text ?? `(${reason})`) + others.join('');
    });
    return (first ? row('id', 'status', 'confidence', 'headline') : '') + rows.join('');
  };
}
