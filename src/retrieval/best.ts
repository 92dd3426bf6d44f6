/** Keeps the highest-scoring few of many numbered things, in a binary heap of typed arrays. */
export class Best {
  readonly #scores: Float32Array;
  readonly #items: Uint32Array;
  #size = 0;
  /** A score must exceed this to get in. */
  floor = 0;

  constructor(capacity: number) {
    this.#scores = new Float32Array(capacity);
    this.#items = new Uint32Array(capacity);
  }

  add(item: number, score: number): void {
    const scores = this.#scores;
    const items = this.#items;
    let slot = 0;
    if (this.#size < scores.length) {
      slot = this.#size++;
      for (let parent; slot > 0 && scores[(parent = (slot - 1) >> 1)] > score; slot = parent) {
        scores[slot] = scores[parent];
        items[slot] = items[parent];
      }
    } else {
      for (let child; (child = 2 * slot + 1) < scores.length; slot = child) {
        if (child + 1 < scores.length && scores[child + 1] < scores[child]) child++;
        if (scores[child] >= score) break;
        scores[slot] = scores[child];
        items[slot] = items[child];
      }
    }
    scores[slot] = score;
    items[slot] = item;
    if (this.#size === scores.length) this.floor = scores[0];
  }

  /** Gives what was kept, in no order, and starts again. The view holds until the next `add`. */
  take(): Uint32Array {
    const kept = this.#items.subarray(0, this.#size);
    this.#size = this.floor = 0;
    return kept;
  }
}
