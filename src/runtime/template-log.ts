/** Keeps approved templates across restarts, as a log of changes in a folder. One process uses a folder at a time. */
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { HeadwaterError, messageOf } from '../errors.js';
import { log } from '../log.js';
import type { TemplateChange } from '../stages/stage.js';
import { checkChanges } from './admit.js';

const fileIn = (folder: string) => join(folder, 'templates.jsonl');

/** A line starts with its line break, so that one cut short by a crash or a full disk cannot spoil the next. */
const linesOf = (changes: readonly TemplateChange[]) =>
  changes.map(({ id, pair }) => `\n${JSON.stringify({ id, pair })}`).join('');

async function explained<Value>(folder: string, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    const message = `cannot keep templates in ${folder}: ${messageOf(error)}; choose a folder that can be written`;
    throw new HeadwaterError('bad-option', message, { cause: error });
  }
}

/** The templates in force. The log is rewritten without the removed ones, so that their text leaves the disk. */
export function loadTemplates(folder: string): Promise<TemplateChange[]> {
  return explained(folder, async () => {
    await mkdir(folder, { recursive: true });
    const lines = (await readFile(fileIn(folder), { encoding: 'utf8', flag: 'a+' })).split('\n').filter(Boolean);
    const approved = new Map<string, TemplateChange>();
    const unread: string[] = [];
    for (const line of lines) {
      try {
        const change: TemplateChange = JSON.parse(line);
        checkChanges([change]);
        approved.delete(change.id);
        if (change.pair) approved.set(change.id, change);
      } catch {
        unread.push(`\n${line}`);
      }
    }
    const changes = [...approved.values()];
    if (unread.length > 0) log.warn({ file: fileIn(folder), lines: unread.length }, 'passed over damaged templates');
    if (changes.length + unread.length < lines.length) {
      await writeFileAtomic(fileIn(folder), unread.join('') + linesOf(changes));
    }
    return changes;
  });
}

/** Resolves once the changes are on the disk. */
export function storeTemplates(folder: string, changes: readonly TemplateChange[]): Promise<void> {
  return explained(folder, () => appendFile(fileIn(folder), linesOf(changes), { flush: true }));
}
