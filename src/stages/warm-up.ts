/** Runs a model's stage on a real post in each language: that compiles its programs, and shows a broken model. */
import { hasCode, HeadwaterError, messageOf } from '../errors.js';
import type { Language } from '../text/language.js';
import { tokenOffsets } from '../text/tokens/tokens.js';
import type { ByLanguage } from './routes.js';
import type { Stage } from './stage.js';

const POSTS: Record<Language, string> = { zh: '市图书馆本月起延长开放时间', en: 'The city library opens a new branch' };

export function warmUpPost(language: Language): { text: string; offsets: number[] } {
  return { text: POSTS[language], offsets: tokenOffsets(POSTS[language]) };
}

export async function warmUp(stage: Stage, languages: ByLanguage<unknown>): Promise<Stage> {
  const drafts = Array.from(languages.keys(), (language) => {
    const candidates = [{ id: '', headline: POSTS[language], score: 0 }];
    return { id: '', language, ...warmUpPost(language), candidates, minConfidence: 0 };
  });
  try {
    await stage.process(drafts);
  } catch (error) {
    // Posts wait for a server that is down, and so can the first of them.
    if (hasCode(error, 'unavailable')) return stage;
    if (error instanceof HeadwaterError) throw error;
    const message = `the ${stage.name} stage's model is broken (${messageOf(error)}); train it again, or give another`;
    throw new HeadwaterError('bad-bundle', message, { cause: error });
  }
  return stage;
}
