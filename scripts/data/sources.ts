/** The shared corpora and posts, this project's labels of them, and which posts are held out. */
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { clean } from '../../dist/text/cleaning/clean.js';
import type { Language } from '../../dist/text/language.js';

export interface Post {
  id: string;
  text: string;
  summary?: string;
}

const inProject = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const linesOf = (bytes: Buffer): string[] => String(bytes).split('\n').filter(Boolean);

export const hasShared = (): boolean => existsSync(inProject('../shared/posts/real'));

/** Names a headline that may be a post's own words, so that data/ holds none of its text. */
export const fingerprint = (headline: string): string => hash('sha256', headline).slice(0, 8);

export function tableIn(path: string): string[][] {
  return linesOf(readFileSync(inProject(path))).map((line) => line.split('\t').map((cell) => cell.trim()));
}

export function postsIn(path: string): Post[] {
  const bytes = readFileSync(inProject(path));
  return linesOf(path.endsWith('.gz') ? gunzipSync(bytes) : bytes).map((line) => JSON.parse(line));
}

export const CORPUS_NAMES: Record<Language, string[]> = {
  en: ['gigaword-train-cased', 'justice-press', 'congress-press'],
  zh: ['weibo-news-train', 'lcsts-train'],
};

export const corpus = (name: string): Post[] => postsIn(`../shared/corpora/${name}.jsonl.gz`);

export function realPosts(language: Language, kind: 'news' | 'chatter' | 'leads'): Post[] {
  return postsIn(`../shared/posts/real/${language}-${kind}.jsonl${kind === 'leads' ? '' : '.gz'}`);
}

/** The last digit of a real post's id decides whether it is held out: see data/README.md. */
export const lastDigit = ({ id }: Post): number => Number(id.at(-1));

/** The rows of a language's tables in a folder of data/. A row's id is its file's name and its line's number. */
export function rowsOf(folder: string, language: Language): { id: string; cells: string[] }[] {
  return readdirSync(inProject(`data/${folder}`))
    .filter((name) => name.startsWith(language))
    .flatMap((name) =>
      tableIn(`data/${folder}/${name}`).map((cells, at) => ({
        id: `${folder}/${name.replace(/\.\w+$/, '')}:${at + 1}`,
        cells,
      })),
    );
}

/** Tables numbered from 100 serve the later rounds of training. */
export const isLater = (row: string): boolean => /-\d{3}:/.test(row);

/** Nothing learns from these patterns, so that they can calibrate the checker. */
export const calibrates = (row: string): boolean => /^patterns\/..-8:/.test(row);

/** What a model reads of a post, or nothing if the post gets no further than cleaning. */
export function cleaned(raw: string, language: Language): string | undefined {
  const result = clean(raw);
  return 'text' in result && result.language === language ? result.text : undefined;
}

/** Undoes Gigaword's tokenisation. */
export function untokenised(text: string): string {
  return text
    .replace(/(?:-LRB-|\() /g, '(')
    .replace(/ (?:-RRB-|\))/g, ')')
    .replace(/" ([^"]*) "/g, '"$1"')
    .replace(/`` /g, '"')
    .replace(/ ''/g, '"')
    .replace(/\$ /g, '$')
    .replace(/ (?=[,.;:?!%](?: |$)|'(?:s|re|ve|ll|d)?(?: |$)|n't)/g, '');
}

/** Every post that a label can name. */
export function labelledPosts(language: Language): Map<string, string> {
  const real = [...realPosts(language, 'news'), ...realPosts(language, 'chatter')];
  const framed = rowsOf('framed', language).map(({ id, cells }) => ({ id, text: cells[1] }));
  const invented = rowsOf('invented', language).map(({ id, cells }) => ({ id, text: cells[0] }));
  const patterned = rowsOf('patterns', language).flatMap(({ id, cells: [, , like, , miss] }) => [
    { id: `${id}-like`, text: like },
    { id: `${id}-miss`, text: miss },
  ]);
  return new Map(
    [
      ...invented,
      ...patterned,
      ...real,
      ...[...CORPUS_NAMES[language], ...(language === 'zh' ? ['taiwan-press'] : [])].flatMap(corpus),
      ...framed,
      ...postsIn(`data/calibration/posts-${language}.jsonl`),
    ].map(({ id, text }) => [id, id.startsWith('giga') ? untokenised(text) : text]),
  );
}

function shinglesOf(text: string, language: Language): Set<string> {
  const bare = text.replace(/https?:\/\/\S+|@\w+|\bRT\b/g, '').toLowerCase();
  const units = bare.match(language === 'zh' ? /[\p{sc=Han}\d]/gu : /[a-z\d]+/g) ?? [];
  const size = language === 'zh' ? 6 : 3;
  return new Set(units.slice(size - 1).map((_, at) => units.slice(at, at + size).join(' ')));
}

/** Tells whether a text shares half of its phrases with a held-out post, or holds half of that post's. */
export function heldOutTest(language: Language): (text: string) => boolean {
  const held = [...realPosts(language, 'news').filter((post) => lastDigit(post) < 2), ...realPosts(language, 'leads')];
  const shingles = held.map(({ text }) => shinglesOf(text, language));
  const index = new Map<string, number[]>();
  shingles.forEach((own, post) => own.forEach((each) => index.set(each, [...(index.get(each) ?? []), post])));
  return (text) => {
    const own = shinglesOf(text, language);
    const shared = new Map<number, number>();
    for (const each of own) for (const post of index.get(each) ?? []) shared.set(post, (shared.get(post) ?? 0) + 1);
    return [...shared].some(([post, count]) => 2 * count >= Math.min(own.size, shingles[post].size));
  };
}
