/** The languages that Headwater writes, and telling which one a text is in. */

export const LANGUAGES = ['zh', 'en'] as const;
export type Language = (typeof LANGUAGES)[number];

const ENGLISH = new Set(
  `the of and to for with that this from by at on it its is are was were be been has have had will would can could
  should not but or as after before over up out about into than then they their he his she her we our you your who what
  when how why which said says new more my just all one two three first near down if there today now`.split(/\s+/),
);
const ENGLISH_SHAPE = /^[a-z]{2,}(?:ing|ed|ly|ght|ght?s|ness|ship|ould|ay|ays|ow|ows|ews)$/;

/** Common words of other languages in the Latin alphabet, that are not English words too. */
const FOREIGN = new Set(
  `le la les des du de une un et est que qui pour dans pas sur avec au aux ce il nous vous sont ont mais je
  el los las del en y por con para una es se su lo como pero muy este esta al
  o os da das dos em um uma com na nao mais foi ao e di che della gli sono nel alla anche dei delle
  der die und ist nicht ein eine mit von den dem auf im zu sich ich wir auch wird nach bei
  het een van op voor niet zijn dat te ook naar och att det som er til og av har ikke inte
  yang dan ini itu untuk dengan dari akan tidak ke pada ang ng mga sa ay ya wa kwa katika
  bir ve bu ile nie w z jest sie od po ja ei oli se je ze si din cu pe az hogy nem`.split(/\s+/),
);

function isEnglish(words: readonly string[]): boolean {
  let english = 0;
  let foreign = 0;
  for (const word of words) {
    const lower = word.toLowerCase();
    if (ENGLISH.has(lower) || ENGLISH_SHAPE.test(lower)) english++;
    // A capitalised word may be a name, such as Los Angeles or São Paulo.
    else if (word === lower && (FOREIGN.has(word) || /[^a-z]/.test(word))) foreign++;
  }
  if (foreign >= 2) return english >= foreign / 1.5 && english >= 2;
  if (english > 0 || words.length < 5) return true;
  // English in headline style can lack every common word, but few of its words end in these vowels.
  return words.filter((word) => /^\p{Ll}+[aiouäö]$/u.test(word)).length + foreign < words.length * 0.4;
}

function size(text: string, runs: RegExp): number {
  return text.match(runs)?.reduce((sum, run) => sum + run.length, 0) ?? 0;
}

/** Judges by the text alone, since a post's own language tag is often only its author's keyboard setting. */
export function languageOf(text: string): Language | undefined {
  const sample = text.slice(0, 1000);
  const words = sample.match(/\p{sc=Latin}+/gu) ?? [];
  if (/[^\0-\u024f\u2000-\u206f]/.test(sample)) {
    const han = size(sample, /\p{sc=Han}+/gu);
    const other = size(sample, /[^\P{L}\p{sc=Han}\p{sc=Latin}]+/gu);
    // Japanese is written with Han characters too, but is rarely less than a fifth kana.
    if (han > words.length) return other > han / 4 ? undefined : 'zh';
    if (other > words.length * 2) return undefined;
  }
  return words.length > 0 && isEnglish(words) ? 'en' : undefined;
}
