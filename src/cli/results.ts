/** Writes results in the format that suits where they go. */
import { randomUUID } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { HeadwaterError } from '../errors.js';
import type { Result } from '../stages/result.js';
import { checkOutput, type InputFiles, isStream, openOutput, type Output, writing } from './output.js';
import { writeCsv } from './result-csv.js';
import { jsonLines, table } from './result-formats.js';
import { Spool } from './spool.js';

export interface ResultWriter extends Omit<Output, 'write'> {
  write(results: readonly Result[]): Promise<void>;
  /** What an interrupted run had written. Read it before writing more. */
  earlier?: AsyncIterable<Result[]>;
}

type Conversion = (spool: Spool, sink: Output) => Promise<void>;

const copy: Conversion = async (spool, sink) => {
  // Even no results must be valid gzip.
  await sink.write('');
  for await (const block of spool.blocks()) await sink.write(block);
};

/** Throws for a name that promises a format which is not written. */
export function conversionFor(output: string): Conversion {
  if (/\.(?:(?:tsv|xlsx?)(?:\.gz)?|parquet\.gz|zstd?|bz2|xz|zip)$/i.test(output)) {
    throw new HeadwaterError(
      'bad-option',
      `--output ${output}: end the name in .jsonl, .csv or .parquet; the first two may have .gz after them`,
    );
  }
  if (/\.parquet$/i.test(output))
    return async (spool, sink) => (await import('./result-parquet.js')).writeParquet(spool, sink);
  return /\.csv(?:\.gz)?$/i.test(output) ? writeCsv : copy;
}

/** Makes the output from a spool that holds every result. */
export async function convert(spool: Spool, output: string, isLocked = false): Promise<void> {
  const sink = await openOutput(output, [], isLocked);
  try {
    await conversionFor(output)(spool, sink);
  } catch (error) {
    await sink.abort();
    throw error;
  }
  await sink.close();
}

/** A table's columns depend on every result, so those wait in a file that has no name and cannot be left behind. */
async function spooled(output: string): Promise<ResultWriter> {
  const path = join(isStream(output) ? tmpdir() : dirname(output), `.${randomUUID()}.partial`);
  const handle = await writing(output, () => open(path, 'ax+', 0o600));
  await rm(path);
  const spool = new Spool(handle);
  return {
    write: (results) => writing(output, () => spool.append(results)),
    close: () => convert(spool, output).finally(() => handle.close()),
    abort: () => handle.close(),
  };
}

async function streamed(output: string): Promise<ResultWriter> {
  const format = output === '-' && process.stdout.isTTY ? table() : jsonLines;
  const sink = await openOutput(output, []);
  return {
    write: async (results) => (results.length > 0 ? sink.write(format(results)) : undefined),
    // An empty result still gets its heading.
    close: () => sink.write(format([])).then(sink.close),
    abort: sink.abort,
  };
}

export async function openResults(output: string | undefined = '-', inputs: InputFiles): Promise<ResultWriter> {
  const conversion = conversionFor(output);
  if (output !== '-') await checkOutput(output, inputs);
  return conversion === copy ? streamed(output) : spooled(output);
}
