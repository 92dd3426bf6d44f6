/** A runtime's door: it turns work away when too much waits or after closing, and sees accepted work through. */
import { HeadwaterError } from '../errors.js';

export const MOST_LIVE_POSTS = 10_000;

export class Intake {
  readonly #accepted = new Set<Promise<unknown>>();
  #posts = 0;
  #closed = false;

  async accept<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.#closed) throw new HeadwaterError('stage-failed', 'the pipeline is closed; open another');
    const promise = work();
    this.#accepted.add(promise);
    return promise.finally(() => this.#accepted.delete(promise));
  }

  /** Accepts work on some live posts, however many, unless the limit is already reached. */
  async live<Value>(posts: number, work: () => Promise<Value>): Promise<Value> {
    if (this.#posts >= MOST_LIVE_POSTS) {
      throw new HeadwaterError('overloaded', `${this.#posts} live posts are waiting; try again shortly`);
    }
    this.#posts += posts;
    return this.accept(work).finally(() => (this.#posts -= posts));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#accepted);
  }
}
