/** For commands that give no result for each record: keeps the posts, and logs and counts the malformed records. */
import { log } from '../log.js';
import { type Input, isPost, type Post } from './post.js';

export function postsOnly(inputs: readonly Input[], count: { rejected: number }): Post[] {
  for (const input of inputs) {
    if (isPost(input) || input.status !== 'rejected') continue;
    count.rejected++;
    log.warn({ id: input.id }, input.reason);
  }
  return inputs.filter(isPost);
}
