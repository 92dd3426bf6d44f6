/** Writes results in the format that suits where they go. */
import { HeadwaterError } from '../errors.js';
import type { Result } from '../stages/result.js';
import { type InputFiles, openOutput, type Output } from './output.js';
import { csv, jsonLines, type ResultFormat, table } from './result-formats.js';

export interface ResultWriter extends Omit<Output, 'write'> {
  write(results: readonly Result[]): Promise<void>;
}

function formatFor(output: string): ResultFormat {
  if (output === '-' && process.stdout.isTTY) return table();
  if (/\.(?:tsv|xlsx?|parquet)(?:\.gz)?$/i.test(output)) {
    throw new HeadwaterError(
      'bad-option',
      `--output ${output}: results are JSON Lines or CSV; end the name in .jsonl or .csv`,
    );
  }
  return /\.csv(?:\.gz)?$/i.test(output) ? csv : jsonLines;
}

export async function openResults(output: string | undefined, inputs: InputFiles): Promise<ResultWriter> {
  const format = formatFor(output ?? '-');
  const sink = await openOutput(output ?? '-', inputs);
  let first = true;
  async function write(results: readonly Result[]): Promise<void> {
    const text = format(results, first);
    first = false;
    await sink.write(text);
  }
  return {
    write: async (results) => (results.length > 0 ? write(results) : undefined),
    // An empty result still gets its heading.
    close: () => write([]).then(sink.close),
    abort: sink.abort,
  };
}
