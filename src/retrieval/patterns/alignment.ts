/** Aligns two posts token by token. */
import type { Kind, Token } from './lexicon.js';

const VARYING = new Set<Kind>(['number', 'time', 'name', 'division']);

/** Any number or name stands for any other, so that its place in the wording counts, and its value does not. */
export function isLike(a: Token | undefined, b: Token | undefined): boolean {
  if (!a || !b) return a === b;
  return a.key === b.key || (a.kind === b.kind && VARYING.has(a.kind));
}

/** A lone likeness is often chance, and wording counts for more than what varies. */
function affinity(a: readonly Token[], b: readonly Token[], i: number, j: number): number {
  if (!isLike(a[i], b[j])) return 0;
  const neighbours = Number(isLike(a[i - 1], b[j - 1])) + Number(isLike(a[i + 1], b[j + 1]));
  return (0.5 + neighbours) * (a[i].kind === 'word' || a[i].kind === 'verb' ? 2 : 1);
}

/** For each token of the first, its place in the second, or -1 (Needleman and Wunsch, with free gaps). */
export function aligned(a: readonly Token[], b: readonly Token[]): number[] {
  const width = b.length + 1;
  const best = new Float32Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * width + j;
      best[at] = Math.max(best[at + 1], best[at + width], best[at + width + 1] + affinity(a, b, i, j));
    }
  }
  const places = a.map(() => -1);
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const at = i * width + j;
    const gain = affinity(a, b, i, j);
    if (gain > 0 && best[at] === best[at + width + 1] + gain) places[i++] = j++;
    else if (best[at] === best[at + width]) i++;
    else j++;
  }
  return places;
}
