/** From a post as it was written to the text that the models read. */
import { foldCharacters, joinSpacedCharacters, settleSpaces } from './characters.js';
import { MAX_READ, withoutHtml, withoutMarkdown } from './markup.js';
import { withoutSocialMarks } from './social.js';
import { type Language, languageOf, LANGUAGES } from '../language.js';
import { PROFILES } from '../languages/profiles.js';

export { openingOf } from './sentences.js';

export type Cleaned =
  | {
      /** The whole post. It ends in `…` if, and only if, it was cut short. Chinese is in Simplified characters. */
      text: string;
      language: Language;
      /** The same text before simplifying, if the post was in Traditional characters. */
      traditional?: string;
    }
  | { reason: string; language?: Language };

/** Escapes that an exporter has left as text. */
const SPELT_INVISIBLE = /\\u(?:200[b-f]|feff|fe0f)/gi;
const SPELT_LINE_FEED = /(?:\\r)?\\n(?![a-z])/g;

/** The least that makes equal texts equal, for corpora: spacing, invisible characters and full-width forms. */
export function tidy(raw: string): string {
  return settleSpaces(joinSpacedCharacters(foldCharacters(raw)));
}

/** The same for an editor's headline, where a space between Chinese words parts two clauses. */
export function tidyHeadline(raw: string): string {
  return joinSpacedCharacters(foldCharacters(raw)).trim().split(/\s+/).join(' ');
}

function wordsOf(raw: string): string {
  const folded = joinSpacedCharacters(foldCharacters(raw.replace(SPELT_INVISIBLE, '').replace(SPELT_LINE_FEED, '\n')));
  // Entities can spell any character, so those are folded again.
  const text = withoutSocialMarks(withoutMarkdown(foldCharacters(withoutHtml(folded))));
  // A long run of ASCII is a tag or a code, and says nothing of the script.
  const sample = text.replace(/[!-~]{12,}/g, '');
  const script = LANGUAGES.find((language) => PROFILES[language].hasScript(sample));
  return script ? PROFILES[script].clean(text, raw) : text;
}

/** Gives a raw post's own words, or the reason to write no headline for it. */
export function clean(raw: string): Cleaned {
  const post = raw.trim();
  // Any part left unread could take back the rest.
  if (post.length > MAX_READ) return { reason: 'too long to summarise' };
  const text = wordsOf(post);
  if (!text) return { reason: 'no text to summarise' };
  const language = languageOf(text);
  if (!language) return { reason: 'unsupported language' };
  const { longEnough, simplify } = PROFILES[language];
  if (!longEnough.test(text)) return { reason: 'too short to summarise', language };
  const simplified = simplify(text);
  return simplified ? { text: simplified, language, traditional: text } : { text, language };
}
