/** `GET /v1/results`: every live result as a server-sent event, to listeners that keep up. */
import type { Result } from '../stages/result.js';
import { RecentEvents } from './recent-events.js';
import { refusal } from './refusal.js';

const MAX_LISTENERS = 64;
/** A listener that falls this many bytes behind is cut off, so that it cannot fill the server's memory. */
const MAX_BACKLOG = 1 << 20;
/** Proxies close a connection that says nothing. */
const HEARTBEAT_MS = 15_000;

export class ResultStream {
  /** Each listener, with the way to cut its connection. */
  readonly #listeners = new Map<ReadableStreamDefaultController<Uint8Array>, () => void>();
  readonly #heartbeat = setInterval(() => this.#send(Buffer.from(':\n\n')), HEARTBEAT_MS).unref();
  /** Half of a listener's backlog, so that it has room for new events while it catches up. */
  readonly #recent = new RecentEvents(MAX_BACKLOG / 2);

  get size(): number {
    return this.#listeners.size;
  }

  listen(cut: () => void, lastEventId?: string): Response {
    if (this.size >= MAX_LISTENERS) throw refusal(429, `${MAX_LISTENERS} streams are open; close one`);
    let mine: ReadableStreamDefaultController<Uint8Array>;
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#listeners.set((mine = controller), cut);
          // With an id from the start, a listener that is cut off before its first event misses nothing either.
          controller.enqueue(Buffer.from(`retry: 1000\nid: ${lastEventId || this.#recent.lastId}\n\n`));
          if (lastEventId) for (const event of this.#recent.after(lastEventId)) controller.enqueue(event);
        },
        cancel: () => void this.#listeners.delete(mine),
      },
      new ByteLengthQueuingStrategy({ highWaterMark: MAX_BACKLOG }),
    );
    return new Response(body, { headers: { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' } });
  }

  close(): void {
    clearInterval(this.#heartbeat);
    for (const listener of this.#listeners.keys()) listener.close();
    this.#listeners.clear();
  }

  /** A post's own words, in `gate`, `text` and `fields`, are for whoever sent it. */
  announce(whole: Result): void {
    const { gate: _gate, text: _text, summary: _summary, candidates: _candidates, fields: _fields, ...result } = whole;
    this.#send(this.#recent.add(result));
  }

  #send(bytes: Buffer): void {
    for (const [listener, cut] of this.#listeners) {
      if ((listener.desiredSize ?? 0) > 0) listener.enqueue(bytes);
      else {
        this.#listeners.delete(listener);
        cut();
      }
    }
  }
}
