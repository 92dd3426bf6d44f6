/** Lists that grow by appending and live outside the JavaScript heap. */

/** Whole numbers from 0 to 2^32 - 1. */
export class Numbers {
  #values: Uint32Array;
  length: number;

  constructor(initial: Uint32Array = new Uint32Array(0)) {
    this.#values = initial;
    this.length = initial.length;
  }

  static from(bytes: Uint8Array): Numbers {
    const aligned = bytes.byteOffset % 4 === 0 ? bytes : Uint8Array.from(bytes);
    return new Numbers(new Uint32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4));
  }

  push(value: number): void {
    if (this.length === this.#values.length) {
      const larger = new Uint32Array(Math.max(1024, Math.ceil(this.length * 1.5)));
      larger.set(this.#values);
      this.#values = larger;
    }
    this.#values[this.length++] = value;
  }

  /** A view that holds until the next push. */
  get values(): Uint32Array {
    return this.#values.subarray(0, this.length);
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.#values.buffer, this.#values.byteOffset, this.length * 4);
  }
}

/** Strings as UTF-8, end to end. */
export class Strings {
  #text: Buffer;
  #used: number;

  constructor(
    text: Buffer = Buffer.alloc(0),
    readonly ends = new Numbers(),
  ) {
    this.#text = text;
    this.#used = text.length;
  }

  push(value: string): void {
    const needed = this.#used + 3 * value.length;
    if (needed > this.#text.length) this.#text = Buffer.concat([this.bytes], Math.ceil(needed * 1.5));
    this.#used += this.#text.write(value, this.#used);
    this.ends.push(this.#used);
  }

  at(index: number): string {
    const ends = this.ends.values;
    return this.#text.toString('utf8', index === 0 ? 0 : ends[index - 1], ends[index]);
  }

  get bytes(): Buffer {
    return this.#text.subarray(0, this.#used);
  }
}
