import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Random } from '../../dist/models/ops/random.js';
import { remembering } from '../../dist/stages/remembering.js';

test('every question gets its own answer, and none is asked twice, in one batch or across them', async () => {
  const random = new Random(1);
  const asked = [];
  const lengths = remembering(
    async (posts) => posts.map(({ text }) => (asked.push(text), text.length)),
    ({ text }) => text,
  );
  for (let round = 0; round < 50; round++) {
    const posts = Array.from({ length: random.below(9) }, (_, id) => ({ id, text: 'x'.repeat(random.below(40)) }));
    assert.deepEqual(
      await lengths(posts),
      posts.map(({ text }) => text.length),
    );
  }
  assert.equal(asked.length, new Set(asked).size);
});

test('a batch larger than the memory is answered whole, and a failure is not remembered', async () => {
  let failures = 1;
  const doubled = remembering(async (numbers) => {
    if (failures-- > 0) throw new Error('down');
    return numbers.map((each) => 2 * each);
  }, String);
  const numbers = Array.from({ length: 12_000 }, (_, i) => i);
  await assert.rejects(doubled(numbers), /down/);
  assert.deepEqual(
    await doubled(numbers),
    numbers.map((each) => 2 * each),
  );
});
