import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { writeOutput } from '../../dist/cli/output.js';
import { table } from '../../dist/cli/result-formats.js';
import { openResults } from '../../dist/cli/results.js';
import type { Result } from '../../dist/stages/result.js';
import { fileWith, jsonLines } from './files.ts';

const result = (id: string, headline: string): Result => ({
  id,
  status: 'ok',
  headline,
  reason: null,
  language: 'en',
  template: null,
  model: 'm',
  confidence: 0.5,
});

test('the output appears whole on close, and the old file stands until then', async () => {
  const path = fileWith('out.jsonl', 'old');
  const writer = await openResults(path, []);
  await writer.write([result('1', 'a')]);
  await writer.write([result('2', 'b')]);
  assert.equal(readFileSync(path, 'utf8'), 'old');
  await writer.close();
  assert.equal(readFileSync(path, 'utf8'), jsonLines([result('1', 'a'), result('2', 'b')]));
  assert.deepEqual(readdirSync(dirname(path)), ['out.jsonl']);
});

test('a failure or an interruption leaves the old file and nothing else', async () => {
  const path = fileWith('out.csv', 'old');
  const writer = await openResults(path, []);
  await writer.write([result('1', 'a')]);
  await writer.abort();
  const script = `await (await import('${new URL('../../dist/cli/results.js', import.meta.url)}')).openResults(process.argv[1], []);
    console.log('open'); setInterval(() => {}, 1000)`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, path]);
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGINT']);
  assert.deepEqual([readFileSync(path, 'utf8'), readdirSync(dirname(path))], ['old', ['out.csv']]);
});

test('an input is never written over, under any of its names', async () => {
  const input = fileWith('in.jsonl', 'posts');
  const [soft, hard] = ['soft.jsonl', 'hard.jsonl'].map((name) => join(dirname(input), name));
  symlinkSync(input, soft);
  linkSync(input, hard);
  for (const output of [input, soft, hard])
    await assert.rejects(openResults(output, [undefined, input]), /is also an input/);
  await assert.rejects(openResults(join(dirname(input), 'no', 'out.csv'), []), /folder does not exist/);
});

test('a whole file is made only once its path is known to be good', async () => {
  const path = fileWith('vocab.txt', 'old');
  await assert.rejects(
    writeOutput(path, [path], () => assert.fail('made too soon')),
    /is also an input/,
  );
  await assert.rejects(
    writeOutput(path, [], () => Promise.reject(new Error('failed'))),
    /failed/,
  );
  assert.equal(readFileSync(path, 'utf8'), 'old');
  await writeOutput(path, [], async () => 'new');
  assert.deepEqual([readFileSync(path, 'utf8'), readdirSync(dirname(path))], ['new', ['vocab.txt']]);
});

test('a CSV cell never becomes a formula, and comes back as it was otherwise', async () => {
  const formulas = ['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', ' =1', '＝1'];
  const others = ['a, "b"\nc', 'x;=1', '图书馆'];
  const path = fileWith('out.csv', '');
  const writer = await openResults(path, []);
  await writer.write([...formulas, ...others].map((text) => result(text, text)));
  await writer.close();
  const rows: Result[] = parse(readFileSync(path), { bom: true, columns: true });
  const expected = [...formulas.map((text) => `'${text}`), ...others];
  assert.deepEqual([rows.map(({ id }) => id), rows.map(({ headline }) => headline)], [expected, expected]);
});

test('the table lines up with Chinese ids and lets no control character through', () => {
  assert.deepEqual(table()([result('微博', '标题'), result('a', 'x\x1b[2Jy\u202ez\nw')], true).split('\n'), [
    'id    status    confidence  headline',
    '微博  ok              0.50  标题',
    'a     ok              0.50  x [2Jy z w',
    '',
  ]);
});
