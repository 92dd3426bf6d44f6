/** `headwater run`: files in, headlines out, with no broker. */
import type { Command } from 'commander';
import { readInputs } from '../../corpus/read.js';
import { openEmbedded } from '../../runtime/embedded.js';
import { type FileFlags, withFileOptions, writeOptions } from '../file-options.js';
import { positiveInteger, type StageFlags, stageOptions, withExample, withStageOptions } from '../options.js';
import { readOptions } from '../read-options.js';
import { openResults } from '../results.js';
import { Tally } from '../tally.js';

export function register(program: Command): void {
  const command = program.command('run').description('write a headline for each post in some files');
  withStageOptions(withFileOptions(command))
    .option('--workers <count>', 'the most processes that hold models (default: one for each core)', positiveInteger)
    .action(run);
  withExample(command, 'headwater run posts.jsonl --output headlines.csv');
}

async function run(files: string[], flags: FileFlags & StageFlags & { workers?: number }): Promise<void> {
  const { output, summaries, templates = [], templateSummaries, workers } = flags;
  const writer = await openResults(output, [...files, summaries, ...templates, templateSummaries]);
  const embedded = await openEmbedded({ ...stageOptions(flags), workers });
  try {
    await new Tally(output).pour(embedded.run(readInputs(files, readOptions(flags)), writeOptions(flags)), writer);
  } finally {
    await embedded.close();
  }
}
