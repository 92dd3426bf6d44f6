/** The input tensors of the output that both generators share. */
import { type Encoded, END, START, UNKNOWN } from '../../text/tokens/vocabulary.js';
import type { DecoderInput, OutputSettings, TargetInput } from './output.js';
import { floats, ints, longest, paddingOf, type Tensor } from '../ops/tensor.js';
import { Trail, TRAIL_MARKS } from './trail.js';

export interface Guided {
  post: Encoded;
  /** Encoded against the post. It has no words when there is no template. */
  template: Encoded;
}

/** Inputs for n decoder positions a post, to be filled in. */
export function decoderInputs(
  posts: readonly Encoded[],
  n: number,
  length: number,
): { inputs: Record<DecoderInput, Tensor>; set(row: number, previous: number, trail: Trail): void } {
  const sources = posts.map(({ ids }) => ids);
  const inputs = {
    padding: paddingOf(sources, length),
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

/** The decoder's inputs and targets in training. Each headline is encoded against its post. */
export function targetInputs(
  settings: OutputSettings,
  posts: readonly Encoded[],
  headlines: readonly Encoded[],
): Record<DecoderInput | TargetInput, Tensor> {
  const length = longest(posts.map(({ ids }) => ids));
  const n = longest(headlines.map(({ ids }) => ids)) + 1;
  const words = headlines.reduce((sum, { ids }) => sum + ids.length + 1, 0);
  const decoder = decoderInputs(posts, n, length);
  const steps = ints(words);
  const targets = ints(words);
  const writable = floats(words);
  const matches = floats(words, length);
  let next = 0;
  headlines.forEach((headline, i) => {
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
  return { ...decoder.inputs, steps, targets, writable, matches };
}
