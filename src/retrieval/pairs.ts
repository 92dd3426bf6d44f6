/** Analysed (text, headline) pairs in typed arrays, and their stored form, the template index. */
import { hash } from 'node:crypto';
import { z } from 'zod';
import { HeadwaterError } from '../errors.js';
import { type Format, openFolder, writeFolder } from '../storage/folder.js';
import { Numbers, Strings } from '../storage/growing.js';
import { type Language, LANGUAGES } from '../text/language.js';
import { termsOf } from '../text/tokens/terms.js';

export const INDEX_FORMAT: Format<{ language: Language; pairs: number }> = {
  kind: 'index',
  version: 1,
  facts: z.object({ language: z.enum(LANGUAGES), pairs: z.int() }),
  remedy: 'build one with `headwater index`',
};

/** Node reads no file of 2 GiB or more in one piece. */
const MOST_TERMS = 500_000_000;

/** 32 bits of a hash of a text's letters and digits. Case, spacing and punctuation do not change it. */
export function fingerprintOf(text: string): number {
  const bare = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
  return Number.parseInt(hash('md5', bare).slice(0, 8), 16);
}

export interface Pair {
  id: string;
  text: string;
  headline: string;
}

/** Pairs that another thread analysed, under that thread's own term ids. */
export interface Analysed extends Record<'contents' | 'starts' | 'fingerprints', Uint32Array> {
  /** The terms that it met for the first time, in the order of their ids. */
  newTerms: string[];
}

export class Pairs {
  constructor(
    readonly language: Language,
    readonly termIds = new Map<string, number>(),
    /** Every pair's term ids, end to end. */
    readonly contents = new Numbers(),
    /** Where each pair starts in `contents`, and where the last one ends. */
    readonly starts = new Numbers(Uint32Array.of(0)),
    readonly fingerprints = new Numbers(),
    /** Each pair's id, then its headline. */
    readonly labels = new Strings(),
  ) {}

  get size(): number {
    return this.fingerprints.length;
  }

  #termId(term: string): number {
    let termId = this.termIds.get(term);
    if (termId === undefined) this.termIds.set(term, (termId = this.termIds.size));
    return termId;
  }

  add(id: string, text: string, headline: string): void {
    for (const term of termsOf(text)) this.contents.push(this.#termId(term));
    this.#finish(id, headline, fingerprintOf(text));
  }

  /** The same as adding each pair. `ids` maps the other thread's term ids to ours, and grows here. */
  merge(pairs: readonly Pair[], { newTerms, contents, starts, fingerprints }: Analysed, ids: number[]): void {
    for (const term of newTerms) ids.push(this.#termId(term));
    pairs.forEach(({ id, headline }, pair) => {
      for (let i = starts[pair]; i < starts[pair + 1]; i++) this.contents.push(ids[contents[i]]);
      this.#finish(id, headline, fingerprints[pair]);
    });
  }

  #finish(id: string, headline: string, fingerprint: number): void {
    if (this.contents.length > MOST_TERMS) {
      throw new HeadwaterError(
        'bad-input',
        `an index holds at most ${MOST_TERMS} terms in all, which ${this.size} pairs have reached; index fewer`,
      );
    }
    this.starts.push(this.contents.length);
    this.fingerprints.push(fingerprint);
    this.labels.push(id);
    this.labels.push(headline);
  }

  idOf(pair: number): string {
    return this.labels.at(2 * pair);
  }

  headlineOf(pair: number): string {
    return this.labels.at(2 * pair + 1);
  }

  save(path: string): Promise<void> {
    const facts = { language: this.language, pairs: this.size };
    return writeFolder(path, INDEX_FORMAT, facts, {
      'terms.json': JSON.stringify([...this.termIds.keys()]),
      'contents.u32': this.contents.bytes,
      'starts.u32': this.starts.bytes,
      'fingerprints.u32': this.fingerprints.bytes,
      'labels.utf8': this.labels.bytes,
      'label-ends.u32': this.labels.ends.bytes,
    });
  }

  static async load(path: string): Promise<Pairs> {
    const { facts, read } = await openFolder(path, INDEX_FORMAT);
    const numbers = async (name: string): Promise<Numbers> => Numbers.from(await read(`${name}.u32`));
    const terms: string[] = JSON.parse(String(await read('terms.json')));
    return new Pairs(
      facts.language,
      new Map(terms.map((term, id) => [term, id])),
      await numbers('contents'),
      await numbers('starts'),
      await numbers('fingerprints'),
      new Strings(await read('labels.utf8'), await numbers('label-ends')),
    );
  }
}
