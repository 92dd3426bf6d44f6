/** `headwater submit`: files in, headlines out, as a bulk job through Kafka. */
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { inputFiles } from '../../corpus/files.js';
import { readInputs } from '../../corpus/read.js';
import { log } from '../../log.js';
import { endIfStranded } from '../../runtime/kafka/deadline.js';
import { Submission } from '../../runtime/kafka/submission.js';
import { sha256 } from '../../storage/checksum.js';
import { type FileFlags, withFileOptions, writeOptions } from '../file-options.js';
import { type KafkaFlags, kafkaOptions, withKafkaOptions } from '../kafka-options.js';
import { withExample } from '../options.js';
import { readOptions } from '../read-options.js';
import { openResults } from '../results.js';
import { Tally } from '../tally.js';

type Flags = FileFlags & KafkaFlags & { job?: string };

/** Milliseconds without a first result after which the workers are suspected. */
const SUSPICION = 20_000;

export function register(program: Command): void {
  const command = program.command('submit').description('write a headline for each post in some files, through Kafka');
  withKafkaOptions(withFileOptions(command))
    .option('--job <name>', 'names the job, to resume it or read its results again (default: made from the files)')
    .action((files, flags) => submit(files, flags).finally(endIfStranded));
  withExample(command, 'headwater submit PART_I.txt --brokers 127.0.0.1:9092 --job part-1 --output headlines.jsonl');
}

/** The same for the same command on unchanged files; absent if an input, such as a pipe, can be read only once. */
async function usualName(files: string[], flags: Flags): Promise<string | undefined> {
  const paths = (await inputFiles(flags.summaries ? [...files, flags.summaries] : files)).map(({ path }) => path);
  const stats = paths.map((path) => (path === '-' ? undefined : statSync(path, { throwIfNoEntry: false })));
  if (!stats.every((each) => each?.isFile())) return undefined;
  const versions = stats.map((each, at) => [resolve(paths[at]), each!.size, each!.mtimeMs]);
  const command = JSON.stringify([versions, readOptions(flags), writeOptions(flags), flags.output]);
  return `files-${sha256(command).slice(0, 12)}`;
}

async function submit(files: string[], flags: Flags): Promise<void> {
  const kafka = kafkaOptions(flags);
  const usual = await usualName(files, flags);
  const writer = await openResults(flags.output, [...files, flags.summaries]);
  const read = () => readInputs(files, readOptions(flags));
  // Counting first gives the time left, and finds an unreadable file before any of the job is sent.
  let total = 0;
  if (usual) for await (const inputs of read()) total += inputs.length;

  const job = flags.job ?? usual ?? `stream-${randomUUID().slice(0, 13)}`;
  const submission = await Submission.open({ ...kafka, ...writeOptions(flags), job, again: !flags.job });
  const suspicion = setTimeout(() => {
    if (submission.received === 0) log.warn('no result yet; `headwater status` shows whether each stage has a worker');
  }, SUSPICION);
  try {
    const progress = () => ({ done: submission.received, total: usual ? total : submission.total });
    await new Tally(flags.output, progress).pour(submission.run(read()), writer);
    await submission.finish();
  } finally {
    clearTimeout(suspicion);
    await submission.close();
  }
}
