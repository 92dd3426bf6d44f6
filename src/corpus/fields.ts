/** Decides which of a record's fields are its text, summary, id and score. */
import type { ReadOptions } from './options.js';
import type { Fields } from './row.js';

export const ROLES = ['text', 'summary', 'id', 'score'] as const;
export type Role = (typeof ROLES)[number];
export type Choice = Partial<Record<Role, string>>;

/** The usual names, surest first. Two names of one rank in a record are a tie. */
const USUAL: Record<Role, string[][]> = {
  text: [
    [
      'text',
      'content',
      'article',
      'document',
      'shorttext',
      'fulltext',
      'body',
      '正文',
      '内容',
      '文本',
      '原文',
      '微博正文',
      '微博内容',
      '內容',
      '內文',
      '微博內容',
    ],
    ['src', 'input', 'inputtext', 'sourcetext', 'post', 'posttext', 'message', 'tweet', 'sentence'],
    ['source'],
  ],
  summary: [
    [
      'summary',
      'summaries',
      'summarization',
      'title',
      'headline',
      'highlights',
      'abstract',
      'reference',
      '摘要',
      '标题',
      '標題',
    ],
    ['trg', 'tgt', 'target', 'targettext', 'output'],
  ],
  id: [['idstr'], ['id'], ['docid'], ['postid'], ['微博id'], ['idx'], ['编号', '編號']],
  score: [['humanlabel'], ['score']],
};

/** A record's fields leave a role unfilled or in doubt. The message names the option that settles it. */
export class FieldError extends Error {
  constructor(
    message: string,
    readonly ambiguous = false,
  ) {
    super(message);
  }
}

export function folded(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_\-\u200b]/g, '');
}

/** The names that could fill a role: the one that the user gave, or the surest of the usual ones. */
export function candidates(role: Role, names: readonly string[], options: ReadOptions): string[] {
  const given = options[`${role}Field`];
  if (given === '') return [];
  if (names.filter((name) => name === given).length === 1) return [given!];
  const keys = names.map(folded);
  for (const rank of given === undefined ? USUAL[role] : [[folded(given)]]) {
    const found = names.filter((_, at) => rank.includes(keys[at]));
    if (found.length > 0) return found;
  }
  return [];
}

export function chooseFields(names: readonly string[], options: ReadOptions): Choice {
  const choice: Choice = {};
  for (const role of ROLES) {
    const given = options[`${role}Field`];
    const needed = role === 'text' || (role === 'summary' && options.needSummary) || Boolean(given);
    const found = candidates(role, names, options).filter((name) => given || name !== choice.text);
    if (found.length === 1) choice[role] = found[0];
    else if (needed && found.length > 1) {
      const which = found.map((name) => `"${name}"`).join(' or ');
      throw new FieldError(`the ${role} could be ${which}; pick one with --${role}-field`, true);
    } else if (needed) {
      const pair = role === 'summary' ? ', or a second file with --summaries' : '';
      const shown = names.slice(0, 20).map((name) => name.slice(0, 40).replace(/\p{C}/gu, ' '));
      const seen = shown.join(', ') || 'none';
      throw new FieldError(`no "${given ?? role}" field (found ${seen}); name it with --${role}-field${pair}`);
    }
  }
  return choice;
}

/** Whether a name is one of the surest for a text, unlike `message` or `source`. */
export function isSureText(name: string): boolean {
  return USUAL.text[0].includes(folded(name));
}

export function hasText(fields: Fields): boolean {
  return Object.entries(fields).some(([name, value]) => typeof value === 'string' && isSureText(name));
}

function memberOf(value: unknown, name: string): unknown {
  if (typeof value !== 'object' || value === null) return undefined;
  const key = Object.hasOwn(value, name) ? name : Object.keys(value).find((each) => folded(each) === folded(name));
  return key === undefined ? undefined : (value as Fields)[key];
}

/** The field with this name, or else what a path such as `record.text` or `tags.0` leads to. */
export function valueAt(fields: Fields, path: string): unknown {
  const value = memberOf(fields, path);
  return value === undefined && path.includes('.') ? path.split('.').reduce<unknown>(memberOf, fields) : value;
}
