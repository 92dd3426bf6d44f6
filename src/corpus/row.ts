/** What a layout's reader gives: raw records, before anyone has said which field is the text. */

export type Fields = Record<string, unknown>;

/** A record, or why there is none, with the line on which it starts (in Parquet, its row). */
export type Row =
  { line: number; fields: Fields; url?: string; fault?: undefined } | { line: number; id?: string; fault: string };

/** The most characters in a line or a record. A longer one is rejected without being held. */
export const MAX_RECORD = 1_000_000;
export const TOO_LONG = `longer than the limit of ${MAX_RECORD.toLocaleString('en')} characters`;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value if it is an object, and otherwise one with no fields, so that foreign JSON can be walked unchecked. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** A list as it is, nothing as an empty list, and anything else as a list of one. */
export function listOf(value: unknown): unknown[] {
  return [value ?? []].flat();
}

export function recordsOf(value: unknown): Fields[] {
  return listOf(value).map(fieldsOf);
}

/** The first of these that is a string with something in it. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === 'string' && value.trim() !== '');
}

/** JSON's `true`, or a table's way of writing it. */
export function isTrue(value: unknown): boolean {
  return value === true || (typeof value === 'string' && /^true$/i.test(value.trim()));
}
