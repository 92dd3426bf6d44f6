/** `/v1/templates`: approving a headline, and listing, exporting and withdrawing approvals. */
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import type { Approval, Headliner } from '../runtime/headliner.js';
import { sha256 } from '../storage/checksum.js';
import { clean } from '../text/cleaning/clean.js';
import { toSimplified } from '../text/script.js';
import { refusal } from './refusal.js';
import { approval, checked, exportQuery, listQuery, readJson } from './requests.js';

export interface Listing {
  /** How many match, on all pages. */
  total: number;
  templates: Approval[];
}

export async function approve(
  headliner: Headliner,
  { text, headline, id = `approved-${sha256(text).slice(0, 16)}` }: Omit<Approval, 'id'> & { id?: string },
): Promise<{ id: string; replaced: Approval | null }> {
  const replaced = (await headliner.approvals()).find((each) => each.id === id) ?? null;
  await headliner.learn([{ id, pair: { text, headline } }]);
  return { id, replaced };
}

function matching(approvals: readonly Approval[], query: string): Approval[] {
  const words = query.toLowerCase().split(/\s+/);
  return approvals.filter(({ id, text, headline }) => {
    const all = `${id} ${text} ${headline}`.toLowerCase();
    return words.every((word) => all.includes(word));
  });
}

/** The pair as a model would meet it, and then as it was approved. */
function trainingPair({ id, text, headline }: Approval) {
  const post = clean(text);
  const isRead = 'text' in post;
  const summary = isRead && post.traditional ? toSimplified(headline) : headline;
  return { id, text: isRead ? post.text : text, summary, language: post.language, approved: { text, headline } };
}

export function templateRoutes(headliner: Headliner): Hono<{ Bindings: HttpBindings }> {
  const routes = new Hono<{ Bindings: HttpBindings }>();
  routes.get('/templates', async (context) => {
    const { search, offset, limit } = checked(listQuery, context.req.query());
    const found = matching(await headliner.approvals(), search).toReversed();
    return context.json({ total: found.length, templates: found.slice(offset, offset + limit) } satisfies Listing);
  });
  routes.get('/templates.jsonl', async (context) => {
    const { language } = checked(exportQuery, context.req.query());
    const pairs = (await headliner.approvals())
      .map(trainingPair)
      .filter((pair) => !language || pair.language === language);
    const lines = pairs.map((pair) => `${JSON.stringify(pair)}\n`);
    return context.body(lines.join(''), 200, { 'content-type': 'application/jsonl; charset=utf-8' });
  });
  routes.post('/templates', async (context) =>
    context.json(await approve(headliner, checked(approval, await readJson(context.env.incoming))), 201),
  );
  routes.delete('/templates/:id', async (context) => {
    const id = context.req.param('id');
    if (!(await headliner.approvals()).some((each) => each.id === id)) throw refusal(404, 'no approval has that id');
    await headliner.learn([{ id, pair: null }]);
    return context.body(null, 204);
  });
  return routes;
}
