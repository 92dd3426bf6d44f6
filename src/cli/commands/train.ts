/** `headwater train` */
import { availableParallelism } from 'node:os';
import { type Command, Option } from 'commander';
import { formatRouge } from '../../text/rouge.js';
import type { TrainOptions } from '../../training/train.js';
import { engineOption, positiveInteger, repeated, withExample } from '../options.js';
import { withReadOptions } from '../read-options.js';
import { withEngineEnvironment } from '../relaunch.js';
import { trainingProgress } from '../training-progress.js';

async function run(files: string[], flags: TrainOptions, signal: AbortSignal): Promise<void> {
  const { train } = await import('../../training/train.js');
  const progress = trainingProgress();
  const { scores, rejected } = await train(files, { ...flags, progress: progress.report, signal }).finally(
    progress.stop,
  );
  console.error(`Wrote ${flags.output}. ROUGE-1 / 2 / L on the validation pairs: ${formatRouge(scores)}`);
  if (rejected > 0) process.exitCode = 2;
}

export function register(program: Command): void {
  const command = program
    .command('train')
    .description('train a bundle on a corpus; repeat the command to resume')
    .argument('<corpus...>', 'files of texts with their headlines, in one language')
    .requiredOption('--output <folder>', 'where the bundle goes')
    .option('--pipeline <name-or-file>', 'the pipeline whose score filter applies', 'default')
    .addOption(new Option('--preset <name>', 'sizes and schedules').choices(['starter', 'paper']).default('starter'))
    .option('--set <setting=value>', 'change a setting of the preset, such as generator.passes=5', repeated)
    .option('--bundle-templates <corpus>', "templates to bundle in place of the corpus's own headlines")
    .addOption(engineOption('what trains the models'))
    .option('--threads <count>', 'threads for the tensorflow engine', positiveInteger, availableParallelism());
  withExample(withReadOptions(command), 'headwater train pairs.jsonl --output my-model').action(
    (files: string[], flags: TrainOptions & { threads: number }) =>
      withEngineEnvironment(flags.engine === 'wasm' ? 'wasm' : 'tensorflow', flags.threads, (stop) =>
        run(files, flags, stop),
      ),
  );
}
