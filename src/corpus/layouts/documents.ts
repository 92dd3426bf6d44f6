/** The `<doc>` layouts. Neither is XML: ids may be unquoted, and `<` and `&` appear bare in the text. */
import { withoutHtml } from '../../text/cleaning/markup.js';
import type { Line } from '../lines.js';
import { type Fields, MAX_RECORD, type Row, TOO_LONG } from '../row.js';

const OPENS = /^<doc[\s>]/i;
const ID = /^<doc\s(?:[^>]*?\s)?id\s*=\s*["']?([^\s"'>]+)/i;
/** An XML declaration, a comment or a root element that someone has put round the records. */
const WRAPPING = /^<(?:[?!].*|\/?(?!doc\b|summary|short_text|headline|text)\w+)>$/i;

/** What lies between a tag and its end tag, if both are there. */
function element(body: string, name: string): string | undefined {
  const start = body.indexOf(`<${name}>`);
  const end = body.lastIndexOf(`</${name}>`);
  return start < 0 || end < start ? undefined : body.slice(start + name.length + 2, end).trim();
}

/** Finds each `<doc>`, and has `fieldsOf` give its fields or its fault. */
export async function* documents(
  batches: AsyncIterable<Line[]>,
  fieldsOf: (body: string) => Fields | string,
): AsyncIterable<Row[]> {
  let rows: Row[] = [];
  let line = 0;
  let open: { line: number; id?: string; body: string } | undefined;
  // After a fault, the rest of that record is not reported again.
  let skipping = false;

  function settle(outcome: Fields | string): void {
    const { id, line: start } = open ?? { line };
    rows.push(
      typeof outcome === 'string' ? { line: start, id, fault: outcome } : { line: start, fields: { id, ...outcome } },
    );
    open = undefined;
    skipping = true;
  }

  function take(text: string): void {
    if (OPENS.test(text)) {
      if (open) settle('no </doc> before the next <doc>');
      open = { line, id: ID.exec(text)?.[1], body: '' };
    }
    const closes = text.endsWith('</doc>') || text.endsWith('</DOC>');
    if (open) {
      open.body += `${text}\n`;
      if (open.body.length > MAX_RECORD) settle(TOO_LONG);
      else if (closes) settle(fieldsOf(open.body));
    } else if (!skipping && text !== '' && !WRAPPING.test(text)) settle('text outside any <doc>');
    if (closes) skipping = false;
  }

  for await (const batch of batches) {
    for (const text of batch) {
      line++;
      if (text === null) {
        if (open || !skipping) settle(TOO_LONG);
      } else if (/<\/doc>\s*</i.test(text)) {
        for (const part of text.split(/(?<=<\/doc>)/i)) take(part.trim());
      } else take(text.trim());
    }
    yield rows;
    rows = [];
  }
  if (open) settle('the file ends before </doc>');
  yield rows;
}

export function lcstsFields(body: string): Fields | string {
  const text = element(body, 'short_text');
  if (text === undefined) return 'no <short_text>…</short_text>';
  if (text.includes('</short_text>')) return 'more than one <short_text>';
  const labels = body.slice(0, body.indexOf('<short_text>')) + body.slice(body.lastIndexOf('</short_text>'));
  return { human_label: element(labels, 'human_label'), summary: element(labels, 'summary'), text };
}

function unwrapped(lines: string): string {
  return withoutHtml(lines.replaceAll('<', '&lt;')).replaceAll('\n', ' ').trim();
}

/** A story in LDC's Gigaword SGML. As in the Gigaword benchmark, its text is its lead paragraph. */
export function ldcFields(body: string): Fields | string {
  const story = element(body, 'TEXT');
  if (story === undefined) return 'no <TEXT>…</TEXT>';
  const lead = story.split(/<\/?P>/).find((paragraph) => paragraph.trim() !== '');
  return { summary: unwrapped(element(body, 'HEADLINE') ?? ''), text: unwrapped(lead ?? '') };
}
