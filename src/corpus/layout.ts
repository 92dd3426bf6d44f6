/** Tells a file's layout from its first lines and its name, and hands it to that layout's reader. */
import { documents, lcstsFields, ldcFields } from './layouts/documents.js';
import { jsonValues } from './layouts/json-values.js';
import { jsonLines, pairedLines, plainLines } from './layouts/one-a-line.js';
import { startsPage } from './layouts/page.js';
import { wholeFile } from './layouts/whole-file.js';
import { isArchiveScript, withoutAssignment } from './layouts/x-archive.js';
import { linesOf, withLineFeeds } from './lines.js';
import { refuseMarkupAndCode } from './not-posts.js';
import type { Format, ReadOptions } from './options.js';
import type { Row } from './row.js';
import { peek } from './peek.js';
import { nameOf, textOf } from './text.js';

const HEAD_CHARACTERS = 1 << 16;
const HEAD_LINES = 200;

const BY_ENDING = new Map<string, Format>([
  ['jsonl', 'jsonl'],
  ['ndjson', 'jsonl'],
  ['json', 'jsonl'],
  ['csv', 'csv'],
  ['tsv', 'tsv'],
  ['tab', 'tsv'],
  ['sgml', 'ldc'],
  ['parquet', 'parquet'],
]);

/** The root element of RSS 2.0, Atom or RSS 1.0, after any declarations and comments. */
const FEED = /^(?:(?:<\?[^>]*>|<!--(?:(?!-->)[^])*-->|<!DOCTYPE[^>]*>)\s*)*<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]/;

function endingOf(file: string): string {
  return /\.([a-z]+)(?:\.(?:gz|zstd?))?$/.exec(file.toLowerCase())?.[1] ?? '';
}

export function formatByName(file: string): Format | undefined {
  return BY_ENDING.get(endingOf(file));
}

/** The layouts that announce themselves. Many a `.json` file is JSON Lines, and LCSTS comes as `.txt`. */
function formatByContent(head: string, named: Format | undefined): Format | undefined {
  if (/^\[\s*(?:\{|"|\]\s*$|$)|^\{\s*\n/.test(head) || startsPage(head) || isArchiveScript(head)) return 'json';
  if (FEED.test(head)) return 'rss';
  if (/^\{\s*"/.test(head)) {
    const spansLines = /^.*[^}\s][^\S\n]*\n[^\S\n]+"/.test(head);
    return spansLines && !/^\{.*\}\s*$/m.test(head) ? 'json' : 'jsonl';
  }
  if (named === 'csv' || named === 'tsv') return undefined;
  if (/^(?:<[^>\n]*>)*[^\S\n]*<doc[\s>]/im.test(head)) return /<TEXT>|<HEADLINE>/.test(head) ? 'ldc' : 'lcsts';
  return /^\{".*\}[^\S\n]*$/m.test(head) ? 'jsonl' : undefined;
}

/** A file's text, and its start. Standard input may be slow, so there one whole record's line is enough. */
async function open(file: string, encoding?: string): Promise<[string, AsyncIterable<string>]> {
  const [seen, text] = await peek(withLineFeeds(textOf(file, encoding)), (chunks) => {
    const head = chunks.join('').trimStart();
    const isDocument = /^<(?:doc|\?xml)/i.test(head);
    return (
      head.length >= HEAD_CHARACTERS || (file === '-' && (isDocument ? /<\/(?:doc|item|entry)>/i : /\n/).test(head))
    );
  });
  return [seen.join(''), text];
}

export async function rowsOf(file: string, options: ReadOptions): Promise<AsyncIterable<Row[]>> {
  const named = formatByName(file);
  if ((options.format ?? named) === 'parquet') return (await import('./layouts/parquet.js')).parquetRows(file);

  if (options.format === 'file') return wholeFile(withLineFeeds(textOf(file, options.encoding)));

  const [head, text] = await open(file, options.encoding);
  const lines = linesOf(text);
  const format = options.format ?? formatByContent(head.trimStart().slice(0, HEAD_CHARACTERS), named) ?? named;
  if (options.summaries) {
    if (format !== undefined && format !== 'lines') {
      throw new Error(
        `--summaries goes with plain lines of text, but this is ${format}; leave it out, or add --format lines`,
      );
    }
    const summaries = withLineFeeds(textOf(options.summaries, options.encoding));
    return pairedLines(lines, linesOf(summaries), nameOf(options.summaries));
  }

  if (format === 'jsonl') return jsonLines(lines);
  if (format === 'json') return jsonValues(isArchiveScript(head) ? withoutAssignment(head, text) : text);
  if (format === 'rss') return (await import('./layouts/rss.js')).feedItems(text);
  if (format === 'lcsts') return documents(lines, lcstsFields);
  if (format === 'ldc') return documents(lines, ldcFields);
  if (!options.format) refuseMarkupAndCode(head.split('\n', HEAD_LINES), endingOf(file));
  if (format === 'csv' || format === 'tsv' || format === undefined) {
    const { shapeOf, tableRows } = await import('./layouts/table.js');
    const whole = head.length < HEAD_CHARACTERS ? head : head.slice(0, head.lastIndexOf('\n') + 1);
    const shape = shapeOf(whole.split('\n', HEAD_LINES), format, options);
    if (shape) return tableRows(nameOf(file), lines, shape, options);
  }
  if (options.needSummary) {
    throw new Error('plain lines have no summaries; name the file that has them with --summaries');
  }
  return plainLines(lines);
}
