// `npm start -- ARGS` runs `headwater ARGS` from a checkout. With no arguments it writes headlines for examples/.
import { resolve } from 'node:path';
import './ready.js';

const given = process.argv.slice(2);
const args = given.length > 0 ? given : ['run', resolve('examples/posts.jsonl')];
process.argv.splice(1, Infinity, resolve('dist/cli/main.js'), ...args);
// npm runs scripts in the package's folder; the user's paths are relative to where they stood.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../dist/cli/main.js');
