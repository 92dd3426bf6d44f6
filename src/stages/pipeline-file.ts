/** Finds a pipeline file, and merges it with those that it extends. The result is not yet checked. */
import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { type Fields, isFields } from '../corpus/row.js';
import { HeadwaterError, messageOf } from '../errors.js';
import { isHubName } from '../storage/hub.js';

const SHIPPED = fileURLToPath(new URL('../../pipelines/', import.meta.url));

export interface PipelineFile {
  /** The file itself, then each that it extends. */
  files: string[];
  settings: Fields;
}

/** Mappings merge key by key. Anything else, a list or null included, replaces what was there. */
function merged(base: Fields, changes: Fields): Fields {
  const entries = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(changes)) {
    const before = entries.get(key);
    entries.set(key, isFields(before) && isFields(value) ? merged(before, value) : value);
  }
  return Object.fromEntries(entries);
}

function routesOf({ languages }: Fields): Fields[] {
  return isFields(languages) ? Object.values(languages).filter(isFields) : [];
}

function located(path: string, folder: string): string {
  return resolve(folder, path.replace(/^~(?=\/)/, homedir));
}

function locatePaths(settings: Fields, folder: string): void {
  if (typeof settings.checker === 'string') settings.checker = located(settings.checker, folder);
  for (const route of routesOf(settings)) {
    const { model, templates } = route;
    if (templates && typeof templates === 'string') route.templates = located(templates, folder);
    if (typeof model !== 'string') continue;
    const onHub = model.includes('/') && isHubName(model) && !existsSync(located(model, folder));
    if (!onHub) route.model = located(model, folder);
  }
}

async function readSettings(file: string): Promise<Fields> {
  const settings: unknown = parse(await readFile(file, 'utf8')) ?? {};
  if (!isFields(settings)) throw new Error('it must hold keys with values, such as `extends: default`');
  if (typeof (settings.extends ?? '') !== 'string') throw new Error('extends takes one name or path');
  locatePaths(settings, dirname(file));
  return settings;
}

/** `extenders` are the files that led here, the nearest last. */
export async function readPipelineFile(nameOrPath: string, extenders: string[] = []): Promise<PipelineFile> {
  const extender = extenders.at(-1);
  const names = (await readdir(SHIPPED))
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => basename(name, '.yaml'));
  const file = names.includes(nameOrPath)
    ? resolve(SHIPPED, `${nameOrPath}.yaml`)
    : located(nameOrPath, extender ? dirname(extender) : '.');
  const refuse = (why: string, cause?: unknown): never => {
    const which = extender ? `${nameOrPath}, which ${extender} extends` : nameOrPath;
    throw new HeadwaterError('bad-pipeline', `pipeline ${which}: ${why}`, { cause });
  };
  if (!existsSync(file)) refuse(`there is no ${file}; give ${names.sort().join(', ')} or the path of a YAML file`);
  const seen = await Promise.all(extenders.map((each) => realpath(each).catch(() => each)));
  if (extender && seen.includes(await realpath(file))) refuse('it ends up extending itself; remove one `extends`');
  const { extends: named, ...own } = await readSettings(file).catch((error) => refuse(messageOf(error), error));

  const lacksModel = own.languages === undefined || routesOf(own).some((route) => route.model === undefined);
  if (!named && !lacksModel) return { files: [file], settings: own };
  const base = await readPipelineFile(String(named || 'default'), [...extenders, file]);
  const settings = merged(base.settings, own);
  if (isFields(settings.languages)) {
    // Without `extends`, a file that lists languages writes those alone.
    const listed = Object.keys(named || !isFields(own.languages) ? settings.languages : own.languages);
    const kept = Object.entries(settings.languages).filter(([language, route]) => route && listed.includes(language));
    settings.languages = Object.fromEntries(kept);
  }
  return { files: [file, ...base.files], settings };
}
