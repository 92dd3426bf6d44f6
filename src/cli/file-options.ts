/** The arguments that `run` and `submit` share: files in, results out. */
import type { Command } from 'commander';
import type { WriteOptions } from '../runtime/headliner.js';
import { positiveInteger } from './options.js';
import { type ReadFlags, withReadOptions } from './read-options.js';

export interface FileFlags extends ReadFlags, WriteOptions {
  output?: string;
}

export function withFileOptions(command: Command): Command {
  return withReadOptions(
    command
      .argument('<file...>', 'posts or a corpus, in any layout, gzipped or not; - is standard input')
      .option('-o, --output <file>', 'a .jsonl or .csv file for the results (default: standard output)')
      .option('--alternatives <count>', 'add up to this many runners-up to each result', positiveInteger)
      .option('--explain', "add any candidate templates, and how much of each word BiSET's gates kept"),
  );
}

export function writeOptions({ explain, alternatives }: FileFlags): WriteOptions {
  return { explain, alternatives };
}
