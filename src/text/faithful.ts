/**
 * The rules for headlines that people will read. Every word that carries news comes from the post, so no name can
 * leak in from a template or from training; and the post is cut only where a cut keeps its meaning.
 */
import { lemmaOf } from './inflections.js';
import type { Language } from './language.js';
import { isNumber, type Rule } from './rules.js';
import { type Source, surfaceAt } from './surface.js';
import { type Encoded, END, type Vocabulary } from './vocabulary.js';

const set = (keys: string): ReadonlySet<string> => new Set(keys.split(/\s+/));

const GRAMMAR: Record<
  Language,
  Record<'glue' | 'negations' | 'units' | 'neverFirst' | 'neverLast', ReadonlySet<string>>
> = {
  en: {
    glue: set(`to in on of for at as after with by over and is are be says 's , :`),
    negations: set(`not n't never no cannot without`),
    units: set('percent thousand million billion trillion'),
    neverFirst: set(`'s n't 're 've 'll 'd 'm and or of to`),
    neverLast: set(`a an the to in on of for at as after before with without by from into about against amid between
      during than and or but that which who whose when while if because its their his her our my your is are was were be
      been has have had will would can could should may says said 's not n't`),
  },
  zh: {
    glue: set('： ， 的 将 称 被'),
    negations: set('不 未 没 无 非 勿 别'),
    units: set('%'),
    neverFirst: set('的 了 地 得 着 和 与 及 或 称 而'),
    neverLast: set('的 和 与 及 或 在 将 被 把 从 对 向 为 是 称 但 而 于 以 已 不 未 就 也 都 还 又 让 给'),
  },
};

const CLOSERS = new Map([...'“‘(（[【《「『'].map((opener, i) => [opener, '”’)）]】》」』'[i]]));
const CLOSING = new Set(CLOSERS.values());
const PAUSE = /^(?:[,:;，：；、]|--?|—|\.\.\.|…)$/;
const STOP = /^[.。]$/;
const QUESTION = /^[?!？！]$/;

let segmenter: Intl.Segmenter | undefined;

/** For each position: whether a headline must go on to the next one, and whether it may only come from the one before. */
function bondsOf({ text, language, offsets, keys }: Source): { held: boolean[]; barred: boolean[] } {
  const { negations, units } = GRAMMAR[language];
  const wordStarts = new Set<number>();
  if (language === 'zh') {
    for (const { index } of (segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' })).segment(text))
      wordStarts.add(index);
  }
  const inWord = keys.map((_, at) => language === 'zh' && at > 0 && !wordStarts.has(offsets[2 * at]));
  const isUnit = (key = ''): boolean => units.has(key) || (language === 'zh' && /\p{sc=Han}/u.test(key));
  const counted = keys.map((key, at) => isNumber(key) && isUnit(keys[at + 1]));
  return {
    held: keys.map(
      (key, at) =>
        at + 1 < keys.length &&
        (inWord[at + 1] || counted[at] || /^[$£€¥]$/.test(key) || (language === 'zh' && negations.has(key))),
    ),
    barred: keys.map(
      (key, at) =>
        inWord[at] ||
        key === "n't" ||
        negations.has(keys[at - 1]) ||
        (counted[at - 1] && (isNumber(key) || /\d$/.test(keys[at - 1]))),
    ),
  };
}

export function faithfulRule(source: Source, post: Encoded, vocabulary: Vocabulary): Rule {
  const { glue, negations, neverFirst, neverLast } = GRAMMAR[source.language];
  const { held, barred } = bondsOf(source);
  const places = new Map<number, number[]>();
  post.words.forEach((word, at) => places.set(word, [...(places.get(word) ?? []), at]));
  const keyOf = (word: number): string => vocabulary.keyOf(word, post);
  let lemmas: Set<string> | undefined;

  /** A word from outside the post: grammar, or another form of one of its words that is neither a name nor negated. */
  function mayWrite(key: string): boolean {
    if (glue.has(key)) return true;
    if (source.language === 'zh') return false;
    lemmas ??= new Set(post.keys.filter((own, at) => !barred[at] && surfaceAt(source, at) === own).map(lemmaOf));
    return lemmas.has(lemmaOf(key));
  }

  const mayLeave = (from: readonly number[]): boolean => from.length === 0 || from.some((at) => !held[at]);

  /** The positions that a word can be taken from, after a word taken from one of `from`. */
  function follow(from: readonly number[], word: number, last?: number): number[] {
    const own = places.get(word) ?? [];
    const next = own.filter((at) => from.includes(at - 1));
    if (next.length > 0 || !mayLeave(from)) return next;
    return own.filter(
      (at) => !barred[at] || (last !== undefined && source.language === 'en' && negations.has(keyOf(last))),
    );
  }

  let current: { words: readonly number[]; from: number[]; open: string[] } | undefined;
  function stateAfter(words: readonly number[]): NonNullable<typeof current> {
    if (current?.words === words) return current;
    current = { words, from: [], open: [] };
    for (const [i, word] of words.entries()) {
      current.from = follow(current.from, word, words[i - 1]);
      const key = keyOf(word);
      if (CLOSERS.has(key)) current.open.push(CLOSERS.get(key)!);
      else if (CLOSING.has(key)) current.open.pop();
    }
    return current;
  }

  return (words, next) => {
    const { from, open } = stateAfter(words);
    const [key, last] = [keyOf(next), words.length > 0 ? keyOf(words.at(-1)!) : undefined];
    const opening = last === undefined || PAUSE.test(last) || CLOSERS.has(last);
    // In Chinese a grammatical character may also end a longer word.
    const dangling = opening || (neverLast.has(last) && !from.some((at) => source.language === 'zh' && barred[at]));
    if (next === END)
      return !dangling && open.length === 0 && mayLeave(from) && words.length >= Math.min(3, post.words.length);
    if (STOP.test(key) || (CLOSING.has(key) && (open.at(-1) !== key || opening))) return false;
    if ((PAUSE.test(key) || QUESTION.test(key)) && (opening || QUESTION.test(last))) return false;
    if (last === undefined && neverFirst.has(key) && !places.get(next)?.some((at) => held[at])) return false;
    return places.has(next) ? follow(from, next, words.at(-1)).length > 0 : mayLeave(from) && mayWrite(key);
  };
}
