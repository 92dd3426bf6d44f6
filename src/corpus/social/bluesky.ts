/** Bluesky: a post's record, and the API's views of one. */
import { filtered } from '../post.js';
import { type Fields, fieldsOf, isFields, recordsOf } from '../row.js';
import type { SocialInput } from './social-post.js';

export const POST_COLLECTION = 'app.bsky.feed.post';

const AT_URI = /^at:\/\/([^/]+)\/([^/]+)\/([^/]+)$/;
const HIDING = new Set<unknown>(['!no-unauthenticated', '!hide', '!takedown', '!suspend']);
const WARNING = new Set<unknown>(['!warn', 'porn', 'sexual', 'nudity', 'graphic-media', 'gore']);

/** A view has a list of labels, and a record has its author's own under `values`. `neg` takes one back. */
function labelsOf(holder: unknown): unknown[] {
  const { labels } = fieldsOf(holder);
  return recordsOf(isFields(labels) ? labels.values : labels).flatMap(({ val, neg }) => (neg ? [] : [val]));
}

/** Whether a post or a profile is labelled as not for the open web. */
export function isHidden(holder: unknown): boolean {
  return labelsOf(holder).some((label) => HIDING.has(label));
}

/** A shortened link can look like any other word, but a facet gives its place, in UTF-8 bytes. */
function withoutLinks(text: string, facets: unknown): string {
  if (!Array.isArray(facets)) return text;
  const bytes = Buffer.from(text);
  for (const facet of facets.slice(0, 100)) {
    const { byteStart: start, byteEnd: end } = facet?.index ?? {};
    const isLink = Array.isArray(facet?.features) && facet.features[0]?.$type === 'app.bsky.richtext.facet#link';
    if (!isLink || !Number.isInteger(start) || !Number.isInteger(end) || start < 0 || end > bytes.length) continue;
    // Words that carry a link stay.
    if (/^[!-~]+…?$/.test(bytes.toString('utf8', start, end)) && bytes.subarray(start, end).includes('.'))
      bytes.fill(' ', start, end);
  }
  return bytes.toString().trim();
}

/** `record` is where a post view has the post, and `value` where `listRecords` and a quotation have it. */
export function isPostView({ uri, record, value }: Fields): boolean {
  return typeof uri === 'string' && uri.startsWith('at://') && isFields(record ?? value);
}

/** A post's id is its AT URI, which its edits and its deletion share. */
export function postViewInput(view: Fields): SocialInput {
  const id = String(view.uri);
  const [, did, collection, key] = AT_URI.exec(id) ?? [];
  if (collection !== POST_COLLECTION) return filtered(id, 'not a post');
  const record = fieldsOf(view.record ?? view.value);
  const holders = [record, view, view.author];
  if (holders.some(isHidden)) return filtered(id, 'not public');
  if (typeof record.text !== 'string') return { id, status: 'rejected', reason: 'the post has no text field' };
  return {
    id,
    text: withoutLinks(record.text, record.facets),
    url: `https://bsky.app/profile/${did}/post/${key}`,
    author: fieldsOf(view.author).handle ?? did,
    date: record.createdAt,
    parent: `at://${did}`,
    sensitive: holders.flatMap(labelsOf).some((label) => WARNING.has(label)),
  };
}
