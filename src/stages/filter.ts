/** The `filter` stage: drops pairs that LCSTS's annotators scored as poorly matched. */
import type { Pipeline } from './pipeline.js';
import type { Stage } from './stage.js';

/** A record with no score passes. */
export function scoresEnough(score: number | undefined, { minScore }: Pipeline['filter']): boolean {
  return score === undefined || score >= minScore;
}

export function filterStage(settings: Pipeline['filter']): Stage {
  return {
    name: 'filter',
    process: async (batch) =>
      batch.map((draft) =>
        scoresEnough(draft.score, settings)
          ? { status: 'passed', draft }
          : { status: 'filtered', reason: `score ${draft.score} is below ${settings.minScore}` },
      ),
  };
}
