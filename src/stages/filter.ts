/** The `filter` stage: drops pairs that LCSTS's annotators scored as poorly matched, and unscored posts with no news. */
import type { Checker } from '../models/checker/checker.js';
import { clean } from '../text/cleaning/clean.js';
import type { Pipeline } from './pipeline.js';
import { remembering } from './remembering.js';
import type { Outcome, Stage } from './stage.js';

/** A record with no score passes. */
export function scoresEnough(score: number | undefined, { minScore }: Pick<Pipeline['filter'], 'minScore'>): boolean {
  return score === undefined || score >= minScore;
}

/** With no checker, no post is scored for news. */
export function filterStage({ filter, languages }: Pick<Pipeline, 'filter' | 'languages'>, checker?: Checker): Stage {
  const newsChances =
    checker && remembering((texts: string[]) => checker.chances(texts.map((text) => ({ text }))), String);
  return {
    name: 'filter',
    async process(batch) {
      const outcomes = batch.map((draft): Outcome => {
        if (scoresEnough(draft.score, filter)) return { status: 'passed', draft };
        return { status: 'filtered', reason: `score ${draft.score} is below ${filter.minScore}` };
      });
      if (!newsChances) return outcomes;
      const unscored = batch.flatMap(({ text, score, minNews = filter.minNews }, place) => {
        const post = score === undefined && minNews > 0 && clean(text);
        // The next stage gives the reason for a post that cannot be read.
        return post && 'text' in post && languages[post.language] ? [{ ...post, place, minNews }] : [];
      });
      const chances = await newsChances(unscored.map(({ text }) => text));
      unscored.forEach(({ place, minNews, language }, i) => {
        if (chances[i] < minNews) outcomes[place] = { status: 'filtered', reason: 'no news', language };
      });
      return outcomes;
    },
  };
}
