/** Reads a corpus as (text, headline) pairs in one language, through the score filter: for training and templates. */
import { postsOnly, readInputs, type ReadOptions } from '../corpus/read.js';
import { HeadwaterError } from '../errors.js';
import { log } from '../log.js';
import { analyse } from '../retrieval/analyse.js';
import type { Pair, Pairs } from '../retrieval/pairs.js';
import { tidy } from '../text/cleaning/clean.js';
import { type Language, languageOf, LANGUAGES, scriptOf } from '../text/language.js';
import { scoresEnough } from './filter.js';
import type { Pipeline } from './pipeline.js';

export type { Pair };

const SAMPLE = 200;

export function pairOf(id: string, text: string, summary: string): Pair {
  // Some tokenised corpora end every headline with a full stop.
  return { id, text: tidy(text), headline: tidy(summary).replace(/ \.$/, '') };
}

export class PairReader {
  /** Records that were malformed. Each is logged. */
  rejected = 0;

  constructor(
    private readonly files: readonly string[],
    private readonly options: ReadOptions,
    private readonly filter: Pipeline['filter'],
  ) {}

  async *#batches(): AsyncGenerator<Pair[]> {
    for await (const inputs of readInputs(this.files, { ...this.options, needSummary: true })) {
      yield postsOnly(inputs, this)
        .filter(({ score }) => scoresEnough(score, this.filter))
        .map(({ id, text, summary = '' }) => pairOf(id, text, summary))
        .filter(({ text, headline }) => text && headline);
    }
  }

  /** The language is that of most of the first pairs. Pairs in Headwater's other language are left out. */
  async open(): Promise<{ language: Language; batches: AsyncIterable<Pair[]> }> {
    const rest = this.#batches();
    let first: Pair[] = [];
    for (let next; first.length < SAMPLE && !(next = await rest.next()).done;) first = first.concat(next.value);
    const votes = first.slice(0, SAMPLE).map(({ text }) => languageOf(text));
    const votesFor = (each: Language): number => votes.filter((vote) => vote === each).length;
    const language = LANGUAGES.reduce((best, each) => (votesFor(each) >= votesFor(best) ? each : best));
    if (votesFor(language) === 0) {
      throw new HeadwaterError(
        'bad-input',
        `${this.files.join(', ')}: found no Chinese or English text with a summary`,
      );
    }
    const inLanguage = ({ text }: Pair): boolean => scriptOf(text) === language || languageOf(text) === language;
    async function* batches(): AsyncIterable<Pair[]> {
      let others = 0;
      for (const source of [[first], rest]) {
        for await (const batch of source) {
          const kept = batch.filter(inLanguage);
          others += batch.length - kept.length;
          yield kept;
        }
      }
      if (others > 0) log.warn({ language, pairs: others }, 'left out pairs in another language');
    }
    return { language, batches: batches() };
  }

  /** Analyses the whole corpus as templates. */
  async index(): Promise<Pairs> {
    const { language, batches } = await this.open();
    return analyse(language, batches);
  }
}
