/** What the search may write next. These rules hold in every pipeline. */
import { STOP_WORDS } from '../tokens/stop-words.js';
import { BLANK, isNumber } from '../tokens/keys.js';
import { type Encoded, END, type Vocabulary } from '../tokens/vocabulary.js';

/** Whether `next`, which may be END, can follow `words`. */
export type Rule = (words: readonly number[], next: number) => boolean;

function hasPair(words: readonly number[], first: number, second: number): boolean {
  for (let i = 1; i < words.length; i++) if (words[i] === second && words[i - 1] === first) return true;
  return false;
}

/** No special token, stutter or repeated bigram, and a word that carries news only as often as the post has it. */
export function fluentRule(post: Encoded, vocabulary: Vocabulary): Rule {
  return (words, next) => {
    if (next <= END) return next === END && words.length > 0;
    if (!words.includes(next)) return true;
    const last = words.at(-1)!;
    if (hasPair(words, last, next) || (last === next && !hasPair(post.words, next, next))) return false;
    const key = vocabulary.keyOf(next, post);
    return key.length === 1 || STOP_WORDS.has(key) || post.words.indexOf(next) !== post.words.lastIndexOf(next);
  };
}

/** No blank, and no number that the post lacks: neither written outright nor pieced together from the post's. */
export function numberRule(post: Encoded, vocabulary: Vocabulary): Rule {
  const keyOf = (word: number | undefined): string => (word === undefined ? '' : vocabulary.keyOf(word, post));
  return (words, next) => {
    const key = keyOf(next);
    if (!isNumber(key)) return key !== BLANK;
    if (!post.words.includes(next)) return false;
    const last = keyOf(words.at(-1));
    if (isNumber(last) || last === '-') return hasPair(post.words, words.at(-1)!, next);
    return !(/^[.,:点]$/.test(last) && isNumber(keyOf(words.at(-2))));
  };
}

/** Keeps a headline within so many characters, however its tokens come to be spaced. */
export function lengthRule(post: Encoded, vocabulary: Vocabulary, limit: number): Rule {
  const sizeOf = (word: number): number => {
    const key = vocabulary.keyOf(word, post);
    return key.length + Number(key.charCodeAt(0) < 0x3000);
  };
  return (words, next) => next === END || words.reduce((size, word) => size + sizeOf(word), sizeOf(next)) <= limit;
}
