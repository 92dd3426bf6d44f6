#!/usr/bin/env node
/** The `headwater` command. Exit status: 0 done, 1 failed, 2 done but some records were rejected. */
import { readdirSync, readFileSync } from 'node:fs';
import { Command } from 'commander';
import { HeadwaterError } from '../errors.js';

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const program = new Command('headwater')
  .version(version)
  .description('Writes headlines for short Chinese and English texts.');

// Each file in commands/ adds one command. Only the one that was asked for is loaded, to keep start-up short.
const names = readdirSync(new URL('commands/', import.meta.url))
  .filter((file) => file.endsWith('.js'))
  .map((file) => file.slice(0, -'.js'.length));
for (const name of names.includes(process.argv[2]) ? [process.argv[2]] : names) {
  const { register }: { register(program: Command): void } = await import(`./commands/${name}.js`);
  register(program);
}

try {
  await program.parseAsync();
} catch (error) {
  // A failed system call, such as a write to a full disk, names its own cause and path.
  if (!(error instanceof HeadwaterError || (error instanceof Error && 'syscall' in error))) throw error;
  console.error(`headwater: ${error.message}`);
  process.exitCode = 1;
} finally {
  // After a failure or a signal, an open standard input would keep the process waiting.
  process.stdin.destroy();
}
