/** One post's candidate headlines, as the rules and the checker judge them, and the choice among them. */
import type { Checker } from '../models/checker/checker.js';
import type { Case } from '../models/checker/signals.js';
import type { Alternative } from '../models/generator.js';
import { rounded } from '../models/search/candidates.js';
import type { Language } from '../text/language.js';
import { flawOf } from '../text/rules/claims.js';
import { lostFrame } from '../text/rules/frames.js';
import { bannedWord } from '../text/style.js';

/** A headline with this confidence is taken without looking for a better. */
const SURE = 0.85;

export interface Standard {
  language: Language;
  minConfidence: number;
  /** Whether the generator builds on a pretrained model. */
  pretrained: boolean;
  /** In characters. */
  maxLength: number;
  banned: readonly string[];
  /** How many runners-up are wanted. */
  alternatives: number;
}

export type Offer = Omit<Case, 'text'> & { headline: string };

export class Choice {
  /** In the order in which they were offered. */
  readonly #offered = new Set<string>();
  /** Those that the rules let through, and that the checker has yet to see. */
  #waiting: Offer[] = [];
  readonly #checked: Alternative[] = [];
  /** The post's words for a frame that a candidate lost. */
  lost?: string[];

  constructor(
    readonly text: string,
    private readonly standard: Standard,
  ) {}

  /** Takes candidates, best first. */
  offer(offers: readonly Offer[]): void {
    const { language, maxLength, banned } = this.standard;
    for (const offer of offers) {
      const { headline } = offer;
      if (this.#offered.has(headline) || headline.length > maxLength) continue;
      this.#offered.add(headline);
      // A form has met the plain rules as it was filled, but for those that its editor overruled.
      if ((offer.form || this.#meetsRules(headline)) && !bannedWord(headline, language, banned))
        this.#waiting.push(offer);
    }
  }

  #meetsRules(headline: string): boolean {
    const lost = lostFrame(this.text, headline, this.standard.language);
    if (lost?.length) this.lost ??= lost;
    return !lost && !flawOf(this.text, headline, this.standard.language);
  }

  get #sure(): Alternative | undefined {
    return this.#checked.find(({ confidence }) => confidence >= Math.max(SURE, this.standard.minConfidence));
  }

  /** Whether more candidates would be of no use. */
  get settled(): boolean {
    return this.#sure !== undefined && this.standard.alternatives === 0;
  }

  /** The candidates that the checker has seen: the first that it was sure of, then the others, likeliest first. */
  get ranked(): Alternative[] {
    const sure = this.#sure;
    const others = this.#checked.filter((each) => each !== sure).toSorted((a, b) => b.confidence - a.confidence);
    return sure ? [sure, ...others] : others;
  }

  get passed(): Alternative[] {
    return this.ranked.filter(({ confidence }) => confidence >= this.standard.minConfidence);
  }

  /** Shows the checker each post's waiting candidates in turn, until it is sure of one. */
  static async check(choices: readonly Choice[], checker: Checker): Promise<void> {
    for (;;) {
      const open = choices.filter((choice) => choice.#waiting.length > 0 && !choice.settled);
      if (open.length === 0) return;
      const cases = open.map((choice) => ({ text: choice.text, ...choice.#waiting.shift()! }));
      const chances = await checker.chances(cases);
      open.forEach((choice, i) =>
        choice.#checked.push({ headline: cases[i].headline, confidence: rounded(chances[i]) }),
      );
    }
  }
}
