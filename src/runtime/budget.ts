/** How much work fits before a deadline, judged from the pace of recent batches. */

/** The weight that each batch leaves to the ones before it. */
const MEMORY = 0.7;

export class Budget {
  #work = 0;
  #milliseconds = 0;

  /** `first` is the allowance until something has been timed. */
  constructor(private readonly first: number) {}

  record(work: number, milliseconds: number): void {
    this.#work = this.#work * MEMORY + work;
    this.#milliseconds = this.#milliseconds * MEMORY + milliseconds;
  }

  within(milliseconds: number): number {
    if (this.#milliseconds === 0) return this.first;
    // A run of cheap records, such as filtered ones, must not talk the next batch into any size at all.
    return Math.ceil(Math.min((this.#work / this.#milliseconds) * milliseconds, Math.max(this.first, this.#work * 4)));
  }
}
