/**
 * A transformer's keys and values in search. A post has one cache, which only grows: first a slot for each beam at
 * each step, then any prefix. A mask shows a beam its own ancestors, so nothing is copied when the beams change places.
 */
import { mapValues } from '../../map-values.js';
import type { Compiled, Held, Loaded, Ops, Program } from '../ops/ops.js';
import { EXCLUDED, floats, LANES, type Tensor } from '../ops/tensor.js';
import type { Cache } from './model.js';

/** Each beam's keys or values at one step. */
export type Fresh = `${Cache}New`;

export function freshOf(caches: readonly Cache[]): Fresh[] {
  return caches.map((name): Fresh => `${name}New`);
}

/** A step's keys and values, named as its program's outputs. */
export function asFresh<T>(caches: Record<Cache, T>): Record<Fresh, T> {
  return Object.fromEntries(Object.entries(caches).map(([name, cache]) => [`${name}New`, cache]));
}

/** Puts so many empty slots before each cache's own. */
export function withRoom<T>(ops: Ops<T>, caches: Record<Cache, T>, room: number): Record<Cache, T> {
  return mapValues(caches, (cache) => ops.padded(cache, room));
}

export class Past {
  readonly #slots: number;
  #written = 0;
  /** For each row of the step before, the slots that its descendants see. */
  #seen: Float32Array;

  /** Each post sees so many slots of its prefix, which starts after `room`. The caller releases the caches. */
  constructor(
    readonly caches: Record<Cache, Held>,
    room: number,
    prefixes: readonly number[],
  ) {
    this.#slots = caches.keys0.shape[2];
    this.#seen = new Float32Array(prefixes.length * this.#slots).fill(EXCLUDED);
    prefixes.forEach((length, post) => {
      const start = post * this.#slots + room;
      this.#seen.fill(0, start, start + length);
    });
  }

  /** Runs a step whose rows extend `parents` [posts, n] of the step before, and keeps its keys and values. */
  async extend<Outputs extends Record<Fresh, Held>>(
    parents: Tensor,
    run: (inputs: Record<Cache, Held> & { mask: Tensor }) => Promise<Outputs>,
  ): Promise<Outputs> {
    const [posts, width] = parents.shape;
    const slots = this.#slots;
    const mask = floats(posts, 1, width, slots);
    parents.data.forEach((parent, row) => {
      mask.data.set(this.#seen.subarray(parent * slots, (parent + 1) * slots), row * slots);
    });
    const outputs = await run({ ...this.caches, mask });
    const names = Object.keys(this.caches) as Cache[];
    try {
      for (const name of names) this.caches[name].write(outputs[`${name}New`], this.#written);
    } finally {
      for (const name of names) outputs[`${name}New`].release();
    }
    for (let row = 0; row < posts * width; row++) mask.data[row * slots + this.#written + (row % width)] = 0;
    this.#seen = mask.data;
    this.#written += width;
    return outputs;
  }
}

/** How many slots a search needs. A model's own program makes the usual room, and this adds to it for a wider beam. */
export class Room {
  readonly usual: number;
  readonly #wideners = new Map<number, Compiled<Cache, Fresh, Fresh>>();

  constructor(
    private readonly loaded: Loaded,
    private readonly names: readonly Cache[],
    beam: number,
    private readonly maxLength: number,
  ) {
    this.usual = this.#needed(beam);
  }

  #needed(beam: number): number {
    return LANES * Math.ceil((2 + beam * this.maxLength) / LANES);
  }

  slotsFor(beam: number): number {
    return Math.max(this.usual, this.#needed(beam));
  }

  /** Takes over the caches among a program's outputs. */
  async past(outputs: Record<Cache, Held>, beam: number, prefixes: readonly number[]): Promise<Past> {
    const caches = Object.fromEntries(this.names.map((name) => [name, outputs[name]]));
    const extra = this.slotsFor(beam) - this.usual;
    if (extra === 0) return new Past(caches, this.usual, prefixes);
    if (!this.#wideners.has(extra)) {
      const widen: Program<Cache, Fresh> = (ops, given) => asFresh(withRoom(ops, given, extra));
      this.#wideners.set(extra, this.loaded.compile(widen, freshOf(this.names)));
    }
    try {
      const wide = await this.#wideners.get(extra)!(caches);
      const widened = mapValues(caches as Record<Cache, Held>, (_, name) => wide[`${name}New`]);
      return new Past(widened, this.usual + extra, prefixes);
    } finally {
      for (const cache of Object.values(caches)) cache.release();
    }
  }
}
