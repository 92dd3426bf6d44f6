/** Turns posts, templates and headlines into BERT's input tensors. A post is read in word pieces, a headline in words. */
import { type Encoded, END, START, UNKNOWN } from '../../text/tokens/vocabulary.js';
import { type Guided, targetInputs } from '../copying/inputs.js';
import { CAPSULES } from './supervision.js';
import { filled, floats, ints, LANES, lengthsOf, longest, masked, type Tensor } from '../ops/tensor.js';
import { causalMask, PIECE_LANES, sequences } from '../transformer/inputs.js';
import type { SourceInput, UnilmBatch, UnilmSettings } from './model.js';

/** The rows of a word's pieces: at least one. `id` is the word's own row, which may be UNKNOWN. */
export type Splitter = (key: string, id: number) => readonly number[];

export interface Segment {
  /** [CLS], the post's pieces and [SEP]; then, in some settings, the template's pieces and [SEP]. */
  ids: number[];
  /** Where each of the post's words starts. */
  places: number[];
}

/** The first segment. If it would leave no positions for the headline, its words lose their last pieces. */
export function segmentOf(settings: UnilmSettings, split: Splitter, guided: Guided, headlineLimit: number): Segment {
  const texts = settings.template ? [guided.post, guided.template] : [guided.post];
  const pieces = texts.map(({ keys, ids }) => ids.map((id, at) => split(keys[at], id)));
  const words = pieces.flat();
  const room = settings.positions - headlineLimit - 2 - texts.length;
  const most = words.reduce((sum, word) => sum + word.length, 0) > room ? Math.floor(room / words.length) : Infinity;
  const segment: Segment = { ids: [START], places: [] };
  for (const text of pieces) {
    for (const word of text) {
      if (text === pieces[0]) segment.places.push(segment.ids.length);
      segment.ids.push(...word.slice(0, most));
    }
    segment.ids.push(END);
  }
  return segment;
}

/** In a headline, a word with no row of its own is embedded as its first piece. */
export function withFirstPieces(text: Encoded, split: Splitter): Encoded {
  return { ...text, ids: text.ids.map((id, at) => (id === UNKNOWN ? split(text.keys[at], id)[0] : id)) };
}

function sequenceInputs(
  rows: readonly number[][],
  segments: readonly Segment[],
  lanes: Record<'pieces' | 'words', number>,
): Record<SourceInput, Tensor> {
  const inputs = sequences(rows, lanes.pieces);
  const [posts, length] = inputs.ids.shape;
  const places = segments.map((segment, i) => segment.places.map((at) => i * length + at));
  const second = rows.map((row, i) => row.map((_, at) => Number(at >= segments[i].ids.length)));
  return {
    ...inputs,
    segments: filled(ints(posts, length), second),
    places: filled(ints(posts, longest(places, lanes.words)), places),
  };
}

/** First segments alone. */
export function sourceInputs(segments: readonly Segment[]): Record<SourceInput, Tensor> {
  const rows = segments.map(({ ids }) => ids);
  return sequenceInputs(rows, segments, { pieces: PIECE_LANES, words: LANES });
}

/** A training batch: [CLS] post [SEP] headline [SEP], in which each headline is encoded against its post. */
export function unilmBatch(
  settings: UnilmSettings,
  split: Splitter,
  batch: readonly (Guided & { headline: Encoded })[],
): Record<UnilmBatch, Tensor> {
  const segments = batch.map((pair) => segmentOf(settings, split, pair, pair.headline.ids.length));
  const headlines = batch.map(({ headline }) => withFirstPieces(headline, split));
  const rows = segments.map(({ ids }, i) => [...ids, ...headlines[i].ids, END]);
  const length = longest(rows);
  const posts = batch.map(({ post }) => post);
  const prefixes = segments.map(({ ids }) => ids.length);
  const predicting = prefixes.map((prefix, i) =>
    Array.from({ length: headlines[i].ids.length + 1 }, (_, at) => i * length + prefix - 1 + at),
  );
  return {
    ...sequenceInputs(rows, segments, { pieces: 1, words: 1 }),
    ...targetInputs(settings, posts, headlines),
    // Eq. 1
    mask: causalMask(prefixes, length),
    predicting: filled(ints(rows.length, longest(predicting)), predicting),
    present: masked([rows.length, length, 1], lengthsOf(rows)),
    zeros: floats(rows.length, CAPSULES),
  };
}
