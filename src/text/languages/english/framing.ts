/** How an English post is read for frames and flaws. */
import { CUES } from './cues.js';
import { figuresOf } from './figures.js';
import { Cues } from '../../rules/cues.js';
import { lemmaOf } from '../../rules/inflections.js';
import { STOP_WORDS } from '../../tokens/stop-words.js';
import type { Framing, Term } from '../profile.js';

const WORD = /[\p{L}\p{N}]{1,40}(?:[.,]\d{1,20}){0,6}(?:['’]\p{L}{1,2}\b)?/gu;
const SLIGHT = /^(?:not|no|yet|now|still|just|even|ever|soon|\w+n['’]t)$/;
const SPEECH =
  /^.*\b(?:says?|said|confirm(?:s|ed)|told \w+|insist(?:s|ed)|found|shows?|warn(?:s|ed)|added|clarified|stressed|call(?:s|ed|ing)|brand(?:s|ed)|dismissed|turn(?:s|ed) out)\b/i;
const ANAPHORS = new Set(
  `report claim rumour rumor story post message news video photo image picture clip screenshot letter notice headline article
  quote alert text email memo footage tweet statement information account suggestion speculation thing whole viral online widely
  shared circulating entire latest earlier original plan proposal idea deal event move decision bid request figure number
  however actually simply completely entirely totally fact total complete pure absolutely categorically strongly later
  proved turned spokesman spokeswoman spokesperson police officials monday tuesday wednesday thursday friday saturday sunday
  today yesterday morning except sadly unfortunately sorry true one word warning announcement document call giveaway offer invoice leaflet sign quietly`
    .split(/\s+/)
    .map(lemmaOf),
);
const ROLES = String.raw`(?:ex-)?(?:(?:step|grand|half-)?(?:son|daughter|father|mother|brother|sister|child|parent)(?:-in-law)?|wife|husband|widow|cousin|uncle|aunt|nephew|niece|relative|partner|(?:girl|boy)?friend|fianc[eé]e?|neighbou?r|agent|manager|assistant|aide|advis[eo]r|lawyer|driver|chauffeur|bodyguard|nanny|accountant|publicist|secretary|deputy|coach|trainer|doctor|employee|worker|contractor|supplier|intern|tenant|landlord|fan|supporter|impersonator|lookalike|rival|predecessor|dog|statue|namesake|founder|subsidiary)s?`;
const NAME = String.raw`\p{Lu}[\p{L}-]{1,30}`;
const NOT_SPEAKING = String.raw`(?! (?:\w+ )?(?:says?|said|told|tells|confirm|announce|denie|deny))`;
const DANGLING =
  /(?<![\w'’-])(?:a|an|the|to|in|on|of|for|at|as|after|with|without|by|from|into|about|against|amid|between|during|than|and|or|but|that|which|who|whose|when|while|if|because|despite|its|their|our|my|your|is|are|was|were|be|been|has|have|had|will|would|can|could|should|including|per|via)$/;

function termsOf(text: string): Term[] {
  return Array.from(text.matchAll(WORD)).flatMap(({ 0: written, index }) => {
    const word = written.toLowerCase().replace(/['’](?!t)\w+$|,/g, '');
    return STOP_WORDS.has(word) || SLIGHT.test(word) ? [] : { term: lemmaOf(word), at: index };
  });
}

function stemsOf(text: string): string {
  const spelt = text.toLowerCase().replace(/(?:can)not\b|n['’]t\b/g, ' not');
  const words = spelt.match(/[\p{L}\p{N}]+|\?/gu) ?? [];
  return ` ${words.map(lemmaOf).join(' ')} `;
}

export const FRAMING: Framing = {
  cues: new Cues(CUES, String.raw`\b`),
  termsOf,
  wordTerms: 1,
  cutTerms: 1,
  stemsOf,
  turn: /;|\b(?:but|although|though|however|whereas|while|despite|and (?:that|said|says|confirmed))\b|, (?:and|saying|adding|calling|citing|after|as)\b/gi,
  pause:
    /,(?!\d)|:(?!\d)| [–~&|-] |—|[()]|\band (?=(?:should|will|is|are|was|were|has|have)\b)|\b(?:after|because|when|as(?= (?:the|an?|it|he|she|they)\b))\b/gi,
  question: /\?(?!!)(?<!\b(?:did you know|remember|want to)\b[^.?]{0,200}\?)/gi,
  confirmation:
    /(?<!\b(?:not|never|be|n['’]t|nor|neither) (?:\w+ ){0,2})\b(?:confirm(?:s|ed)|admit(?:s|ted)|acknowledge[sd]|pleaded guilty|(?:is|are|was|were|be|it['’]s) (?:true|official|real|right|spot on|now fact))\b|[.?] yes\b/gi,
  isAnaphor: (phrase) => termsOf(phrase.replace(SPEECH, '')).every(({ term }) => ANAPHORS.has(term)),
  looksAhead: (headline) => /\bto (?!the\b|an?\b)\p{Ll}/u.test(headline),
  speech: /\b(?:says?|said|tells?)\b|: /i,
  negator: /\b(?:not|never|no(?!\.| \d)|cannot|\w+n['’]t|den(?:y|ies|ied))\b/i,
  limits: {
    exception: {
      claim: /\b(?:all|every\w*|entire|whole|none|nobody)\b/i,
      limit: /\b(?:except\w*|apart from|aside from|other than|excluding|all but)\b/i,
    },
    adviser: {
      claim: /\b(?:should|ought to)\b/i,
      limit: /\b(?:says?|said|tells?|told|according|(?:argue|urge|advise)[sd]?|warn(?:s|ed)?|study|finds?)\b|\w: /i,
    },
  },
  roles: new RegExp(String.raw`\b(?:${ROLES}|family|staff|man|woman|boss|chief)\b`, 'i'),
  possessive: new RegExp(
    String.raw`(?<![\p{L}-])(?:(?<owner>[\p{L}-]{2,30})['’]s? (?:[\p{Ll}\d-]{1,20} ){0,2}?${ROLES}|${ROLES} (?:of|to|at|for) (?:[\p{Ll}]{1,20} ){0,3}(?:${NAME} (?:& )?){0,3}(?<ownerAfter>${NAME})(?! [\p{Lu}&]))\b${NOT_SPEAKING}`,
    'gu',
  ),
  danglingWord: (headline) => DANGLING.exec(headline.slice(-12))?.[0],
  figuresOf,
};
