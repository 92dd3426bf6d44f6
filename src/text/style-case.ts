/** Sentence case and title case for English. The post is the only evidence of which words are names. */
import { lemmaOf } from './rules/inflections.js';
import { type Word, wordsOf } from './style-words.js';
import { STOP_WORDS } from './tokens/stop-words.js';

/** Title case leaves these small: articles, and conjunctions and prepositions of up to three letters. */
const MINOR = new Set('a an the and but or nor as at by for in of on per to via vs'.split(' '));
/** Small within a name, as in Ursula von der Leyen and al-Shabab. */
const PARTICLES = new Set('al bin da de del der di du el la le van von'.split(' '));
const UNITS = new Set('bn cm ft g kg km kph lb lbs m mg ml mm mph oz'.split(' '));
/** Words of grammar that a capital may turn into a name or a label. */
const ALSO_NAMES = new Set(['a', 'i', 'may', 'will', 'us']);
/** A longer word in capitals is as likely to be shouted as to be an acronym. */
const LONGEST_ACRONYM = 4;
/** After one of these marks, a capital may only open a sentence or a quotation. */
const OPENS = /[.!?:…\n“"‘|—–[(]|\s['-]/;

const isCapitalised = (word: string): boolean => /^\p{Lu}\P{Lu}*$/u.test(word);
const hasInnerCapital = (word: string): boolean => /.\p{Lu}/u.test(word);

function capitalised(word: string): string {
  return /^[\p{Ll}\p{M}'’]+$/u.test(word) ? word.replace(/^./u, (first) => first.toUpperCase()) : word;
}

interface Use extends Word {
  before?: string;
  after?: string;
  /** Whether the word would be spelt so in the middle of an ordinary sentence. */
  telling: boolean;
}

function usesIn(post: string): Use[] {
  const words = wordsOf(post);
  const sentences: Use[][] = [];
  words.forEach((word, at) => {
    if (at === 0 || OPENS.test(word.gap)) sentences.push([]);
    sentences.at(-1)!.push({ ...word, before: words[at - 1]?.key, after: words[at + 1]?.key, telling: false });
  });
  const hasCapitals = /\p{Lu}/u.test(post);
  for (const sentence of sentences) {
    // In a title, or in shouting, every word but the smallest has a capital.
    const ordinary = sentence.some(({ text, key }) => /^\p{Ll}+$/u.test(text) && !STOP_WORDS.has(key));
    sentence.forEach((use, at) => {
      if (use.text === use.key) use.telling = hasCapitals;
      else if (isCapitalised(use.text)) use.telling = ordinary && at > 0;
      else if (/\p{Ll}/u.test(use.text)) use.telling = true;
      else use.telling = ordinary && use.text.length <= LONGEST_ACRONYM;
    });
  }
  return sentences.flat();
}

/** How the headline's word at `at` is spelt in the middle of a sentence. */
function spelling(words: readonly Word[], at: number, uses: readonly Use[]): string {
  const { text, key } = words[at];
  const same = uses.filter((use) => use.key === key);
  // "New York's new mayor" spells one word in two ways, and its neighbours tell which is meant.
  const shared = ({ before, after }: Use): number =>
    Number(at > 0 && before === words[at - 1].key) + Number(at < words.length - 1 && after === words[at + 1].key);
  const most = Math.max(...same.map(shared));
  const nearest = same.filter((use) => shared(use) === most);
  const spellings = new Set(nearest.filter((use) => use.telling).map((use) => use.text));
  if (spellings.size > 0) return spellings.size === 1 ? [...spellings][0] : text;
  if (!isCapitalised(text)) return text;
  if (STOP_WORDS.has(key)) return ALSO_NAMES.has(key) ? text : key;
  const forms = same.length > 0 ? [] : uses.filter((use) => use.telling && lemmaOf(use.key) === lemmaOf(key));
  return forms.length > 0 && forms.every((use) => use.text === use.key) ? key : text;
}

function respelt(headline: string, words: readonly Word[], spellings: readonly string[]): string {
  const last = words.at(-1);
  const rest = headline.slice(last ? last.start + last.text.length : 0);
  return words.map(({ gap }, at) => gap + spellings[at]).join('') + rest;
}

function inSentence(words: readonly Word[], uses: readonly Use[]): string[] {
  return words.map(({ text, gap }, at) => {
    const spelt = spelling(words, at, uses);
    if (at === 0) return capitalised(spelt);
    // A second sentence or a quotation keeps the capital that it came with.
    return /[.!?]\s|[“‘]|\s["']/.test(gap) && isCapitalised(text) && !hasInnerCapital(spelt) ? text : spelt;
  });
}

export function sentenceCase(headline: string, post: string): string {
  const words = wordsOf(headline);
  return respelt(headline, words, inSentence(words, usesIn(post)));
}

export function titleCase(headline: string, post: string): string {
  const words = wordsOf(headline);
  const uses = usesIn(post);
  const spellings = inSentence(words, uses);
  /** Whether the post has this particle, small, before the same word. */
  const isParticle = (key: string, next = ''): boolean =>
    PARTICLES.has(key) && uses.some((use) => use.text === key && use.after === next);

  const titled = words.map(({ key, gap }, at) => {
    const next = words[at + 1];
    if (UNITS.has(key) && /^\d/.test(words[at - 1]?.key ?? '')) return spellings[at];
    if (isParticle(key, next?.key) && next && (PARTICLES.has(next.key) || /^\p{Lu}/u.test(spellings[at + 1]))) {
      return spellings[at];
    }
    return MINOR.has(key) && next && !gap.includes(':') ? spellings[at] : capitalised(spellings[at]);
  });
  return respelt(headline, words, titled);
}
