/** A page of an API: an object that wraps a list of records, such as `{"statuses": [...], "next": 2}`. */
import { hasText } from '../fields.js';
import { jsonFields } from '../json.js';
import type { Fields, Row } from '../row.js';
import { withCrawledUser } from '../social/weibo-crawlers.js';
import { includesOf } from '../social/x.js';

const LIST = '"(statuses|posts|tweets|data|records|rows|items|orderedItems|feed|weibo|results|articles)"\\s*:\\s*\\[';
const ENDS_IN_LIST = new RegExp(`${LIST}$`, 'i');
const LISTS = new RegExp(LIST, 'gi');

/** The lists whose records need something from the rest of their page. */
const COMPLETERS = new Map([
  ['data', includesOf],
  ['weibo', withCrawledUser],
]);

/** The most characters before a page's list. */
const LONGEST_START = 1 << 16;
/** Records wait for the end of their page, which may complete them, unless there are more or they are longer than this. */
const MOST_HELD = 1000;
const MOST_CHARACTERS = 16_000_000;

/** Whether text that starts with an object on one line is a page. A whole line that has its own text is a record. */
export function startsPage(head: string): boolean {
  if (!head.startsWith('{')) return false;
  const [line] = head.split('\n', 1);
  const lists = Array.from(line.matchAll(LISTS)).slice(0, 20);
  const opensList = lists.some(({ 0: key, index }) => Page.startedBy(line.slice(0, index + key.length), 0));
  return opensList && !hasText(jsonFields(line) ?? {});
}

export class Page {
  #held: Row[] | undefined = [];
  #heldLength = 0;

  private constructor(
    private readonly list: string,
    private readonly start: Fields,
    private readonly line: number,
    /** The page's JSON without its records. */
    private envelope: string,
  ) {}

  /** `json` runs from an object's opening brace to the opening bracket of one of its lists. */
  static startedBy(json: string, line: number): Page | undefined {
    const list = json.length <= LONGEST_START && ENDS_IN_LIST.exec(json.slice(-200))?.[1];
    const start = list && jsonFields(`${json}]}`);
    return start && !hasText(start) ? new Page(list, start, line, json) : undefined;
  }

  /** Takes the list's next record, and gives those that can wait no longer. */
  add(row: Row, length: number): Row[] {
    if (!this.#held) return this.#completed([row], this.start);
    this.#heldLength += length;
    if (this.#held.push(row) <= MOST_HELD && this.#heldLength <= MOST_CHARACTERS) return [];
    const rows = this.#held;
    this.#held = undefined;
    return this.#completed(rows, this.start);
  }

  /** Takes more of what follows the list. */
  extend(json: string): void {
    if (this.envelope.length <= MOST_CHARACTERS) this.envelope += json;
  }

  /** The records that are waiting, in a file that ends before the page does. */
  abandon(): Row[] {
    return this.#completed(this.#held ?? [], this.start);
  }

  close(): Row[] {
    if (!this.#held) return [];
    const envelope = jsonFields(this.envelope);
    if (!envelope)
      return [...this.abandon(), { line: this.line, fault: 'the rest of its page is not valid JSON, or is too long' }];
    if (!hasText(envelope)) return this.#completed(this.#held, envelope);
    // It was a post after all, with a list before its text.
    const list = this.#held.flatMap((row) => (row.fault === undefined ? row.fields : []));
    return [{ line: this.line, fields: { ...envelope, [this.list]: list } }];
  }

  #completed(rows: Row[], envelope: Fields): Row[] {
    const complete = COMPLETERS.get(this.list)?.(envelope);
    if (!complete) return rows;
    return rows.map((row) => (row.fault === undefined ? { ...row, fields: complete(row.fields) } : row));
  }
}
