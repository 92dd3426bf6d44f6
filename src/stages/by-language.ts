/** Splits a batch by language for the stages after `vocabulary`, and puts their outcomes back in order. */
import type { Language } from '../text/language.js';
import type { ByLanguage } from './routes.js';
import type { Draft, Outcome } from './stage.js';

export type Tokenised = Draft & { language: Language; offsets: number[] };

/** `work` gives one outcome, or one draft that has passed, for each that it is given. */
export async function byLanguage<Part>(
  batch: readonly Draft[],
  parts: ByLanguage<Part>,
  work: (part: Part, drafts: Tokenised[]) => Promise<(Draft | Outcome)[]> | Draft[],
): Promise<Outcome[]> {
  const outcomes = batch.map(({ language, offsets }): Outcome => {
    const reason = offsets?.length ? `this worker's pipeline has no model for ${language}` : 'the record has no tokens';
    return { status: 'rejected', reason, language };
  });
  for (const [language, part] of parts) {
    const places = [...batch.keys()].filter((i) => batch[i].language === language && batch[i].offsets?.length);
    if (places.length === 0) continue;
    const drafts = places.map((i) => batch[i] as Tokenised);
    const done = await work(part, drafts);
    done.forEach((each, i) => (outcomes[places[i]] = 'status' in each ? each : { status: 'passed', draft: each }));
  }
  return outcomes;
}
