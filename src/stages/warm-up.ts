/** Runs a model's stage once in each language, so that its programs are compiled before the first real post. */
import type { ByLanguage } from './routes.js';
import type { Stage } from './stage.js';

export async function warmUp(stage: Stage, languages: ByLanguage<unknown>): Promise<Stage> {
  const candidates = [{ id: '', headline: 'a', score: 0 }];
  await stage.process(
    [...languages.keys()].map((language) => ({ id: '', text: 'a', language, offsets: [0, 1], candidates })),
  );
  return stage;
}
