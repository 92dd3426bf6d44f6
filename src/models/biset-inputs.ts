/** Turns encoded posts, templates and headlines into BiSET's input tensors. */
import { type Encoded, END, PAD, START, UNKNOWN } from '../text/vocabulary.js';
import type { BisetBatch, BisetSettings, DecoderInput, EncoderInput } from './biset.js';
import { EXCLUDED, filled, floats, ints, longest, masked, type Tensor } from './tensor.js';
import { Trail, TRAIL_MARKS } from './trail.js';

export interface Guided {
  post: Encoded;
  /** Encoded against the post. It has no words when there is no template. */
  template: Encoded;
}

const bigramAt = (words: readonly number[], at: number): number => words[at] * 2 ** 20 + words[at + 1];

/** Four bits for each word: whether it, or a bigram that it is in, recurs in the post or stands in the template. */
function cuesOf({ post: { words }, template }: Guided): number[] {
  const bigrams = words.slice(1).map((_, at) => bigramAt(words, at));
  const guiding = template.words.slice(1).map((_, at) => bigramAt(template.words, at));
  const bits = (list: number[], other: number[]): number[] =>
    list.map((item, at) => Number(list.indexOf(item) < at || list.includes(item, at + 1)) + 2 * Number(other.includes(item)));
  const paired = bits(bigrams, guiding);
  return bits(words, template.words).map((own, at) => own + 4 * ((at > 0 ? paired[at - 1] : 0) | (paired[at] ?? 0)));
}

export function encoderInputs(batch: readonly Guided[], length: number): Record<EncoderInput, Tensor> {
  const sources = batch.map(({ post }) => post.ids);
  const templates = batch.map(({ template }) => (template.ids.length > 0 ? template.ids : [PAD]));
  const lengths = (rows: number[][]): Tensor => filled(ints(rows.length), [rows.map((row) => row.length)]);
  return {
    source: filled(ints(batch.length, length), sources),
    cues: filled(ints(batch.length, length), batch.map(cuesOf)),
    sourceLengths: lengths(sources),
    template: filled(ints(batch.length, longest(templates)), templates),
    templateLengths: lengths(templates),
  };
}

/** Inputs for n decoder positions a post, to be filled in. */
export function decoderInputs(
  posts: readonly Encoded[],
  n: number,
  length: number,
): Record<Exclude<DecoderInput, 'previous'>, Tensor<Float32Array>> & { previous: Tensor } {
  const lengths = posts.map(({ ids }) => ids.length);
  return {
    padding: masked([posts.length, 1, length], lengths, 0, EXCLUDED),
    previous: ints(posts.length, n),
    marks: floats(posts.length, n, TRAIL_MARKS, length),
    copied: floats(posts.length, n, length),
  };
}

/** A training batch, in which each headline is encoded against its post. */
export function bisetBatch(
  settings: BisetSettings,
  batch: readonly (Guided & { headline: Encoded })[],
): Record<BisetBatch, Tensor> {
  const posts = batch.map(({ post }) => post);
  const length = longest(posts.map(({ ids }) => ids));
  const n = longest(batch.map(({ headline }) => headline.ids)) + 1;
  const words = batch.reduce((sum, { headline }) => sum + headline.ids.length + 1, 0);
  const decoder = decoderInputs(posts, n, length);
  const [steps, targets, writable, matches] = [ints(words), ints(words), floats(words), floats(words, length)];
  let next = 0;
  batch.forEach(({ post, headline }, i) => {
    let trail = Trail.start(post.words);
    decoder.previous.data.set([START, ...headline.ids], i * n);
    [...headline.words, END].forEach((word, at) => {
      trail.write(decoder.marks.data, decoder.copied.data, i * n + at, length);
      trail = trail.after(word);
      post.words.forEach((other, position) => (matches.data[next * length + position] = Number(other === word)));
      const listed = word < settings.outputs;
      // A number that the post has must be copied, so that search can forbid writing numbers at no cost.
      writable.data[next] = Number(!trail.copied || (listed && !headline.keys[at].includes('#')));
      targets.data[next] = listed ? word : UNKNOWN;
      steps.data[next++] = i * n + at;
    });
  });
  return { ...encoderInputs(batch, length), ...decoder, steps, targets, writable, matches };
}
