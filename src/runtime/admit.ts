/** What both runtimes require of an input before a stage sees it, so that they refuse the same ones. */
import { type Input, isPost, type Refusal } from '../corpus/post.js';
import { HeadwaterError } from '../errors.js';
import type { Draft, TemplateChange } from '../stages/stage.js';
import type { WriteOptions } from './headliner.js';

export const MOST_ID_BYTES = 2048;
export const MOST_TEXT_BYTES = 256 * 1024;

/** Half a surrogate pair has no UTF-8 form, so it could not cross a topic unchanged. */
const wellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, '\uFFFD');

function faultIn(id: unknown, text: unknown, summary: unknown = ''): string | undefined {
  if (typeof id !== 'string' || typeof text !== 'string' || typeof summary !== 'string') {
    return 'its id and its texts must be strings';
  }
  if (Buffer.byteLength(id) > MOST_ID_BYTES) return `its id is over ${MOST_ID_BYTES} bytes`;
  const bytes = Buffer.byteLength(text) + Buffer.byteLength(summary);
  return bytes > MOST_TEXT_BYTES ? `too large: ${bytes} bytes of text, and the limit is ${MOST_TEXT_BYTES}` : undefined;
}

export function admit(input: Input, { explain, alternatives }: WriteOptions = {}): Draft | Refusal {
  const whole = String(input.id);
  const id = wellFormed(Buffer.byteLength(whole) > MOST_ID_BYTES ? whole.slice(0, MOST_ID_BYTES / 4) : whole);
  if (!isPost(input)) return { id, status: input.status, reason: input.reason };
  const { text, summary, score } = input;
  const reason = faultIn(input.id, text, summary ?? '');
  if (reason) return { id, status: 'rejected', reason };
  return {
    id,
    text: wellFormed(text),
    ...(typeof score === 'number' && { score }),
    ...(typeof summary === 'string' && { summary: wellFormed(summary) }),
    ...(explain && { explain }),
    ...(alternatives && { alternatives }),
  };
}

/** Throws unless every change can be stored and used. */
export function checkChanges(changes: readonly TemplateChange[]): void {
  for (const { id, pair } of changes) {
    const { text, headline } = pair === null ? { text: '-', headline: '-' } : { ...pair };
    const fault =
      faultIn(id, text, headline ?? null) ?? (id && text.trim() && headline.trim() ? '' : 'a part is empty');
    if (fault) {
      const how = 'give an id with a text and a headline, or with a null pair to remove it';
      throw new HeadwaterError('bad-input', `template ${String(id).slice(0, 80)}: ${fault}; ${how}`);
    }
  }
}
