/** Cuts in English: modifiers and whole phrases can go, but no phrase loses its head. */
import { Cuts } from './cuts.js';
import { isPast } from './inflections.js';
import { isNumber } from './rules.js';
import { STOP_WORDS } from './stop-words.js';
import type { Source } from './surface.js';

const PREPOSITION =
  /^(?:of|in|on|at|to|for|from|with|without|by|about|against|between|into|over|under|near|until|since|during|through|than|per)$/;
const CONJUNCTION = /^(?:and|or|but|as|after|before|because|when|while|if|that|which|who|where)$/;
const SPEECH = /^(?:say|says|said|that|reported|announced)$/;
const TIME = /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tonight|last|next|late|early|earlier)$/;
const MAGNITUDE = /^(?:percent|hundred|thousand|[a-z]+illion)$/;
const MARK = /^(?:[,.:;!?()[\]“”`|]|--|\.\.\.)$/;

function bondsOf({ offsets, keys }: Source): boolean[] {
  return keys.map((key, at) => {
    if (at === 0) return false;
    const before = keys[at - 1];
    if (key === "n't" || /^[$£€¥]$/.test(before) || (isNumber(before) && MAGNITUDE.test(key))) return true;
    // Whatever is written without a space is one piece, such as 1.5°C or Leeds–York.
    const divides = (each: string): boolean => each !== '--' && (MARK.test(each) || each.startsWith("'"));
    return offsets[2 * at] === offsets[2 * at - 1] && !divides(key) && !divides(before);
  });
}

export class EnglishCuts extends Cuts {
  constructor(source: Source) {
    super(source, bondsOf(source));
  }

  /** Not inside a prepositional phrase, whose object would pass for the subject. */
  protected mayStart(at: number): boolean {
    const edge = this.keys.slice(0, at).findLast((key) => PREPOSITION.test(key) || MARK.test(key) || SPEECH.test(key));
    return !PREPOSITION.test(edge ?? '');
  }

  protected maySkip(from: number, to: number, glue: boolean): boolean {
    if (this.part[from] !== this.part[to]) return !glue && this.opens[to] && this.mayEnd(from);
    const [left, skipped] = [this.keys[from], this.keys.slice(from + 1, to)];
    const isLink = (key: string): boolean => PREPOSITION.test(key) || CONJUNCTION.test(key);
    if (!skipped.some((key) => isLink(key) || MARK.test(key) || isNumber(key))) return true;
    // After whole phrases are left out, the headline goes on with a verb or a new phrase, not in the middle of one.
    const [before, next] = [this.keys[to - 1], this.keys[to]];
    const fresh = MARK.test(before) || TIME.test(before) || isLink(next) || isPast(next) || (STOP_WORDS.has(before) && !PREPOSITION.test(before)) || STOP_WORDS.has(next);
    return !isLink(left) && this.mayEnd(from) && (fresh || before === 'to') && !/^(?:the|an?)$/.test(before) && next !== 'of';
  }

  /** Whether a phrase ends here. */
  mayEnd(at: number): boolean {
    const next = this.keys[at + 1];
    if (next === undefined || this.closes(at)) return !this.held[at];
    const ends = MARK.test(next) || STOP_WORDS.has(next) || PREPOSITION.test(next) || CONJUNCTION.test(next) || TIME.test(next);
    return !this.held[at] && (ends || (isPast(next) && !this.numbers[at] && this.keys[at] !== 'percent'));
  }
}
