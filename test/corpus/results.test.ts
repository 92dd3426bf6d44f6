import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { writeOutput } from '../../dist/cli/output.js';
import { table } from '../../dist/cli/result-formats.js';
import { openResults } from '../../dist/cli/results.js';
import { Tally } from '../../dist/cli/tally.js';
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
  const path = fileWith('out.jsonl', 'old');
  const writer = await openResults(path, []);
  await writer.write([result('1', 'a')]);
  await writer.abort();
  const script = `await (await import('${new URL('../../dist/cli/results.js', import.meta.url)}')).openResults(process.argv[1], []);
    console.log('open'); setInterval(() => {}, 1000)`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, path]);
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGINT']);
  assert.deepEqual([readFileSync(path, 'utf8'), readdirSync(dirname(path))], ['old', ['out.jsonl']]);
});

test('an input is never written over, under any of its names', async () => {
  const input = fileWith('in.jsonl', 'posts');
  const soft = join(dirname(input), 'soft.jsonl');
  const hard = join(dirname(input), 'hard.jsonl');
  symlinkSync(input, soft);
  linkSync(input, hard);
  for (const output of [input, soft, hard])
    await assert.rejects(openResults(output, [undefined, input]), /is also an input/);
  await assert.rejects(openResults(input, [dirname(input)]), /is also an input/);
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

const WITHHELD: Result = {
  ...result('2', ''),
  status: 'filtered',
  reason: 'needs review',
  headline: null,
  suggestion: 'b',
};
const MIXED: Result[] = [
  {
    ...result('1', 'a'),
    fallback: false,
    fields: { id: 1, url: 'https://a.example', status: 'draft', votes: -2, '=x': [1], none: null },
  },
  { ...WITHHELD, url: 'https://b.example', fields: { id: 2, votes: 3, constructor: true } },
];

async function written(name: string, results: Result[]): Promise<string> {
  const path = fileWith(name, '');
  const writer = await openResults(path, []);
  await writer.write(results);
  await writer.close();
  assert.deepEqual(readdirSync(dirname(path)), [name]);
  return path;
}

test('a CSV has a column for each kept field, and none that is always empty', async () => {
  assert.deepEqual(readFileSync(await written('out.csv', MIXED), 'utf8').split('\r\n'), [
    "\ufeffid,status,headline,reason,language,model,confidence,suggestion,url,fields.status,votes,'=x,constructor",
    '1,ok,a,,en,m,0.5,,https://a.example,draft,-2,[1],',
    '2,filtered,,needs review,en,m,0.5,b,https://b.example,,3,,true',
    '',
  ]);
  assert.equal(readFileSync(await written('out.csv', []), 'utf8'), '\ufeffid,status,headline\r\n');
});

test('Parquet keeps the types of fields, over several row groups or none', async () => {
  const rowsIn = async (results: Result[]) =>
    parquetReadObjects({ file: await asyncBufferFromFile(await written('out.parquet', results)) });
  const [first, second] = await rowsIn(MIXED);
  assert.deepEqual(
    [first.votes, first['=x'], first['fields.status'], first.fallback, first.reason],
    [-2n, [1], 'draft', false, null],
  );
  assert.deepEqual([second.headline, second.suggestion, second.confidence], [null, 'b', 0.5]);
  assert.deepEqual(await rowsIn([]), []);
  const many = Array.from({ length: 2000 }, (_, at) => result(`${at}`, `${at}`.padEnd(1000, '新')));
  assert.deepEqual(
    (await rowsIn(many)).map(({ headline }) => headline),
    many.map(({ headline }) => headline),
  );
});

test('the table and the tally show what was withheld', async (t) => {
  const format = table();
  assert.equal(format([]), 'id  status    confidence  headline\n');
  assert.equal(format([WITHHELD]), '2   filtered        0.50  (needs review) b\n');
  const said = t.mock.method(console, 'error', () => {});
  const chatter: Result = { ...result('3', ''), status: 'filtered', reason: 'no news', headline: null };
  const path = fileWith('out.jsonl', '');
  await new Tally(path).pour(Readable.from([[...MIXED, chatter, chatter]]), await openResults(path, []));
  assert.match(said.mock.calls[1].arguments[0], /^Among the filtered: 1 "needs review", 2 "no news"; .*"suggestion"/);
});

test('the table lines up with Chinese ids and lets no control character through', () => {
  assert.deepEqual(table()([result('微博', '标题'), result('a', 'x\x1b[2Jy\u202ez\nw')]).split('\n'), [
    'id    status    confidence  headline',
    '微博  ok              0.50  标题',
    'a     ok              0.50  x [2Jy z w',
    '',
  ]);
});
