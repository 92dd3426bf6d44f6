/** Cuts BERT's vocabulary, tokenizer and embedding rows to their intersection with a corpus. */
import { log } from '../../log.js';
import type { Model } from '../generator.js';
import type { Weights } from '../ops/tensor.js';
import { bertWeights, meanRows } from '../transformer/bert.js';
import type { Pretrained } from '../transformer/pretrained.js';
import type { Language } from '../../text/language.js';
import { BLANK } from '../../text/tokens/tokens.js';
import { type Count, SPECIALS, Vocabulary, VocabularyCounter } from '../../text/tokens/vocabulary.js';
import type { UnilmSettings } from './model.js';
import { bertSpelling, type TokenizerFile, tokenizerFile, WordPieces } from './word-pieces.js';

/** BERT's names for our special tokens. */
const BERT_SPECIALS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]'];
/** Marks that BERT's Chinese vocabulary lacks start from the embedding of one like them. */
const ALIKE = new Map(Object.entries({ '“': '「', '”': '」', '‘': '『', '’': '』', '…': '...', '—': '-' }));
const SHOWN = 12;

export class BertVocabulary extends VocabularyCounter {
  readonly #pieces: WordPieces;
  /** These two are known once `vocabulary` has been called. The keys past `words` are never a word by themselves. */
  words = 0;
  tokenizer: TokenizerFile;

  /** The tokens in `listed` are kept even if the corpus lacks them, but for [MASK], which is no word. */
  constructor(
    private readonly base: TokenizerFile,
    language: Language,
    private readonly listed: readonly string[] = [],
  ) {
    super((key) => bertSpelling(key, language));
    this.#pieces = new WordPieces(base, language);
    this.tokenizer = base;
  }

  /**
   * Every piece that the corpus uses, however many. A word that BERT splits or lacks gets a row of its own if
   * headlines have it `minCount` times, so that it can be written in one step. The commonest in headlines come first.
   */
  override vocabulary(_: number, minCount: number): Vocabulary {
    const known = new Map(Object.entries(this.base.model.vocab));
    const names = new Map([...known].map(([piece, id]) => [id, piece]));
    const unknown = known.get('[UNK]')!;
    const counted = [...this.counts].filter(([key]) => key !== BLANK);
    const piecesOf = (key: string): readonly number[] => this.#pieces.split(key, unknown);
    const used = new Set([
      ...counted.flatMap(([key]) => piecesOf(key).map((id) => names.get(id)!)),
      ...this.listed.filter((token) => token !== '[MASK]'),
    ]);
    const pieces = [...used].filter((piece) => known.has(piece) && !BERT_SPECIALS.includes(piece));
    const own = counted.filter(([, { headlines }]) => headlines >= minCount).map(([key]) => key);
    const inHeadlines = (key: string): number => this.counts.get(key)?.headlines ?? 0;
    const words = [...new Set([...pieces.filter((piece) => !piece.startsWith('##')), ...own])].toSorted(
      (a, b) => inHeadlines(b) - inHeadlines(a),
    );
    const keys = [...new Set([...BERT_SPECIALS, ...words, ...pieces])];

    this.words = SPECIALS.length + words.length;
    const kept = new Set([...BERT_SPECIALS, ...pieces]);
    const vocab = Object.fromEntries(
      [...keys.entries()].filter(([, key]) => kept.has(key)).map(([id, key]) => [key, id]),
    );
    this.tokenizer = { ...this.base, model: { ...this.base.model, vocab } };
    const lacking = counted.filter(([key]) => piecesOf(key)[0] === unknown);
    report(known.size, kept.size, counted, lacking);
    return new Vocabulary([...SPECIALS, ...keys.slice(SPECIALS.length)]);
  }
}

/** BERT's weights with a row for each of our words, of which the first `outputs` have an output bias. */
export function cutToVocabulary(
  weights: Weights,
  base: TokenizerFile,
  { keys }: Vocabulary,
  { language, outputs }: { language: Language; outputs: number },
): Weights {
  function origins(): (readonly number[])[] {
    const known = new Map(Object.entries(base.model.vocab));
    const { split } = new WordPieces(base, language);
    return [...BERT_SPECIALS, ...keys.slice(SPECIALS.length)].map((key) =>
      known.has(key) ? [known.get(key)!] : split(ALIKE.get(key) ?? key, known.get('[UNK]')!),
    );
  }
  const { 'embedding.weight': embeddings, 'embedding.bias': bias } = weights;
  return {
    ...weights,
    'embedding.weight': meanRows(embeddings, keys.length, origins),
    ...(bias && { 'embedding.bias': meanRows(bias, outputs, origins) }),
  };
}

/** A generator's starting point: BERT's lowest blocks, and its embeddings in the order of our vocabulary. */
export async function baseWeights(
  pretrained: Pretrained,
  { language, vocabulary }: Pick<Model, 'language' | 'vocabulary'>,
  { layers, outputs }: UnilmSettings,
): Promise<Weights> {
  const tokenizer = await pretrained.json('tokenizer.json', tokenizerFile);
  return cutToVocabulary(await bertWeights(pretrained, layers), tokenizer, vocabulary!, { language, outputs });
}

function report(of: number, kept: number, counted: [string, Count][], lacking: [string, Count][]): void {
  const total = (entries: [string, Count][]): number => entries.reduce((sum, [, { all }]) => sum + all, 0);
  const missing = lacking
    .toSorted(([, a], [, b]) => b.all - a.all)
    .slice(0, SHOWN)
    .map(([key]) => key);
  const coverage = Number((1 - total(lacking) / total(counted)).toFixed(4));
  log.info({ kept, of, coverage, missing }, "cut BERT's vocabulary to the corpus");
}
