/** Parses one JSON record so that ids past 2^53 survive. */
import { isSafeNumber, parse } from 'lossless-json';
import { messageOf } from '../errors.js';
import { type Fields, isFields, type Row } from './row.js';

const MAY_BE_UNSAFE = /:\s*-?(?:\d{17}|9\d{15})/;

const MAY_BE_NAN = /[:,[]\s{0,40}(?:NaN|-?Infinity)\s{0,40}[,\]}]/;
const STRING_OR_NAN = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/g;

/**
 * As `JSON.parse`, but a whole number that a double cannot hold comes back as a string of its digits,
 * and Python's bare `NaN` and `Infinity` as null.
 */
export function parseJson(json: string): unknown {
  const text = MAY_BE_NAN.test(json) ? json.replace(STRING_OR_NAN, (part) => (part[0] === '"' ? part : 'null')) : json;
  const value: unknown = JSON.parse(text);
  if (!MAY_BE_UNSAFE.test(text)) return value;
  return parse(text, null, {
    parseNumber: (digits) => (/^-?\d+$/.test(digits) && !isSafeNumber(digits) ? digits : Number(digits)),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** A bare string is a post's text. */
export function jsonRow(text: string, line: number): Row {
  try {
    const value = parseJson(text.trim());
    if (typeof value === 'string') return { line, fields: { text: value } };
    return isFields(value) ? { line, fields: value } : { line, fault: 'not a JSON object' };
  } catch (error) {
    // The parser's own message quotes the record, which may be private.
    return { line, fault: `not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ''}` };
  }
}

/** Undefined if the text is no record. */
export function jsonFields(text: string): Fields | undefined {
  const row = jsonRow(text, 0);
  return row.fault === undefined ? row.fields : undefined;
}
