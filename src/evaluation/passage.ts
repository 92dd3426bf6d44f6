/** Takes test pairs through the stages, and keeps what each stage made of them. */
import type { Pair } from '../stages/pairs.js';
import type { Draft, Stage, StageName } from '../stages/stage.js';

/** A stage's entry is missing if the pair was stopped there or before. */
export type Passage = { pair: Pair } & Partial<Record<StageName, Draft>>;

/** Gives a stage the drafts that there are, and gives back in their places those that passed. */
export async function through(stage: Stage, drafts: readonly (Draft | undefined)[]): Promise<(Draft | undefined)[]> {
  const outcomes = (await stage.process(drafts.filter((draft) => draft !== undefined))).values();
  return drafts.map((draft) => {
    const outcome = draft && outcomes.next().value;
    return outcome?.status === 'passed' ? outcome.draft : undefined;
  });
}

export async function passagesOf(stages: readonly Stage[], pairs: readonly Pair[]): Promise<Passage[]> {
  const passages = pairs.map((pair): Passage => ({ pair }));
  let drafts: (Draft | undefined)[] = pairs.map(({ id, text }) => ({ id, text, explain: true }));
  for (const stage of stages) {
    drafts = await through(stage, drafts);
    drafts.forEach((draft, i) => (passages[i][stage.name] = draft));
  }
  return passages;
}
