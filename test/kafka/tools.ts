// Other people's programs, which the tests use as they are.
import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE } from '../../scripts/broker.js';
import { skipFor } from './cluster.js';

/** The Python that .ci/install-runtime makes, with fastavro and kubernetes-validate. */
export const PYTHON = join(CACHE, 'python', 'bin', 'python');

/** A test's `skip` option, for one that runs these programs. */
export function skipWithout(...programs) {
  const missing = programs.find((program) => spawnSync(program, ['--help']).error);
  return skipFor(missing && `${missing} is not installed`);
}

/** Runs a program to its end, and gives its standard output. It throws unless the program succeeds. */
export async function output(program, args, input = '') {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 26 });
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout;
}
