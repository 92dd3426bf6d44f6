/** `headwater rouge` */
import { type Command, Option } from 'commander';
import { type Language, LANGUAGES } from '../../text/language.js';
import { formatRouge } from '../../text/rouge.js';
import { withExample } from '../options.js';
import type { ReadFlags } from '../read-options.js';

export function register(program: Command): void {
  const command = program
    .command('rouge')
    .description("score each record's `hypothesis` against its `reference`: mean F1, 0 to 100")
    .argument('<file>', 'JSON Lines, JSON, CSV or TSV')
    .addOption(
      new Option('--language <code>', 'zh scores by character (default: by each reference)').choices(LANGUAGES),
    )
    .option('--text-field <name>', 'the field to score (default: hypothesis)')
    .option('--summary-field <name>', 'the field to score it against (default: reference)')
    .option('--encoding <name>', "the file's encoding (default: utf-8)")
    .option('--json', 'print {rouge1, rouge2, rougeL}');
  withExample(command, 'headwater rouge outputs.jsonl --json').action(
    async (file: string, flags: ReadFlags & { json?: boolean; language?: Language }) => {
      const { scoreFile } = await import('../../evaluation/score-file.js');
      const scores = await scoreFile(file, flags);
      console.log(flags.json ? JSON.stringify(scores) : `ROUGE-1 / 2 / L: ${formatRouge(scores)}`);
    },
  );
}
