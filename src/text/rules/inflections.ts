/** Which English words are forms of one another, so that a headline may put a post's verb in the present tense. */
import { stemmer } from 'stemmer';

const IRREGULAR = new Map(
  `beat:beaten become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
  choose:chose,chosen come:came die:died,dies,dying draw:drew,drawn drive:drove,driven fall:fell,fallen fight:fought
  find:found flee:fled fly:flew,flown,flies freeze:froze,frozen get:got give:gave,given go:went,gone,goes
  grow:grew,grown hear:heard hold:held keep:kept lead:led leave:left lose:lost make:made meet:met pay:paid,pays
  rise:rose,risen run:ran say:said,says see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken shoot:shot
  shrink:shrank,shrunk sink:sank,sunk slide:slid speak:spoke,spoken spend:spent steal:stole,stolen strike:struck
  sweep:swept take:took,taken tell:told throw:threw,thrown win:won withdraw:withdrew,withdrawn write:wrote,written`
    .split(/\s+/)
    .flatMap((entry) => {
      const [base, ...forms] = entry.split(/[:,]/);
      return [base, ...forms].map((form) => [form, base]);
    }),
);

/** These only look like forms of other words. */
const UNINFLECTED = new Set(['news', 'goods', 'odds', 'us']);

/** Equal for a word's plural and tenses. Derived words, such as "government" from "govern", stay apart. */
export function lemmaOf(word: string): string {
  if (UNINFLECTED.has(word)) return `=${word}`;
  const irregular = IRREGULAR.get(word);
  if (irregular) return stemmer(irregular);
  const stem = stemmer(word);
  const restoresE = stem === word.replace(/(?:ed|ing)$/, 'e');
  return restoresE || /^(?:.?(?:e|s|es|ed|ing|y|ys|yed|ying))?$/.test(word.slice(stem.length))
    ? stem
    : word.replace(/e?[sd]$|e$|ing$/, '');
}

/** The same for any token's key: a number, a mark or a Chinese character stands for itself. */
export function lemmaOfKey(key: string): string {
  return /^[a-z]{2,}$/.test(key) ? lemmaOf(key) : key;
}

const BE = /^(?:is|are|was|were|be|been|being)$/;

export function isPast(word: string): boolean {
  return word.endsWith('ed') || (IRREGULAR.has(word) && IRREGULAR.get(word) !== word);
}

/** Whether a word looks like a passive verb, whose present tense would swap who did what. */
function isPassive(keys: readonly string[], at: number): boolean {
  return isPast(keys[at]) && (keys[at + 1] === 'by' || keys.slice(Math.max(0, at - 2), at).some((key) => BE.test(key)));
}

/** Whether the first noun of a verb's sentence looks plural, as in "rents in Dublin rose". */
function hasPluralSubject(keys: readonly string[], at: number): boolean {
  const edge = keys.slice(0, at).findLastIndex((key) => /^(?:[.!?;:]|said|says|that)$/.test(key));
  const subject = keys.slice(edge + 1, at);
  const end = subject.findIndex((key, i) => i > 0 && /^(?:of|in|on|at|from|for|near|with|,)$/.test(key));
  return /^(?:[a-z-]+[^su']s|people|police|we|they|i)$/.test(subject.at(end < 0 ? -1 : end - 1) ?? '');
}

/** Whether `key`, which has the lemma of the post's word, can stand for it. */
export function mayInflect(keys: readonly string[], at: number, key: string): boolean {
  return !isPassive(keys, at) && !(key.endsWith('s') && isPast(keys[at]) && hasPluralSubject(keys, at));
}
