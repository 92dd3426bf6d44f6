/** What readers, feeds and the HTTP API hand to a pipeline. */

export interface Post {
  id: string;
  text: string;
  /** The reference headline, in a corpus. Only training and evaluation read it. */
  summary?: string;
  /** LCSTS's relevance label, 1 to 5. */
  score?: number;
  /** A social post's own address. */
  url?: string;
  /** The input's own fields that the user asked to keep. They are plain JSON, and go into the result untouched. */
  fields?: Record<string, unknown>;
  /** The id of the account or the original whose deletion takes this post's headline away too. Only feeds read it. */
  parent?: string;
}

/** An input that was settled before any stage saw it: a malformed record, a private post, a deletion. */
export interface Refusal extends Pick<Post, 'url' | 'fields'> {
  id: string;
  status: 'filtered' | 'rejected';
  reason: string;
}

export type Input = Post | Refusal;

export function isPost<Each extends Input>(input: Each): input is Exclude<Each, Refusal> {
  return !('status' in input);
}

/** The reasons that take away whatever a post was given before. */
export const TAKEN_DOWN = ['deleted', 'not public', 'content warning'];

export function filtered(
  id: string,
  reason: 'deleted' | 'not public' | 'content warning' | 'cut short' | 'not a post' | 'no text to summarise',
): Refusal {
  return { id, status: 'filtered', reason };
}

/** Ids are Kafka keys and part of URLs. */
export const MAX_ID = 512;
