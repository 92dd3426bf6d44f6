/** Cleaning English: mentions, hashtags, labels and a cut-off ending. */
import { calmCapitals } from './capitals.js';
import { closeGaps, GAP, REPLY, sidesOf } from '../../cleaning/gaps.js';
import { STOP_WORDS } from '../../tokens/stop-words.js';

const HANDLE = String.raw`(?<![\w+]|\w[.-](?=@[\w-]{1,63}\.[a-z]))@\w(?:[\w.@-]{0,100}\w)?`;
const CREDIT = new RegExp(String.raw`\b(?:(RT|MT)|[vV]ia|cc|[hH]\/?[tT]):? ?@\w(?:[\w.@-]{0,100}\w)?(?: ?:)?`, 'g');
const MENTIONS = new RegExp(String.raw`(?:(?<!\S)\.)?${HANDLE}(?:[ \t]{1,9}${HANDLE})*(?::(?= ))?`, 'g');
/** After a name that opens a post, these words show that it is the subject and not the person answered. */
const PREDICATE =
  /^(?:['’]s\b| (?:and @|&|(?:ha[sd]|have|is|are|was|were|will|won|to|said|told|lost|sold|cut|[a-z]{3,}ed|[a-z]{2,}[^\Wsui]s)\b))/;
const ANSWER =
  /^ (?:thanks|congrats|cheers|sounds|looks|seems|always|perhaps|sometimes|agreed|indeed|need|loved|does|thats)\b/;
const TAKES_OBJECT =
  /\b(?:[a-z]{3,}ed|says?|said|reports|writes|tells?|told|asks?|beats?|sues|joins|buys|bought|vs?\.?) $/;

const LABEL =
  /^\s*(?:breaking(?: news)?|just in|icymi|in case you missed it|(?:video )?update|developing|watch|live(?: now)?|exclusive|new|video|photos?)\s{0,3}(?::|[|–—-] )/i;
/** A tag that says how the post is to be taken. */
const MEANINGFUL =
  /^#(?:satir(?:e|ical)|parody|sarcas(?:m|tic)|irony|jokes?|joking|jk|justkidding|april_?fools?(?:day)?\d{0,4}|(?:fan|flash|micro)?fiction|fanfic|hoax(?:alert)?|fake(?:news)?|false|debunk(?:ed)?|fact_?check(?:ed)?|myth(?:busting|busters?)?|misinformation|disinformation|misleading|rumou?rs?|unconfirmed|unverified|drill|simulation|hypothetical|whatif|prediction|correction|scam(?:alert)?|throwback(?:thursday)?|tbt|onthisday|otd)$/i;

const HASHTAG = String.raw`(?<![\w#&/.,:-])#(?![a-z]{1,2}\b|\d+(?:st|nd|rd|th)?\b)[\p{L}\p{N}_]{1,60}(?![#\p{L}\p{N}_])`;
/** A share's ticker, such as `$ACME`, but not the currency in `$US 5`. */
const CASHTAG = String.raw`(?<!\w)\$[A-Z]{2,5}\b(?! ?[\d#](?![a-zA-Z]{2}))`;
const TAG = `(?:${HASHTAG}|${CASHTAG})`;
const TAGS = new RegExp(String.raw`${TAG}(?:[ \t]{1,9}${TAG})*`, 'gu');
const NEEDS_MORE =
  /\b(?:the|an?|of|in|on|at|to|for|from|with|by|about|and|or|near|over|against|across|into|its|their|our) $/i;
const GENERIC = /^#(?:breaking|news|breakingnews|update|justin|icymi|live|watch|thread|alert|ad)$/i;

const POINTER =
  /(?<=[.!?] ?)(?:(?:[A-Za-z']{1,15} ){1,4}(?:at|from|here|via):?|[A-Za-z]{1,15}(?: [a-z]{1,15})?:|Read more|Details) ?\t/g;
/** A post cut among the tags that follow its words has lost none of them. */
const CUT_TAG = /(?<=[.!?\t][ \t-]{0,9}(?:[#@]\w{1,60} ){0,9})[#@]\w{0,60} ?(?:…|\.{3})\s{0,9}$/;
const ELLIPSIS = / ?(?:…|\.{3})[.…]{0,9}$/;
/** Twitter once cut a retweet at this length and left no mark. */
const TWEET = 140;

/** In masked newswire, which is tokenised and has no capitals, `#` is a digit: `#hrs ##min`. */
function isMasked(text: string): boolean {
  return /##|#[.,:]#| \.$/.test(text) && !/[A-Z\p{sc=Han}]/u.test(text.replaceAll('UNK', ''));
}

function wordsOf(tags: string): string {
  return tags
    .replace(/[#$]/g, '')
    .replaceAll('_', ' ')
    .replace(/(?<=\p{L}\p{Ll})(?<!Mc|Mac)(?=\p{Lu}\p{Ll})/gu, ' ');
}

function settleCredit(credit: string, repost: string | undefined, at: number, text: string): string {
  const { before, after } = sidesOf(text, at, credit);
  // What follows a comment and "RT" is another's sentence.
  return repost && /[\p{L}\p{N}] ?$/u.test(before) && /^ ?\p{L}/u.test(after) ? `${GAP}.` : GAP;
}

/** A name stays where the sentence needs it. */
function settleMentions(run: string, at: number, text: string): string {
  const { before, after } = sidesOf(text, at, run);
  const names = run
    .replace(/^\.|:$/g, '')
    .split(/\s+/)
    .map((handle) => handle.split('@')[1]);
  const last = names.at(-1)!;
  const first = at <= before.length && !/[\p{L}\p{N}]/u.test(before);
  if (first) {
    if (run.endsWith(':')) return GAP;
    const subject = names.length === 1 && PREDICATE.test(after) && !ANSWER.test(after);
    return subject || (/^ \p{Ll}/u.test(after) && (run.startsWith('.') || at > 0)) ? last : GAP;
  }
  if (/^ *(?:[\n\t#]|$)/.test(after)) return NEEDS_MORE.test(before) || TAKES_OBJECT.test(before) ? names[0] : GAP;
  if (/(?:[\n\t(“]|[.!?]["”)]? ) *$/.test(before)) return /^(?:['’]s| \p{Ll})/u.test(after) ? last : GAP;
  return names.join(', ') + (run.endsWith(':') ? ':' : '');
}

/** A run of hashtags inside a sentence is part of it. One that stands apart, before or after, is a label. */
function settleTags(run: string, at: number, text: string): string {
  const { before, after } = sidesOf(text, at, run, 12);
  const tags = run.split(/\s+/);
  const starts =
    /(?:^|[\n\t]|[.!?:]["”)]? ) *$/.test(before) && (before.trim() !== '' || at <= 12 || /[\n\t]/.test(before));
  const ends = /^ *(?:[\n\t]|$)/.test(after);
  if (ends) {
    const isName = tags.length === 1 && /^#\p{Lu}/u.test(run) && !GENERIC.test(run) && !MEANINGFUL.test(run);
    const named = isName && /\b\p{Ll}+ $/u.test(before);
    return !starts && (named || NEEDS_MORE.test(before)) ? wordsOf(tags[0]) : GAP;
  }
  if (!starts) return wordsOf(run);
  const last = tags.at(-1)!;
  // Before a colon, only a plain name, such as a place's, is worth keeping.
  if (after.startsWith(':') && !/^[#$]\p{Lu}\p{Ll}+$/u.test(last)) return GAP;
  if (GENERIC.test(last) || (MEANINGFUL.test(last) && !/^ \p{Ll}/u.test(after))) return GAP;
  return /^ (?:[|–—-] |(?:The|An?|This|We|I|Our|It|In|On)\b)/.test(after) ? GAP : wordsOf(last);
}

/** Gives the text without its tags, and the first meaningful tag that went. */
function withoutTags(text: string): { post: string; label?: string } {
  if (!/#|\$[A-Z]/.test(text) || isMasked(text)) return { post: text };
  let label: string | undefined;
  const post = text.replace(TAGS, (run, at: number) => {
    const kept = settleTags(run, at, text);
    const meaningful = run.split(/\s+/).find((tag) => MEANINGFUL.test(tag) && !kept.includes(wordsOf(tag)));
    if (meaningful) label ??= wordsOf(meaningful).replace(/^./, (letter) => letter.toUpperCase());
    return kept;
  });
  return { post, label };
}

/** The last word before the cut may be half of one, so it goes unless it is plainly whole. */
function markCut(text: string, unmarked: boolean): string {
  if (!unmarked && !ELLIPSIS.test(text.slice(-16))) return text;
  const words = text.replace(ELLIPSIS, '').split(' ');
  const last = words.at(-1)!;
  const whole = /[.!?;:)"”]$|\p{L},$/u.test(last) || (last.length > 2 && STOP_WORDS.has(last));
  if (!whole) words.pop();
  return `${words.join(' ').replace(/[ ,;:(&–—-]{1,9}$/, '')}…`;
}

export function cleanEnglish(text: string, raw: string): string {
  const narrow = text
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .replace(/-([lr])[rsc]b-/gi, (_, side: string) => (side.toLowerCase() === 'l' ? '(' : ')'))
    .replace(CUT_TAG, GAP);
  const named = narrow.includes('@') ? narrow.replace(CREDIT, settleCredit).replace(MENTIONS, settleMentions) : narrow;
  const reply = /^@\w{1,60}\s/.test(narrow) && named.startsWith(GAP);
  const { post, label } = withoutTags(named);
  const words = closeGaps(post.replace(LABEL, GAP), POINTER)
    // A paragraph that ends without punctuation, such as a title, would otherwise run into the next.
    .replace(/(?<=[\p{L}\p{N}%])[ \t]{0,9}\n[ \t]{0,9}\n(?=\s{0,9}[^\s\p{Ll}])/gu, '. ')
    .replace(/\s+/g, ' ')
    .trim();
  if (!/\p{L}/u.test(words)) return '';
  const unmarked = raw.length === TWEET && /^RT @.* [a-z]+$/.test(raw);
  return (reply ? REPLY : '') + (label ? `${label}: ` : '') + calmCapitals(markCut(words, unmarked));
}
