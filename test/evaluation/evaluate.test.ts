import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bootstrap } from '../../dist/evaluation/bootstrap.js';
import { ndcg } from '../../dist/evaluation/study.js';
import { evaluate } from '../../dist/index.js';
import { headwater, needsShared, shared } from '../support/cli.ts';
import { samplePairs, scratch, tinyPipeline } from '../support/tiny.ts';

const pipeline = await tinyPipeline();
const [indexed] = await samplePairs('en');
const corpus = join(scratch(), 'test.jsonl');
const lead = 'Heavy rain closed the main road to the';
const pairs = [
  indexed,
  { text: `${lead} port on Monday, police said.`, summary: lead },
  { text: 'Too short.', summary: '<script>alert(1)</script>' },
];
writeFileSync(corpus, pairs.map((pair) => JSON.stringify(pair)).join('\n'));

test('a pair that the index holds is removed, and a filtered one scores 0', async () => {
  const { pairs: scored, filtered, leaked, baselines, judged } = await evaluate([corpus], { pipeline });
  assert.deepEqual({ scored, filtered, leaked }, { scored: 2, filtered: 1, leaked: { sameText: 1, nearCopy: 0 } });
  assert.equal(baselines.lead.rouge1, 50);
  assert.equal(judged[1].scores.headline.rouge1, 0);
  assert.ok(baselines.bestCandidate.rouge1 >= Math.max(baselines.reranked.rouge1, baselines.topHit.rouge1));
});

test("the report has the paper's tables, loads nothing, and keeps a corpus's text as text", () => {
  const report = join(scratch(), 'report.html');
  const { status, stdout, stderr } = headwater('evaluate', corpus, '--pipeline', pipeline, '--report', report);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Removed as found in the template index: 1 texts/);
  const page = readFileSync(report, 'utf8');
  for (const part of ['table 1', 'figure 4', 'table 4', '<svg', '&lt;script&gt;']) assert.ok(page.includes(part), part);
  assert.doesNotMatch(page, /<script|src=|href=|NaN|undefined/);
  assert.equal(headwater('evaluate', corpus, '--pipeline', pipeline, '--report', corpus).status, 1);
});

test('NDCG and the bootstrap give the values worked out by hand', () => {
  assert.deepEqual([ndcg([3, 1, 0]), ndcg([0, 0, 1]), ndcg([0, 0])], [1, 0.5, undefined]);
  // The standard error is 0.5 / √400, so the interval is 0.5 ± 0.049.
  const { mean, low, high } = bootstrap(Array.from({ length: 400 }, (_, i) => i % 2));
  assert.equal(mean, 0.5);
  assert.ok(Math.abs(low - 0.451) < 0.01 && Math.abs(high - 0.549) < 0.01, `${low} to ${high}`);
});

test('the 63 test texts in LCSTS Part II are found', needsShared, async () => {
  const templates = [shared('corpora/lcsts-part2.jsonl.gz')];
  assert.equal((await evaluate([shared('corpora/PART_III.txt')], { pipeline, templates })).leaked.sameText, 63);
});
