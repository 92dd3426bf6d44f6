/** Bluesky: an event of Jetstream's `/subscribe` stream. */
import { filtered, type Input } from '../post.js';
import { type Fields, isFields } from '../row.js';

export const POST_COLLECTION = 'app.bsky.feed.post';

export function isJetstreamEvent(fields: Fields): boolean {
  return typeof fields.did === 'string' && fields.time_us !== undefined;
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

/** A post's id is its AT URI, which its edits and its deletion share. */
export function jetstreamInput({ did, time_us: time, commit }: Fields): Input {
  if (!isFields(commit)) return filtered(`at://${did}#${time}`, 'not a post');
  const id = `at://${did}/${commit.collection}/${commit.rkey}`;
  if (commit.collection !== POST_COLLECTION) return filtered(id, 'not a post');
  if (commit.operation === 'delete') return filtered(id, 'deleted');
  const { record } = commit;
  if (!isFields(record) || typeof record.text !== 'string')
    return { id, status: 'rejected', reason: 'the post has no text field' };
  return { id, text: withoutLinks(record.text, record.facets) };
}
