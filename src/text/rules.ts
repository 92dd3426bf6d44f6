/** What the search may write next. These rules hold for every pipeline. */
import { STOP_WORDS } from './stop-words.js';
import { BLANK } from './tokens.js';
import { type Encoded, END, type Vocabulary } from './vocabulary.js';

export type Rule = (words: readonly number[], next: number) => boolean;

function countPair(words: readonly number[], first: number, second: number): number {
  let count = 0;
  for (let i = 1; i < words.length; i++) if (words[i] === second && words[i - 1] === first) count++;
  return count;
}

/** No special token, stutter or repeated bigram. Unless the form is `masked`, no blank and no number but the post's. */
export function basicRule(post: Encoded, vocabulary: Vocabulary, masked: boolean): Rule {
  return (words, next) => {
    if (next <= END) return next === END && words.length > 0;
    const key = vocabulary.keyOf(next, post);
    if (!masked && (key === BLANK || (key.includes('#') && !post.words.includes(next)))) return false;
    if (!words.includes(next)) return true;
    const last = words.at(-1)!;
    if (countPair(words, last, next) > 0 || (last === next && countPair(post.words, next, next) === 0)) return false;
    return key.length === 1 || STOP_WORDS.has(key) || post.words.indexOf(next) !== post.words.lastIndexOf(next);
  };
}
