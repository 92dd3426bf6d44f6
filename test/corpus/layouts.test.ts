import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { readInputs, readRecords } from '../../dist/corpus/read.js';
import { collect, fileWith, jsonLines, outline, read } from './files.ts';

const A = { id: '1', text: 'The ferry resumed on Monday, after a week of storms.', summary: 'Ferry resumes' };
const B = {
  id: '9007199254740993',
  text: '市图书馆下月起延长开放时间，每天开放至晚上十点。',
  summary: '图书馆延长开放',
};
const both = (format: (post: typeof A) => string): string => [A, B].map(format).join('');
const bareId = ({ id, ...rest }: typeof A): string => `{"id": ${id}, ${JSON.stringify(rest).slice(1)}`;

const LAYOUTS: Record<string, string> = {
  'lines.jsonl': both((post) => `${bareId(post)}\n`),
  'lines.json': both(({ id, text, summary }) => jsonLines([{ ID: id, Short_Text: text, summaries: [summary] }])),
  'array.json': `[${bareId(A)}, ${bareId(B)}]`,
  'pretty.json': JSON.stringify([A, B], null, 2),
  'objects.json': both((post) => `${JSON.stringify(post, null, 2)}\n`),
  'wrapped.json': JSON.stringify({ page: 1, data: [A, B], next: [{ page: 2 }] }, null, 1),
  'lcsts.txt': both(
    (post) =>
      `<doc id=${post.id}>\n <summary>\n  ${post.summary}\n </summary>\n <short_text>\n  ${post.text}\n </short_text>\n</doc>\n`,
  ),
  'squeezed.xml': `<?xml version="1.0"?>\n<docs>\n${both((post) => `<doc id="${post.id}"><summary>${post.summary}</summary><short_text>${post.text}</short_text></doc>`)}\n</docs>\n`,
  ldc_eng: both(
    (post) =>
      `<DOC id="${post.id}" type="story" >\n<HEADLINE>\n${post.summary}\n</HEADLINE>\n<TEXT>\n<P>\n${post.text.replace(' ', '\n').replace(',', '&#44;')}\n</P>\n<P>\nMore.\n</P>\n</TEXT>\n</DOC>\n`,
  ),
  'commas.csv': `id,text,summary\n${both((post) => `${post.id},"${post.text}",${post.summary}\n`)}`,
  'semicolons.csv': `Export of posts;;\n;;\nId; Content ;TITLE\n${both((post) => `${post.id};${post.text};${post.summary}\n;;\n`)}`,
  'titled.txt': `Content\n\n编号\t正文\t标题\n${both((post) => `${post.id}\t${post.text}\t${post.summary}\n`)}`,
  'joined.csv': both((post) => `id,src,trg\n${post.id},"${post.text}","${post.summary}"\n`),
  'headless.tsv': `Posts\t\t\n${both((post) => `${post.id}\t${post.summary}\t${post.text}\n`)}`,
};

const SAVED: Record<string, (text: string) => string | Buffer> = {
  plain: (text) => text,
  'with a byte-order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'with blank lines and no last line feed': (text) => `\n\n${text.trimEnd()}`,
  gzipped: (text) => gzipSync(text),
};

for (const [name, content] of Object.entries(LAYOUTS)) {
  test(`${name} gives the same records however it was saved`, async () => {
    for (const [how, save] of Object.entries(SAVED)) {
      assert.deepEqual(await read(name, save(content), { needSummary: true }), [A, B], how);
    }
  });
}

test('Parquet is read across row groups, with its ids exact', async () => {
  const inputs = await collect(
    readInputs([fileURLToPath(new URL('../fixtures/inputs/posts.parquet', import.meta.url))]),
  );
  assert.deepEqual(
    inputs.map(({ id }) => id),
    ['9007199254740993', '2', '3'],
  );
  assert.deepEqual(outline(inputs).slice(1), [
    '市图书馆下月起延长开放时间至晚上十点。',
    'posts.parquet row 3: "Document" is not text',
  ]);
  await assert.rejects(read('fake.parquet', 'not Parquet at all'), {
    code: 'bad-input',
    message: /fake\.parquet: .*parquet/,
  });
});

test('plain lines stay whole, whatever commas, quotes and brackets they have', async () => {
  const lines = ['[哈哈] 今天天气不错', '"Yes," she said, and left', 'One, two, three', '{braces} too', 'a <doc> tag'];
  assert.deepEqual(outline(await read('posts.txt', lines.join('\n\n'))), lines);
  assert.deepEqual(outline(await read('posts.csv', 'text\nOne, two\n"Three, ""four"""\n')), [
    'One, two',
    'Three, "four"',
  ]);
});

test('a record that holds the name of a field is not taken for a header', async () => {
  const lines = [
    'Fares rose, fell, and rose again.',
    'The title, text, and images were stolen on Monday.',
    'Rain, snow, hail.',
  ];
  assert.deepEqual(outline(await read('posts.txt', lines.join('\n'))), lines);
  assert.deepEqual(outline(await read('posts.tsv', `news\t${A.text}\narticle\t${B.text}\n`)), [A.text, B.text]);
});

test('a record with no id gets one that depends on neither its folder nor blank lines', async () => {
  const files = [fileWith('a.txt.gz', gzipSync('\none\n\ntwo\n')), fileWith('a.txt', 'three\n')];
  assert.deepEqual(
    (await collect(readInputs(files))).map(({ id }) => id),
    ['a.txt:1', 'a.txt:2', 'a.txt~2:1'],
  );
});

test('a pair of line files stays aligned across a blank line', async () => {
  const summaries = fileWith('titles.txt', 'One\r\nTwo\r\n\r\nFour\r\n\r\n');
  const inputs = await read('texts.txt', 'first\n\n\nfourth\twith a tab', { summaries, needSummary: true });
  assert.deepEqual(outline(inputs), ['first', 'texts.txt line 2: the text is empty', 'fourth\twith a tab']);
  assert.equal('summary' in inputs[2] && inputs[2].summary, 'Four');
});

test('fields can be named, by name or by column number', async () => {
  const named = await read('a.csv', 'key,Story,score\nk,Some words,900\n', {
    textField: 'story',
    idField: 'key',
    scoreField: '',
  });
  assert.deepEqual(named, [{ id: 'k', text: 'Some words' }]);
  const numbered = await read('a.tsv', 'some words here\tother words too\n', { textField: '2' });
  assert.deepEqual(numbered, [{ id: 'a.tsv:1', text: 'other words too', summary: 'some words here' }]);
});

test('scores are read as they are typed, and a missing one is no score', async () => {
  const inputs = await read('a.csv', 'text;human_label\na;5.0\nb;2,0\nc;３\nd;NaN\ne;\n');
  assert.deepEqual(
    inputs.map((input) => 'text' in input && input.score),
    [5, 2, 3, undefined, undefined],
  );
});

test('--encoding reads what is not UTF-8', async () => {
  assert.deepEqual(outline(await read('a.txt', Buffer.from('c4e3bac3', 'hex'), { encoding: 'gb18030' })), ['你好']);
  assert.deepEqual(
    await read('a.csv', Buffer.from(`\ufeff${LAYOUTS['commas.csv']}`, 'utf16le'), { encoding: 'utf-16le' }),
    [A, B],
  );
});

test('raw records keep their own field names', async () => {
  const records = [];
  for await (const { where, fields } of readRecords(fileWith('a.csv', 'hypothesis,reference\na b,a c\n'), {
    textField: 'hypothesis',
  })) {
    records.push([where.split('/').at(-1), fields]);
  }
  assert.deepEqual(records, [['a.csv line 2', { hypothesis: 'a b', reference: 'a c' }]]);
});

test('a slow standard input gives each line before the next is written', async () => {
  const reader = new URL('../../dist/corpus/read.js', import.meta.url);
  const script = `for await (const [{ text }] of (await import('${reader}')).readInputs(['-'])) console.log(text)`;
  for (const lines of [
    ['one\n', 'two\n'],
    ['"text"\none\n', 'two\n'],
    ['{"text":"one"}\n', '{"text":"two"}\n'],
  ]) {
    const child = spawn(process.execPath, ['--input-type=module', '-e', script]);
    const heard = [];
    for (const line of lines) {
      child.stdin.write(line);
      heard.push(String(await once(child.stdout, 'data')));
    }
    child.stdin.end();
    await once(child, 'exit');
    assert.deepEqual(heard, ['one\n', 'two\n']);
  }
});
