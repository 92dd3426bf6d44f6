/** Recognises the JSON of the social networks among other records. */
import { filtered, type Input } from '../post.js';
import type { Fields } from '../row.js';
import { isJetstreamEvent, jetstreamInput } from './bluesky.js';
import { isMastodonEvent, isMastodonStatus, mastodonEventInput, statusInput } from './mastodon.js';
import { isWeiboStatus, weiboInput } from './weibo.js';

const RESTRICTED = /^\s*(?:unlisted|private|direct|limited|followers)\s*$/i;

/** What a network's record amounts to, or undefined for any other record. */
export function socialInput(fields: Fields, spareId: string): Input | undefined {
  if (isJetstreamEvent(fields)) return jetstreamInput(fields);
  if (isMastodonStatus(fields)) return statusInput(fields, spareId);
  if (isMastodonEvent(fields)) return mastodonEventInput(fields, spareId);
  if (isWeiboStatus(fields)) return weiboInput(fields, spareId);
  // Statuses that someone has trimmed to a few fields, or saved as a table.
  const visibility = fields.visibility ?? fields.Visibility ?? fields.VISIBILITY;
  return typeof visibility === 'string' && RESTRICTED.test(visibility)
    ? filtered(String(fields.id ?? spareId), 'not public')
    : undefined;
}
