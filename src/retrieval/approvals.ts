/** One language's approved headlines, as readable pipelines use them: for the very post, or as a form for its like. */
import type { Language } from '../text/language.js';
import { termsOf } from '../text/tokens/terms.js';
import { readingOf } from './patterns/lexicons.js';
import { Pattern } from './patterns/pattern.js';
import { TermIndex } from './term-index.js';

/** How many of the approved posts that share most with a post are aligned with it. */
const ALIGNED = 8;
/** Terms are taken from this many characters, which hold all that is aligned. */
const OPENING = 1200;

/** A cleaned post. */
export interface Words {
  text: string;
  traditional?: string;
}

export interface Approved {
  id: string;
  /** The headline that was approved. */
  template: string;
  /** That headline with this post's own names and numbers. Null if this is the very post that was approved. */
  filled: string | null;
  /** How alike the two posts are, from 0 to 1. */
  likeness: number;
}

interface Approval extends Words {
  id: string;
  headline: string;
  /** The headline in the script of `text`. */
  simplified: string;
  order: number;
  pattern?: Pattern;
}

const asWritten = ({ text, traditional }: Words): string => traditional ?? text;

interface Ranked {
  approval: Approval;
  likeness: number;
}

const bestFirst = (a: Ranked, b: Ranked): number => b.likeness - a.likeness || b.approval.order - a.approval.order;

export class Approvals {
  readonly #byId = new Map<string, Approval>();
  /** Oldest first. */
  readonly #byText = new Map<string, Approval[]>();
  readonly #index = new TermIndex();
  #count = 0;

  constructor(private readonly language: Language) {}

  set(id: string, post: Words, headline: string, simplified: string): void {
    this.delete(id);
    const approval = { ...post, id, headline, simplified, order: this.#count++ };
    this.#byId.set(id, approval);
    this.#byText.set(asWritten(post), [...(this.#byText.get(asWritten(post)) ?? []), approval]);
    this.#index.set(id, termsOf(post.text.slice(0, OPENING)));
  }

  delete(id: string): void {
    const approval = this.#byId.get(id);
    if (!approval) return;
    this.#byId.delete(id);
    this.#index.delete(id);
    const others = this.#byText.get(asWritten(approval))!.filter((each) => each !== approval);
    if (others.length > 0) this.#byText.set(asWritten(approval), others);
    else this.#byText.delete(asWritten(approval));
  }

  /** The approval that is most like the post, and of equals the latest. */
  closestTo(post: Words): Approved | undefined {
    const same = this.#byText.get(asWritten(post))?.at(-1);
    if (same) return { id: same.id, template: same.headline, filled: null, likeness: 1 };
    if (this.#byId.size === 0) return undefined;
    const terms = termsOf(post.text.slice(0, OPENING));
    const near = this.#index
      .search(terms, () => 1)
      .map(({ id, sum, length }) => ({ approval: this.#byId.get(id)!, likeness: sum / (length + terms.length) }))
      .toSorted(bestFirst)
      .slice(0, ALIGNED);
    if (near.length === 0) return undefined;
    const reading = readingOf(post.text, this.language);
    const fits = near.flatMap(({ approval }) => {
      approval.pattern ??= new Pattern(approval.text, approval.simplified, this.language);
      const fit = approval.pattern.fill(reading);
      return fit ? [{ ...fit, approval }] : [];
    });
    const [best] = fits.toSorted(bestFirst);
    if (!best) return undefined;
    const { id, headline } = best.approval;
    return { id, template: headline, filled: best.headline, likeness: Math.round(best.likeness * 1000) / 1000 };
  }
}
