/** `headwater vocab` */
import type { Command } from 'commander';
import { intersect } from '../../training/intersection.js';
import { withExample } from '../options.js';
import { writeOutput } from '../output.js';
import { type ReadFlags, readOptions, withReadOptions } from '../read-options.js';

const SHOWN = 12;

async function run(files: string[], flags: ReadFlags & { base: string; output: string }): Promise<void> {
  await writeOutput(flags.output, [...files, flags.summaries, flags.base], async () => {
    const { tokens, characters, kept, coverage, missing, rejected } = await intersect(files, {
      ...readOptions(flags),
      base: flags.base,
    });
    console.error(
      `Kept ${kept} of the corpus's ${characters} characters, which cover ${(100 * coverage).toFixed(2)}% of its text.`,
    );
    const commonest = missing.slice(0, SHOWN).map(([character, count]) => `${JSON.stringify(character)} ${count}`);
    if (missing.length > 0) console.error(`The commonest that are missing: ${commonest.join(', ')}`);
    if (rejected > 0) process.exitCode = 2;
    return `${tokens.join('\n')}\n`;
  });
}

export function register(program: Command): void {
  const command = program
    .command('vocab')
    .description("keep the part of a BERT vocabulary that a corpus's characters use")
    .argument('<corpus...>', 'files of texts, with or without their headlines')
    .requiredOption('--base <file>', "BERT's vocab.txt")
    .requiredOption('--output <file>', 'the special tokens and the characters kept, one a line');
  withExample(withReadOptions(command), 'headwater vocab PART_I.txt --base vocab.txt --output kept.txt').action(run);
}
