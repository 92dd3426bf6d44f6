/** `headwater index` */
import type { Command } from 'commander';
import { withExample } from '../options.js';
import { type ReadFlags, readOptions, withReadOptions } from '../read-options.js';

export function register(program: Command): void {
  const command = program
    .command('index')
    .description('build a template index, for --templates')
    .argument('<corpus...>', 'files of texts with their headlines, in one language')
    .requiredOption('--output <folder>', 'where the index goes')
    .option('--pipeline <name-or-file>', 'the pipeline whose score filter applies', 'default');
  withExample(withReadOptions(command), 'headwater index pairs.jsonl --output my-templates').action(
    async (files: string[], flags: ReadFlags & { output: string; pipeline: string }) => {
      const { buildIndex } = await import('../../training/build-index.js');
      const { output, pipeline } = flags;
      const { pairs, language, rejected } = await buildIndex(files, { ...readOptions(flags), output, pipeline });
      console.error(`Wrote ${output}: ${pairs} pairs (${language}).`);
      if (rejected > 0) process.exitCode = 2;
    },
  );
}
