import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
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

// The file has one more, a stray byte-order mark at the edge of three texts, which reading trims away.
test("BERT knows 4,348 of LCSTS's 4,512 characters", needsShared, () => {
  const bert = shared('corpora/bert-base-chinese-vocab.txt');
  const { stderr } = headwater('vocab', shared('corpora/lcsts-train.jsonl.gz'), '--base', bert, '--output', output);
  assert.match(stderr, /Kept 4348 of the corpus's 4512 characters/);
});
