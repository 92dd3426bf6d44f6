import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { rouge } from '../../dist/text/rouge.js';
import { headwater, needsShared, shared } from '../support/cli.ts';
import { scratch } from '../support/tiny.ts';

test('English is stemmed and scored by word', () => {
  assert.deepEqual(rouge('Police killed the gunman.', 'the gunman kills police', 'en'), {
    rouge1: 100,
    rouge2: 100 / 3,
    rougeL: 50,
  });
});

test('Chinese is scored by character, and a repeat counts only as often as the reference has it', () => {
  assert.deepEqual(rouge('北 京京京', '北京下雪', 'zh'), { rouge1: 50, rouge2: 100 / 3, rougeL: 50 });
  assert.deepEqual(rouge('', '北京', 'zh'), { rouge1: 0, rouge2: 0, rougeL: 0 });
});

test('`rouge` names a record that lacks a field', () => {
  const file = join(scratch(), 'pairs.jsonl');
  writeFileSync(file, '{"hypothesis": "a", "reference": "a"}\n{"hypothesis": "a", "gold": "a"}\n');
  const { status, stderr } = headwater('rouge', file);
  assert.equal(status, 1);
  assert.match(stderr, /pairs.jsonl line 2: no "reference" text \(found hypothesis, gold\)/);
  writeFileSync(file, '{"Output": "a b", "gold": "a c"}\n');
  const named = headwater('rouge', file, '--text-field', 'Output', '--summary-field', 'gold', '--json');
  assert.equal(JSON.parse(named.stdout).rouge1, 50);
});

test('`rouge` is within 0.05 of ROUGE-1.5.5', needsShared, () => {
  for (const [name, wanted] of Object.entries({ english: [37.33, 18.66, 35.03], chinese: [41.09, 27.14, 37.38] })) {
    const { rouge1, rouge2, rougeL } = JSON.parse(headwater('rouge', shared(`rouge/${name}.jsonl`), '--json').stdout);
    [rouge1, rouge2, rougeL].forEach((score, i) => assert.ok(Math.abs(score - wanted[i]) < 0.05, `${name}: ${score}`));
  }
});
