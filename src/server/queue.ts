/**
 * The review queue: each recent post beside its latest result. It is held in memory alone, so no restart can bring
 * back a post that was deleted meanwhile.
 */
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type Input, isPost, TAKEN_DOWN } from '../corpus/post.js';
import type { Result } from '../stages/result.js';

export const OUTCOMES = ['review', 'published', 'skipped'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The reason of the result that takes back a headline at an editor's word. */
export const WITHDRAWN = 'withdrawn';

/** Each outcome has its own room, so that chatter pushes out nothing that needs review. */
export const MOST_ROWS = 1000;
const MOST_CHARACTERS = 8 << 20;
/** Posts whose results may be yet to come. */
const MOST_POSTS = 20_000;
/** A reader that has missed more departures than this is given the whole queue again. */
const MOST_DEPARTURES = 4 * MOST_ROWS;

export interface Row {
  outcome: Outcome;
  /** When its result came, in milliseconds since 1970. */
  time: number;
  /** The post as it was sent. Null if the server never saw it. */
  text: string | null;
  result: Result;
}

export interface Changes {
  /** Gives the changes after these. */
  cursor: string;
  /** True if `rows` is the whole queue, and replaces all that the reader holds. */
  whole: boolean;
  /** Oldest first. */
  rows: Row[];
  /** The ids of rows that have left. Apply these first. */
  gone: string[];
}

/** Whether its author took the post away, so that nothing of it may be kept. */
function isTakenDown({ reason }: { reason: string | null }): boolean {
  return TAKEN_DOWN.includes(reason ?? '');
}

function outcomeOf({ status, reason }: Result): Outcome {
  if (status === 'ok') return 'published';
  return reason === 'needs review' || reason === WITHDRAWN ? 'review' : 'skipped';
}

type Numbered = Row & { change: number };

export class ReviewQueue {
  readonly #run = randomUUID();
  #changes = 0;
  /** The last change that a reader can no longer be told of. */
  #forgotten = 0;
  #departures: { id: string; change: number }[] = [];
  readonly #posts = new LRUCache<string, string>({
    max: MOST_POSTS,
    maxSize: 2 * MOST_CHARACTERS,
    sizeCalculation: (text, id) => text.length + id.length + 1,
  });
  readonly #rows = new Map(
    OUTCOMES.map((outcome) => [
      outcome,
      new LRUCache<string, Numbered>({
        max: MOST_ROWS,
        maxSize: MOST_CHARACTERS,
        sizeCalculation: ({ text, result }) => (text?.length ?? 0) + JSON.stringify(result).length,
        dispose: (_, id, reason) => reason === 'evict' && this.#depart(id),
      }),
    ]),
  );

  /** Inputs and results are each in order, but on Kafka a post may be heard after its result. */
  hearInput(input: Input): void {
    if (!isPost(input)) return isTakenDown(input) ? this.#forget(input.id) : undefined;
    this.#posts.set(input.id, input.text);
    const row = this.get(input.id);
    if (row && row.text !== input.text) this.#put({ ...row, text: input.text });
  }

  hearResult({ gate: _gate, candidates: _candidates, ...result }: Result): void {
    if (isTakenDown(result)) return this.#forget(result.id);
    const text = this.#posts.get(result.id) ?? this.get(result.id)?.text ?? null;
    this.#put({ outcome: outcomeOf(result), time: Date.now(), text, result });
  }

  /** A row that is asked for is the last to be pushed out, so one that is open in an editor stays. */
  get(id: string): Row | undefined {
    const row = [...this.#rows.values()].find((rows) => rows.has(id))?.get(id);
    return row && withoutNumber(row);
  }

  after(cursor = ''): Changes {
    const [run, number] = cursor.split('.');
    const whole = run !== this.#run || !(Number(number) >= this.#forgotten);
    const isNew = ({ change }: { change: number }): boolean => whole || change > Number(number);
    const rows = [...this.#rows.values()].flatMap((each) => [...each.values()].filter(isNew));
    return {
      cursor: `${this.#run}.${this.#changes}`,
      whole,
      rows: rows.toSorted((a, b) => a.change - b.change).map(withoutNumber),
      gone: whole ? [] : this.#departures.filter(isNew).map(({ id }) => id),
    };
  }

  #put(row: Row): void {
    for (const rows of this.#rows.values()) rows.delete(row.result.id);
    this.#rows.get(row.outcome)!.set(row.result.id, { ...row, change: ++this.#changes });
  }

  #forget(id: string): void {
    this.#posts.delete(id);
    for (const rows of this.#rows.values()) if (rows.delete(id)) this.#depart(id);
  }

  #depart(id: string): void {
    this.#departures.push({ id, change: ++this.#changes });
    if (this.#departures.length < 2 * MOST_DEPARTURES) return;
    this.#forgotten = this.#departures[MOST_DEPARTURES - 1].change;
    this.#departures = this.#departures.slice(MOST_DEPARTURES);
  }
}

function withoutNumber({ change: _change, ...row }: Numbered): Row {
  return row;
}
