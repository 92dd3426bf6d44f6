/** Weibo: a status of its API. */
import { filtered, type Input } from '../post.js';
import { type Fields, isFields } from '../row.js';

export function isWeiboStatus(fields: Fields): boolean {
  if (isFields(fields.retweeted_status) || isFields(fields.visible)) return true;
  return ('idstr' in fields || 'isLongText' in fields) && typeof fields.text === 'string';
}

/** Type 0 is an ordinary status; the others are for the author, a group or close friends. */
function isPublic({ visible }: Fields): boolean {
  return !isFields(visible) || Number(visible.type) === 0;
}

function isDeleted({ deleted }: Fields): boolean {
  return Number(deleted) === 1;
}

function textOf({ longText, text_raw: raw, text, full_text: full }: Fields): string {
  const forms = [isFields(longText) && longText.longTextContent, raw, full, text];
  return forms.find((form) => typeof form === 'string') ?? '';
}

/** A repost is about what it reposts, unless its own comment says more. */
export function weiboInput(status: Fields, spareId: string): Input {
  const id = String(status.idstr ?? status.id ?? spareId);
  if (isDeleted(status)) return filtered(id, 'deleted');
  const original =
    isFields(status.retweeted_status) && !isDeleted(status.retweeted_status) ? status.retweeted_status : {};
  if (!isPublic(status) || !isPublic(original)) return filtered(id, 'not public');
  const [own, reposted] = [textOf(status), textOf(original)];
  return { id, text: reposted !== '' && reposted.length >= own.split('//@', 1)[0].length ? reposted : own };
}
