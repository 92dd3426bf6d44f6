/** The English words that patterns turn on. */
import { isPast, lemmaOf } from '../../text/rules/inflections.js';
import { STOP_WORDS } from '../../text/tokens/stop-words.js';
import { type Kind, type Lexicon, split, type Token } from './lexicon.js';

const NUMBER =
  /^(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th)$/i;
const TIME =
  /^(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Jan(?:uary)?|Feb(?:ruary)?|March|April|May|June|July|Aug(?:ust)?|Sept?(?:ember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|[Tt]o(?:day|night|morrow)|[Yy]esterday|morning|afternoon|evening|night|overnight|noon|midnight|[ap]m)$/;
const SPEECH = /^(?:said|says?|told|announce[ds]|confirm(?:s|ed)|report(?:s|ed)|show(?:s|ed)?|according)$/i;
const SMALL = /^(?:last|next|early|late|near|around|across|following|because|due|despite|now|just)$/;
const UNMARKED_PAST = /^(?:put|shut|cut|hit|beat|stood|quit|agreed|freed)$/;
const BEFORE_VERB = /^(?:will|would|may|could|should|must)$/;

/** Verbs that recurring news uses for one another. */
const SYNONYMS = new Map(
  `rise climb increase grow jump gain advance surge soar raise lift hike boost,fall drop decline decrease slip dip slide shrink ease tumble plunge sink,
  keep leave hold maintain,cut lower reduce slash axe shed eliminate,appoint name pick choose,
  start begin launch,beat defeat overcome edge thrash,win take claim secure clinch land capture earn,buy acquire purchase,
  close shut,reach total stand hit,extinguish put,approve pass back grant adopt authorise authorize,reject refuse,
  suspend halt stop block,cancel scrap,arrest detain,jail sentence imprison,record register log post measure,
  unveil introduce reveal,find discover uncover detect identify,resign quit step,issue declare impose levy,attract draw,
  destroy gut burn scorch,injure hurt wound,postpone delay,ban prohibit disqualify,strike shake,rescue save,sign recruit,
  seize confiscate,receive get,complete finish,sack dismiss fire,release free,generate produce supply,gather collect,
  donate give,move relocate,hide conceal,advise urge,meet achieve`
    .split(',')
    .flatMap((entry) => {
      const lemmas = entry.trim().split(' ').map(lemmaOf);
      return lemmas.map((lemma): [string, string] => [lemma, lemmas[0]]);
    }),
);

function kindOf({ text, key }: Token, before?: Token, after?: Token): Kind {
  if (NUMBER.test(text)) return 'number';
  if (TIME.test(text)) return 'time';
  const opens = !before || /^[.!?:]$/.test(before.text);
  if (/^\p{Lu}{2}/u.test(text) || (!opens && /^\p{Lu}/u.test(text))) return 'name';
  if (SPEECH.test(key)) return 'speech';
  if (key !== 'up' && (STOP_WORDS.has(key) || SMALL.test(key))) return 'small';
  // "Ministers confirmed" has its capital only because it opens the sentence.
  if (/\p{Lu}/u.test(text)) return /[^us]s$/.test(text) && SPEECH.test(after?.text ?? '') ? 'word' : 'name';
  // After these, "broken" and "repeated" are adjectives.
  if (/^(?:an?|the|of|for|with|-)$/i.test(before?.text ?? '')) return 'word';
  return (isPast(key) && !key.endsWith('eed')) || UNMARKED_PAST.test(key) || BEFORE_VERB.test(before?.text ?? '')
    ? 'verb'
    : 'word';
}

/** A lemma is a stem, which may have lost its last letter. */
function baseOf(past: string): string {
  const stem = lemmaOf(past).replace(/(?<=.)i$/, 'y');
  if (!past.endsWith('ed')) return stem.replace(/z$/, 'ze');
  const lostE = /(?:[cvzug]|[^s]s|[^aeiouylrw]l|(?<![aeiou])(?:[aiou][bdkm]|[aiu][nr]|[aou]t|plet))$/;
  return past === `${stem}ed` && lostE.test(stem) ? `${stem}e` : stem;
}

function withS(word: string): string {
  return /(?:[sxzo]|[cs]h)$/.test(word) ? `${word}es` : `${word.replace(/(?<=[^aeiou])y$/, 'ie')}s`;
}

const anyOf = (words: string): RegExp => new RegExp(String.raw`\b(?:${words})\b`, 'i');

export const ENGLISH: Lexicon = {
  tokensOf(text) {
    const tokens = split(text);
    tokens.forEach((token, at) => {
      if (token.kind !== 'word') return;
      token.kind = kindOf(token, tokens[at - 1], tokens[at + 1]);
      token.lemma = lemmaOf(token.key.replace(/^an$/, 'a'));
      token.key = (token.kind === 'verb' && SYNONYMS.get(token.lemma)) || token.lemma;
    });
    tokens.forEach((token, at) => {
      const follows = tokens[at - 1]?.kind === 'name';
      // As in "St Anne's Academy" and "Samuel B. Kent".
      const links = /^['’]s$/.test(token.text) || (token.text === '.' && tokens[at - 1]?.text.length === 1);
      if (follows && links && tokens[at + 1]?.kind === 'name') token.kind = 'name';
      token.joined = follows && token.kind === 'name';
    });
    return tokens;
  },
  turns: {
    rise: anyOf(
      String.raw`up(?= by| from| \W?\d)|higher|highest|ris(?:es?|en|ing)|rose|gr[eo]wn?|(?:jump|climb|soar|gain)(?:s|ed)?|added|(?:increase|surge|raise|upgrade)[sd]?`,
    ),
    fall: anyOf(
      String.raw`down(?= by| from| \W?\d)|lower|lowest|falls?|fell|fallen|drop(?:s|ped)?|slip(?:s|ped)?|(?:decrease|decline|downgrade)[sd]?`,
    ),
    loss: anyOf('loss|los(?:es?|t|ing)|deficit'),
    denial: anyOf("not|never|no longer|yet to|short of|unable|except|\\w+n't"),
    passive: /\b(?:is|are|was|were|been?) \w+(?:ed|en) by (?![\d\p{Sc}])/u,
    chance:
      /\b(?:may|might|could|would|should|must|[Ii]f|[Uu]nless|whether|(?:plan|hope|aim|want|seek|expect|threaten|propose|need|talk|bid)s? to|(?:set|due|course|track) to)\b/,
  },
  reversal: anyOf('but|however|instead|(?:al)?though|only (?:if|to)|turned out'),
  clauseEnd: /^(?:[,;.!?]|after|amid|as|because|due|despite|during|following|when|while|who|which)$/,
  mayName: ({ text }) => /^\p{Lu}(?:[\p{Lu}.]+|\p{Ll}+(?:ish|ese|an|i|[nt]ch|iss|eek))$/u.test(text),
  inflect(word, inPost, inHeadline) {
    if (!isPast(inPost) || isPast(inHeadline) || inHeadline.endsWith('ing')) return undefined;
    const base = isPast(word) ? baseOf(word) : word;
    if (/[^s]s$/.test(inHeadline)) return withS(base);
    // The bare form may be a noun, as in "a ban" from "banned", which few other verbs can be.
    return [ENGLISH.turns.rise, ENGLISH.turns.fall].some((turn) => turn.test(word)) ? base : undefined;
  },
  leastWording: 2,
};
