/** `/v1/queue`: reading the review queue, and publishing or withdrawing a headline in it. */
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { hasCode, messageOf } from '../errors.js';
import type { Headliner } from '../runtime/headliner.js';
import { clean, openingOf } from '../text/cleaning/clean.js';
import { type ReviewQueue, type Row, WITHDRAWN } from './queue.js';
import { refusal } from './refusal.js';
import { checked, correction, readJson } from './requests.js';
import { approve } from './template-routes.js';

/** The list gives this many characters of a post. */
const PREVIEW = 280;

export interface OpenRow extends Row {
  /** The start that the generator reads, if the post is longer than that. */
  opening?: string;
}

export interface Published {
  /** The approved headline that this one took the place of. */
  replaced: string | null;
  /** Why the headline, though published, was not kept as an approval. */
  notKept: string | null;
}

function preview({ text, result: { fields: _fields, alternatives: _alternatives, ...result }, ...row }: Row): Row {
  const isLong = text !== null && text.length > PREVIEW;
  return { ...row, text: isLong ? `${text.slice(0, PREVIEW).replace(/\p{Cs}$/u, '')}…` : text, result };
}

function opened({ result: { fields: _fields, ...result }, ...row }: Row): OpenRow {
  const post = clean(row.text ?? '');
  if (!('text' in post)) return { ...row, result };
  const { length } = openingOf(post.text, post.language);
  const opening = length < post.text.length ? (post.traditional ?? post.text).slice(0, length) : undefined;
  return { ...row, result, opening };
}

export function queueRoutes(headliner: Headliner, queue: ReviewQueue): Hono<{ Bindings: HttpBindings }> {
  const routes = new Hono<{ Bindings: HttpBindings }>();
  function rowOf(id: string): Row {
    const row = queue.get(id);
    if (!row)
      throw refusal(404, 'that post is not in the queue: it was deleted, or is no longer among the recent ones');
    return row;
  }

  async function keep(text: string | null, headline: string): Promise<Published> {
    if (text === null) return { replaced: null, notKept: 'the server never saw the post' };
    try {
      const { replaced } = await approve(headliner, { text: text.trim(), headline });
      return { replaced: replaced?.headline ?? null, notKept: null };
    } catch (error) {
      if (!hasCode(error, 'bad-input')) throw error;
      return { replaced: null, notKept: messageOf((error as Error).cause ?? error) };
    }
  }

  routes.get('/', (context) => {
    const changes = queue.after(context.req.query('after'));
    return context.json({ ...changes, rows: changes.rows.map(preview) });
  });
  routes.get('/:id', (context) => context.json(opened(rowOf(context.req.param('id')))));
  routes.put('/:id/headline', async (context) => {
    const { text, headline } = checked(correction, await readJson(context.env.incoming));
    const id = context.req.param('id');
    if (rowOf(id).text !== text) throw refusal(409, 'the post has changed; read it again');
    const answer = await keep(text, headline);
    // The post may have been deleted while its approval was being stored.
    const { language, url, fields } = rowOf(id).result;
    await headliner.publish({ id, headline, language: language ?? undefined, url, fields });
    return context.json(answer);
  });
  routes.delete('/:id/headline', async (context) => {
    const id = context.req.param('id');
    const { text } = rowOf(id);
    // Left in force, an approval would publish the headline again with the post's next copy.
    const own = text === null ? [] : (await headliner.approvals()).filter((each) => each.text.trim() === text.trim());
    if (own.length > 0) await headliner.learn(own.map((approval) => ({ id: approval.id, pair: null })));
    const { url, fields } = rowOf(id).result;
    await headliner.send([{ id, status: 'filtered', reason: WITHDRAWN, url, fields }]);
    return context.body(null, 204);
  });
  return routes;
}
