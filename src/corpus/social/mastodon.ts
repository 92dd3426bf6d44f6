/** Mastodon: a status, or an event of the streaming API that carries one. */
import { withoutHtml } from '../../text/cleaning/markup.js';
import { jsonFields } from '../json.js';
import { filtered } from '../post.js';
import { type Fields, fieldsOf, firstText, isFields, isTrue } from '../row.js';
import type { SocialInput } from './social-post.js';

export function isMastodonStatus(fields: Fields): boolean {
  return typeof fields.content === 'string' && ('reblog' in fields || ('visibility' in fields && 'account' in fields));
}

export function isMastodonEvent(fields: Fields): boolean {
  return typeof fields.event === 'string' && ('payload' in fields || Array.isArray(fields.stream));
}

/** The status in a new post's or an edit's event, where it is JSON inside a string. */
export function statusIn({ event, payload }: Fields): Fields | undefined {
  if (event !== 'update' && event !== 'status.update') return undefined;
  if (typeof payload === 'string') return jsonFields(payload);
  return isFields(payload) ? payload : undefined;
}

/** Only `public` is public: the author of an unlisted status chose to keep it off public timelines. */
export function statusInput(status: Fields, spareId: string): SocialInput {
  const id = String(status.id ?? spareId);
  const shown = isFields(status.reblog) ? status.reblog : status;
  if (status.visibility !== 'public' || shown.visibility !== 'public') return filtered(id, 'not public');
  return {
    id,
    text: withoutHtml(String(shown.content ?? '')),
    url: shown.url ?? shown.uri,
    author: fieldsOf(shown.account).acct,
    date: shown.created_at,
    parent: shown === status ? undefined : String(shown.id),
    sensitive: firstText(shown.spoiler_text) !== undefined || isTrue(shown.sensitive),
  };
}

/** An event that carries a status has been unwrapped by now. A deletion's payload is the bare id. */
export function mastodonEventInput({ event, payload }: Fields, spareId: string): SocialInput {
  if (event === 'delete') return filtered(String(payload), 'deleted');
  if (event !== 'update' && event !== 'status.update') return filtered(spareId, 'not a post');
  return { id: spareId, status: 'rejected', reason: 'the payload is not a status' };
}
