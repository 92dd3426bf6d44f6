import type { Language } from '../../text/language.js';
import { CHINESE } from './chinese.js';
import { ENGLISH } from './english.js';
import type { Lexicon, Reading } from './lexicon.js';

export const LEXICONS: Record<Language, Lexicon> = { en: ENGLISH, zh: CHINESE };

/** Aligning takes time with the square of this many tokens. */
const MOST_TOKENS = 200;

export function readingOf(text: string, language: Language): Reading {
  // No token is shorter than a character, and few are longer than twelve.
  return { text, tokens: LEXICONS[language].tokensOf(text.slice(0, 12 * MOST_TOKENS)).slice(0, MOST_TOKENS) };
}
