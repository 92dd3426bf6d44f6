/** Pairs from the shared corpora whose lead supports the title, in the style of a readable headline. */
import { Random } from '../../dist/models/ops/random.js';
import { formOf } from '../../dist/models/form.js';
import type { Language } from '../../dist/text/language.js';
import { lemmaOf } from '../../dist/text/rules/inflections.js';
import { Loose } from '../../dist/text/rules/loose.js';
import { tokenKeys, tokenOffsets } from '../../dist/text/tokens/tokens.js';
import { cleaned, corpus, heldOutTest, type Post, untokenised } from './sources.ts';

/** How many pairs are taken of each, the most tokens in a lead, and the share of a title that it must hold, if not all. */
const CORPORA: Record<Language, Record<string, { pairs: number; tokens: number; support?: number }>> = {
  en: {
    'gigaword-train-cased': { pairs: 1100, tokens: 60, support: 0.8 },
    'justice-press': { pairs: 350, tokens: 65 },
    'congress-press': { pairs: 450, tokens: 55 },
  },
  zh: { 'weibo-news-train': { pairs: 1300, tokens: 110 }, 'lcsts-train': { pairs: 700, tokens: 105, support: 0.88 } },
};

/** Each of a title's words in the case that its lead gives it. */
function inSentenceCase(title: string, text: string): string {
  const cases = new Map<string, string>();
  const offsets = tokenOffsets(text);
  for (let at = 0; at < offsets.length; at += 2) {
    const word = text.slice(offsets[at], offsets[at + 1]);
    const key = word.toLowerCase();
    if (at === 0 && /^(?:the|an?|in|on|at|today)$/.test(key)) continue;
    if (word === key || !cases.has(key)) cases.set(key, word);
    if (word === key) cases.set(lemmaOf(key), cases.get(lemmaOf(key)) ?? '');
  }
  return title
    .replace(/[\p{L}\d][\p{L}\d.&-]*/gu, (word) => cases.get(word.toLowerCase()) || word.toLowerCase())
    .replace(/^\p{Ll}/u, (first) => first.toUpperCase());
}

function styled({ id, text, summary = '' }: Post, language: Language): Required<Post> | undefined {
  const lead = cleaned(id.startsWith('giga') ? untokenised(text) : text, language);
  if (!lead || /[?？!！#]/.test(summary)) return undefined;
  if (language === 'zh')
    return { id, text: lead, summary: summary.trim().replace(/\s+(?=\p{sc=Han}|[“《])|(?<=\p{sc=Han})\s+/gu, '，') };
  return { id, text: lead, summary: inSentenceCase(untokenised(summary.replace(/ \.$/, '')), lead) };
}

/** Whether the search's rules would let a generator write this headline. */
export function isWritable({ text, summary }: Required<Post>, language: Language): boolean {
  const fits = summary.length <= formOf(language, { form: 'readable' }).maxLength;
  return fits && new Loose(tokenKeys(text, language), language).passes(tokenKeys(summary, language));
}

/** Whether the lead has enough of the title's tokens, and all of its numbers. */
function isSupported({ text, summary }: Required<Post>, language: Language, least: number): boolean {
  const loose = new Loose(tokenKeys(text, language), language);
  const keys = tokenKeys(summary, language);
  const added = keys.filter((key) => !loose.allows(['x'], key) && /[\p{L}\d]/u.test(key));
  return added.length <= (1 - least) * keys.length && !added.some((key) => /\d/.test(key));
}

export function corpusPairs(language: Language): Required<Post>[] {
  const isHeldOut = heldOutTest(language);
  const shortest = language === 'zh' ? 10 : 5;
  return Object.entries(CORPORA[language]).flatMap(([name, { pairs, tokens, support }]) => {
    const chosen: Required<Post>[] = [];
    for (const post of new Random(1).shuffle(corpus(name))) {
      if (chosen.length === pairs) break;
      const pair = tokenKeys(post.text, language).length <= tokens && styled(post, language);
      if (!pair || tokenKeys(pair.summary, language).length < shortest) continue;
      const fits = support ? isSupported(pair, language, support) : isWritable(pair, language);
      if (fits && !isHeldOut(pair.text)) chosen.push(pair);
    }
    console.error(`${name}: ${chosen.length} pairs`);
    return chosen;
  });
}
