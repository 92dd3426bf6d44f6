#!/usr/bin/env node
// The installed `headwater` command. It is not built, so that it can say when npm has left out what is.
import { existsSync } from 'node:fs';

const main = new URL('../dist/cli/main.js', import.meta.url);
if (existsSync(main)) {
  await import(main);
} else {
  console.error(
    'headwater: this copy was packed without being built; run `npm start && npm pack` in a clone, and install that tarball',
  );
  process.exitCode = 1;
}
