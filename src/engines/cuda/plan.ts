/** The steps that some results need, ready to run: one copy in, the launches, and one copy out. */
import { hasCode, HeadwaterError, messageOf } from '../../errors.js';
import { sizeOf, type Tensor } from '../../models/ops/tensor.js';
import { Arena } from './arena.js';
import { arithmetic } from './calls.js';
import type { Device } from './device.js';
import { fill, stored } from './formulas.js';
import type { Block, Pinned } from './memory.js';
import { type Step, type Storage, Stored, type Value } from './values.js';

/** A larger plan takes longer to run than to launch, and would gain little from a graph. */
const GRAPH_BYTES = 128 * 2 ** 20;

let plans = 0;

/** x in a storage of its own that the plan has yet to place. */
export function apart(x: Value, type = arithmetic(x.type)): Stored {
  const y = stored(x, type);
  return y.storage.place === 'scratch' && y.bytes === y.storage.bytes ? y : fill(new Stored(x.shape, type), x);
}

export interface Wanted {
  /** To be brought to the host. */
  results?: readonly Value[];
  /** Outside memory that is to be written. */
  effects?: readonly Stored[];
  /** Whether the effects add to what is there, so that a plan which has begun on them cannot be run again. */
  adds?: boolean;
  tf32?: boolean;
}

export class Plan {
  readonly #id = plans++;
  readonly #steps: Step[];
  readonly #results: Stored[];
  readonly #inputs: Storage[];
  readonly #outside: Storage[];
  readonly #arena = new Arena();
  /** The arena starts with the inputs and then the results, and the staging buffer mirrors that much of it. */
  readonly #inputsEnd: number;
  readonly #resultsEnd: number;
  readonly #tf32: boolean;
  /** The place of the first step that adds to an effect. */
  readonly #firstAdding: number;

  constructor(
    private readonly device: Device,
    { results = [], effects = [], adds = false, tf32 = false }: Wanted,
  ) {
    this.#tf32 = tf32;
    this.#results = results.map((x) => apart(x));
    const storages = new Set([...this.#results, ...effects].map(({ storage }) => storage));
    const steps = new Set<Step>();
    for (const storage of storages) {
      for (const step of storage.writers) {
        steps.add(step);
        for (const used of step.uses) storages.add(used);
      }
    }
    this.#steps = [...steps].toSorted((a, b) => a.order - b.order);
    const adding = new Set(adds ? effects.flatMap(({ storage }) => storage.writers) : []);
    this.#firstAdding = this.#steps.findIndex((step) => adding.has(step));
    this.#inputs = [...storages].filter(({ place }) => place === 'input');
    this.#outside = [...storages].filter(({ place }) => place === 'outside');

    for (const storage of this.#inputs) this.#arena.place(storage);
    this.#inputsEnd = this.#arena.bytes;
    for (const { storage } of this.#results) this.#arena.place(storage);
    this.#resultsEnd = this.#arena.bytes;
    this.#arena.follow(this.#steps);
    device.load(this.#steps.flatMap(({ work }) => ('kernel' in work ? [work] : [])));
  }

  /** Runs to the end. After `out-of-memory` it can be run again. `repeats` allows a graph. */
  run(repeats = false): Tensor[] {
    const { memory } = this.device;
    const { offsets } = this.#arena;
    const staging = memory.staging(this.#resultsEnd);
    const staged = new Uint8Array(staging.buffer);
    for (const storage of this.#inputs) {
      const { buffer, byteOffset, byteLength } = storage.data!;
      staged.set(new Uint8Array(buffer, byteOffset, byteLength), offsets.get(storage));
    }
    if (memory.pooled) this.#inArena(staging, repeats);
    else this.#unpooled(staging);
    this.device.finish();
    return this.#results.map(({ shape, type, storage }) => {
      const View = type === 'int' ? Int32Array : Float32Array;
      const view = new View(staging.buffer, offsets.get(storage), sizeOf(shape));
      return { shape: [...shape], data: view.slice() };
    });
  }

  #inArena({ pointer }: Pinned, repeats: boolean): void {
    const { device } = this;
    const { offsets, bytes } = this.#arena;
    const inputsEnd = this.#inputsEnd;
    const resultsEnd = this.#resultsEnd;
    const { address } = device.memory.scratch(bytes);
    const enqueue = (): void => {
      for (const [storage, offset] of offsets) storage.address = address + offset;
      if (inputsEnd > 0) device.upload(address, pointer, inputsEnd);
      this.#launch();
      if (resultsEnd > inputsEnd) {
        device.download(pointer + BigInt(inputsEnd), address + inputsEnd, resultsEnd - inputsEnd);
      }
    };
    if (!repeats || bytes > GRAPH_BYTES) return enqueue();
    device.replay([this.#id, address, pointer, ...this.#outside.map((storage) => storage.address)].join(), enqueue);
  }

  #unpooled({ pointer }: Pinned): void {
    const { device } = this;
    const { offsets } = this.#arena;
    const staged = (storage: Storage): bigint => pointer + BigInt(offsets.get(storage)!);
    const blocks: Block[] = [];
    try {
      for (const storage of offsets.keys()) {
        blocks.push(device.memory.take(storage.bytes));
        storage.address = blocks.at(-1)!.address;
      }
      for (const storage of this.#inputs) device.upload(storage.address, staged(storage), storage.bytes);
      this.#launch();
      for (const { storage } of this.#results) device.download(staged(storage), storage.address, storage.bytes);
    } finally {
      for (const block of blocks) device.memory.give(block);
    }
  }

  #launch(): void {
    this.#steps.forEach(({ work }, at) => {
      try {
        if ('kernel' in work) this.device.launch(work);
        else this.device.multiply(work, this.#tf32);
      } catch (error) {
        if (this.#firstAdding < 0 || at <= this.#firstAdding || !hasCode(error, 'out-of-memory')) throw error;
        const message = `${messageOf(error)} part-way through a step; repeat the command to resume from its checkpoint`;
        throw new HeadwaterError('device-lost', message, { cause: error });
      }
    });
  }
}
