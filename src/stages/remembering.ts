/** A feed is full of reposts, and a model gives the same answer to the same question. */
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';

const MOST_KEPT = 10_000;

type Batched<Question, Answer> = (questions: Question[]) => Promise<Answer[]>;

/** `ask`, for only those questions that are new. `essentialsOf` gives, as JSON, all that an answer depends on. */
export function remembering<Question, Answer extends object | number>(
  ask: Batched<Question, Answer>,
  essentialsOf: (question: Question) => unknown,
): Batched<Question, Answer> {
  const kept = new LRUCache<string, Answer>({ max: MOST_KEPT });
  return async (questions) => {
    const keys = questions.map((question) => hash('sha256', JSON.stringify(essentialsOf(question)), 'base64'));
    const answers = new Map(keys.map((key) => [key, kept.get(key)]));
    const fresh = new Map(keys.flatMap((key, i) => (answers.get(key) === undefined ? [[key, questions[i]]] : [])));
    const given = await ask([...fresh.values()]);
    [...fresh.keys()].forEach((key, i) => {
      answers.set(key, given[i]);
      kept.set(key, given[i]);
    });
    return keys.map((key) => answers.get(key)!);
  };
}
