/** Analysed (text, headline) pairs in typed arrays, and their stored form, the template index. */
import { hash } from 'node:crypto';
import { z } from 'zod';
import { type Format, openFolder, writeFolder } from '../storage/folder.js';
import { Numbers, Strings } from '../storage/growing.js';
import { type Language, LANGUAGES } from '../text/language.js';
import { termsOf } from '../text/terms.js';

export const INDEX_FORMAT: Format<{ language: Language; pairs: number }> = {
  kind: 'index',
  version: 1,
  facts: z.object({ language: z.enum(LANGUAGES), pairs: z.int() }),
  remedy: 'build one with `headwater index`',
};

/** 32 bits of a hash of a text's letters and digits. Case, spacing and punctuation do not change it. */
export function fingerprintOf(text: string): number {
  const bare = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
  return Number.parseInt(hash('md5', bare).slice(0, 8), 16);
}

export class Pairs {
  readonly termIds = new Map<string, number>();

  constructor(
    readonly language: Language,
    terms: readonly string[] = [],
    /** Every pair's term ids, end to end. */
    readonly contents = new Numbers(),
    /** Where each pair starts in `contents`, and where the last one ends. */
    readonly starts = new Numbers(Uint32Array.of(0)),
    readonly fingerprints = new Numbers(),
    /** Each pair's id, then its headline. */
    readonly labels = new Strings(),
  ) {
    for (const term of terms) this.termIds.set(term, this.termIds.size);
  }

  get size(): number {
    return this.fingerprints.length;
  }

  add(id: string, text: string, headline: string): void {
    for (const term of termsOf(text)) {
      let termId = this.termIds.get(term);
      if (termId === undefined) this.termIds.set(term, (termId = this.termIds.size));
      this.contents.push(termId);
    }
    this.starts.push(this.contents.length);
    this.fingerprints.push(fingerprintOf(text));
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
    return writeFolder(
      path,
      INDEX_FORMAT,
      { language: this.language, pairs: this.size },
      {
        'terms.json': JSON.stringify([...this.termIds.keys()]),
        'contents.u32': this.contents.bytes,
        'starts.u32': this.starts.bytes,
        'fingerprints.u32': this.fingerprints.bytes,
        'labels.utf8': this.labels.bytes,
        'label-ends.u32': this.labels.ends.bytes,
      },
    );
  }

  static async load(path: string): Promise<Pairs> {
    const { facts, read } = await openFolder(path, INDEX_FORMAT);
    const numbers = async (name: string): Promise<Numbers> => Numbers.from(await read(`${name}.u32`));
    return new Pairs(
      facts.language,
      JSON.parse(String(await read('terms.json'))),
      await numbers('contents'),
      await numbers('starts'),
      await numbers('fingerprints'),
      new Strings(await read('labels.utf8'), await numbers('label-ends')),
    );
  }
}
