/** Turns encoded posts, templates and headlines into BiSET's input tensors. */
import { type Encoded, END, PAD, START, UNKNOWN } from '../text/vocabulary.js';
import type { BisetBatch, BisetSettings, DecoderInput, EncoderInput } from './biset.js';
import { joinsTemplate } from './interaction.js';
import { EXCLUDED, filled, floats, ints, lengthsOf, longest, masked, type Tensor } from './tensor.js';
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
    list.map(
      (item, at) => Number(list.indexOf(item) < at || list.includes(item, at + 1)) + 2 * Number(other.includes(item)),
    );
  const paired = bits(bigrams, guiding);
  return bits(words, template.words).map((own, at) => own + 4 * ((at > 0 ? paired[at - 1] : 0) | (paired[at] ?? 0)));
}

/** The words that the decoder attends to: the post's, and in some settings the template's after them. */
export function attended(settings: BisetSettings, { post, template }: Guided): Encoded {
  if (!joinsTemplate(settings)) return post;
  return {
    keys: [...post.keys, ...template.keys],
    ids: [...post.ids, ...template.ids],
    words: [...post.words, ...template.words],
  };
}

function paddingOf(rows: readonly number[][], length: number): Tensor<Float32Array> {
  return masked([rows.length, 1, length], lengthsOf(rows), 0, EXCLUDED);
}

/** Lengths are padded to a multiple of `lanes`. */
export function encoderInputs(
  settings: BisetSettings,
  batch: readonly Guided[],
  lanes = 1,
): Record<EncoderInput, Tensor> {
  const posts = batch.length;
  const sources = batch.map(({ post }) => post.ids);
  const templates = batch.map(({ template }) => (template.ids.length > 0 ? template.ids : [PAD]));
  const [source, template] = [longest(sources, lanes), longest(templates, lanes)];
  const places = batch.map((guided, i) =>
    attended(settings, guided).ids.map(
      (_, at) => i * (source + template) + (at < sources[i].length ? at : source + at - sources[i].length),
    ),
  );
  return {
    source: filled(ints(posts, source), sources),
    sourceLengths: filled(ints(posts), [lengthsOf(sources)]),
    sourcePadding: paddingOf(sources, source),
    template: filled(ints(posts, template), templates),
    templateLengths: filled(ints(posts), [lengthsOf(templates)]),
    templatePadding: paddingOf(templates, template),
    cues: filled(ints(posts, source), settings.cues ? batch.map(cuesOf) : []),
    places: filled(ints(posts, longest(places, lanes)), places),
    padding: paddingOf(places, longest(places, lanes)),
  };
}

/** Inputs for n decoder positions a post, to be filled in. */
export function decoderInputs(
  posts: readonly Encoded[],
  n: number,
  length: number,
): { inputs: Record<DecoderInput, Tensor>; set(row: number, previous: number, trail: Trail): void } {
  const inputs = {
    padding: paddingOf(
      posts.map(({ ids }) => ids),
      length,
    ),
    previous: ints(posts.length, n),
    marks: floats(posts.length, n, TRAIL_MARKS, length),
    cursors: ints(posts.length, n),
    copied: floats(posts.length, n, 1),
  };
  return {
    inputs,
    set(row, previous, trail) {
      inputs.previous.data[row] = previous;
      trail.write(inputs.marks.data, row, length);
      if (!trail.copied) return;
      inputs.cursors.data[row] = Math.floor(row / n) * length + trail.cursor;
      inputs.copied.data[row] = 1;
    },
  };
}

/** A training batch, in which each headline is encoded against its post. */
export function bisetBatch(
  settings: BisetSettings,
  batch: readonly (Guided & { headline: Encoded })[],
): Record<BisetBatch, Tensor> {
  const posts = batch.map((guided) => attended(settings, guided));
  const length = longest(posts.map(({ ids }) => ids));
  const n = longest(batch.map(({ headline }) => headline.ids)) + 1;
  const words = batch.reduce((sum, { headline }) => sum + headline.ids.length + 1, 0);
  const decoder = decoderInputs(posts, n, length);
  const [steps, targets, writable, matches] = [ints(words), ints(words), floats(words), floats(words, length)];
  let next = 0;
  batch.forEach(({ headline }, i) => {
    const post = posts[i];
    let trail = Trail.start(post.words);
    [...headline.words, END].forEach((word, at) => {
      decoder.set(i * n + at, at > 0 ? headline.ids[at - 1] : START, trail);
      trail = trail.after(word);
      const copyable = trail.copied && word !== UNKNOWN;
      if (copyable)
        post.words.forEach((other, position) => (matches.data[next * length + position] = Number(other === word)));
      const listed = word < settings.outputs;
      // A number that the post has must be copied, so that search can forbid writing numbers at no cost.
      writable.data[next] = Number(!copyable || (listed && !headline.keys[at].includes('#')));
      targets.data[next] = listed ? word : UNKNOWN;
      steps.data[next++] = i * n + at;
    });
  });
  return { ...encoderInputs(settings, batch), ...decoder.inputs, steps, targets, writable, matches };
}
