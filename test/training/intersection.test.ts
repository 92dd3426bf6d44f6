import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readInputs } from '../../dist/corpus/read.js';
import { countCharacters, countFiles, sumCounts } from '../../dist/training/character-counts.js';
import { intersectCounts, readBase } from '../../dist/training/intersection.js';
import { headwater, needsShared, shared } from '../support/cli.ts';
import { scratch } from '../support/tiny.ts';

const [corpus, base, output] = ['pairs.jsonl', 'vocab.txt', 'kept.txt'].map((name) => join(scratch(), name));

test("`vocab` keeps the special tokens and the corpus's characters, in the base's order", () => {
  writeFileSync(corpus, '{"text": "北京下雪雪", "summary": "京雨"}\n');
  writeFileSync(base, '\uFEFF[PAD]\r\n[unused1]\r\n[UNK]\r\n\u2028\r\n雨\r\n南\r\n京\r\n北\r\n##京\r\n');
  const { stderr } = headwater('vocab', corpus, '--base', base, '--output', output);
  assert.equal(readFileSync(output, 'utf8'), '[PAD]\n[UNK]\n雨\n京\n北\n');
  assert.match(stderr, /Kept 3 of the corpus's 5 characters, which cover 57.14%[^]*"雪" 2, "下" 1/);
  assert.equal(headwater('vocab', corpus, '--base', base, '--output', base).status, 1);
});

test('the edges of a text are counted, though other commands trim them', async () => {
  writeFileSync(corpus, '\uFEFF{"text": " 京\\n", "summary": ["\uFEFF京"]}\n{"text": " "}\n');
  const { counts, posts } = await countFiles([corpus]);
  assert.deepEqual([Object.fromEntries(counts), posts], [{ '\n': 1, ' ': 1, 京: 2, '\uFEFF': 1 }, 1]);
  for await (const [post] of readInputs([corpus])) assert.deepEqual([post.text, post.summary], ['京', '京']);
});

test('the counts of parts, summed in any order, intersect as the whole does', async () => {
  writeFileSync(corpus, '{"text": "雪京"}\n{"text": "𠀀下京"}\n{\n');
  writeFileSync(base, '[UNK]\n京\n');
  const parts = [
    await countCharacters([[{ id: 'b', text: '𠀀', summary: '雪京' }]]),
    await countCharacters([[{ id: 'a', text: '下京' }], [{ id: 'c', status: 'rejected', reason: 'broken' }]]),
  ];
  const whole = intersectCounts(await readBase(base), await countFiles([corpus]));
  assert.deepEqual(intersectCounts(['[UNK]', '京'], sumCounts(parts)), whole);
  assert.deepEqual([whole.missing.join(' '), whole.coverage, whole.rejected], ['下,1 雪,1 𠀀,1', 0.4, 1]);
});

test('`vocab` takes files or a topic, and refuses both or neither', () => {
  const refusal = (...args) => headwater('vocab', ...args, '--base', base, '--output', output).stderr;
  assert.match(refusal('--brokers', ''), /name the corpus's files, or give --brokers/);
  assert.match(refusal(corpus, '--topic', 'news'), /--topic is for a topic, not files/);
  assert.match(refusal('--brokers', 'no port', '--encoding', 'big5'), /--encoding is for files, not a topic/);
});

// One of them is a stray byte-order mark, which starts three summaries.
test("BERT knows 4,348 of LCSTS's 4,513 characters", needsShared, () => {
  const bert = shared('corpora/bert-base-chinese-vocab.txt');
  const { stderr } = headwater('vocab', shared('corpora/lcsts-train.jsonl.gz'), '--base', bert, '--output', output);
  assert.match(stderr, /Kept 4348 of the corpus's 4513 characters/);
});
