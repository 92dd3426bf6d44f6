#!/usr/bin/env node
/** The `headwater` command. Exit status: 0 done, 1 failed, 2 done but some records were rejected. */
import { readdirSync } from 'node:fs';
import { Command } from 'commander';
import { HeadwaterError } from '../errors.js';

const program = new Command('headwater').description('Writes headlines for short Chinese and English texts.');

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
  if (!(error instanceof HeadwaterError)) throw error;
  console.error(`headwater: ${error.message}`);
  process.exitCode = 1;
}
