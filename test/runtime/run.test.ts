import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { scratch, tinyPipeline } from '../support/tiny.js';
import { jsonLines, makePosts, parseLines } from './posts.js';

const pipeline = await tinyPipeline();

function run(...args) {
  const cli = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
  const child = spawn(process.execPath, [cli, 'run', '--pipeline', pipeline, ...args], {
    env: { ...process.env, HEADWATER_LOG: 'warn' },
  });
  child.stdin.on('error', () => {});
  return { child, ended: Promise.all([once(child, 'exit').then(([status]) => status), text(child.stderr)]) };
}

test('a rejected record sets the exit status, and the others go on', async () => {
  const { child, ended } = run('-');
  child.stdin.end(`${jsonLines(makePosts(10))}{"broken\n`);
  assert.equal(parseLines(await text(child.stdout)).length, 11);
  const [status, stderr] = await ended;
  assert.equal(status, 2);
  assert.match(stderr, /^9 ok, 1 filtered, 1 rejected, in [\d.]+ s\n$/);
});

test('an open standard input gets its result, and a reader that leaves ends the run quietly', async () => {
  const { child, ended } = run('-');
  child.stdin.write(jsonLines(makePosts(1)));
  assert.equal(JSON.parse(await once(child.stdout, 'data')).id, 'p0');
  child.stdout.destroy();
  child.stdin.write(jsonLines(makePosts(1)));
  assert.deepEqual(await ended, [0, '']);
});

test('a missing file is an error, and leaves no output', async () => {
  const output = join(scratch(), 'out.jsonl');
  const [status, stderr] = await run('absent.jsonl', '--output', output).ended;
  assert.equal(status, 1);
  assert.match(stderr, /^headwater: .*absent\.jsonl/);
  assert.ok(!existsSync(output));
});
