/** Puts a new post's phrase in the tense and case that the editor gave to the one that it replaces. */
import type { Counterpart, Posts } from './counterparts.js';
import { type Reading, type Span, textIn, type Token, tokensIn } from './lexicon.js';
import type { Slot } from './slots.js';

/** These halves of a Chinese word can stand alone. */
const DIRECTION = /[涨跌升降增减]/;

const isCapital = (word: string): boolean => /^\p{Lu}/u.test(word);

/** That the editor took 破 from 突破 does not make 过 a way to write 超过. */
function takesOtherHalf({ tokens }: Reading, { from, to }: Span, inPost: readonly Token[]): boolean {
  const isOther = ({ kind, text }: Token, old: Token): boolean =>
    kind === 'word' && text !== old.text && !DIRECTION.test(text);
  const last = tokens[to - 1];
  if (tokens[from].joined && isOther(tokens[from], inPost[0])) return true;
  return Boolean(tokens[to]?.joined) && !last.joined && isOther(last, inPost.at(-1)!);
}

function inCase(words: string, inPost: readonly Token[], inHeadline: readonly Token[]): string {
  if (!/\p{L}/u.test(inPost[0].text)) return words;
  if (!isCapital(inHeadline[0].text))
    return isCapital(inPost[0].text) ? words[0].toLowerCase() + words.slice(1) : words;
  const isTitleCase = inHeadline.some(
    ({ start, text }, at) => start > 0 && isCapital(text) && !isCapital(inPost[at].text),
  );
  return words.replace(isTitleCase ? /(?<=^| )\p{Ll}/gu : /^\p{Ll}(?!\p{Lu})/u, (letter) => letter.toUpperCase());
}

/** Undefined if the phrase cannot take the slot's form. Where only a synonym differs, the editor's word stays. */
export function wordsFor(
  headline: Reading,
  slot: Slot,
  { source, span }: Omit<Counterpart, 'signs'>,
  posts: Posts,
): string | undefined {
  const inHeadline = tokensIn(headline, slot);
  const inPost = tokensIn(posts.old, source);
  const fresh = tokensIn(posts.new, span);
  const differing = inPost.findIndex(({ key }, at) => key !== fresh[at]?.key);
  if (differing < 0 && fresh.length === inPost.length) return textIn(headline, slot);
  if (takesOtherHalf(posts.new, span, inPost)) return undefined;
  if (differing > 0 && differing < fresh.length && inPost[0].kind === 'word') {
    const start = headline.text.slice(inHeadline[0].start, inHeadline[differing].start);
    return start + textIn(posts.new, { ...span, from: span.from + differing });
  }
  const words = textIn(posts.new, span);
  const written = inHeadline[0].text.toLowerCase();
  if (inPost[0].kind !== 'verb' || inPost[0].text === written) return inCase(words, inPost, inHeadline);
  const verb = posts.lexicon.inflect(fresh[0].text, inPost[0].text, written);
  return verb && inCase(verb + words.slice(fresh[0].text.length), inPost, inHeadline);
}
