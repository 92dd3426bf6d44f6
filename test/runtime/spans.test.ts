import assert from 'node:assert/strict';
import { test } from 'node:test';
import { divide } from '../../dist/runtime/kafka/spans.js';

const offsetsOf = (spans) =>
  spans.flatMap(({ partition, low, high }) =>
    Array.from({ length: high - low }, (_, at) => `${partition}:${low + at}`),
  );

test('no offset is lost or shared out twice, and the shares are even, however many workers there are', () => {
  const spans = [
    { partition: 0, low: 5, high: 7 },
    { partition: 1, low: 3, high: 3 },
    { partition: 2, low: 0, high: 9 },
  ];
  for (let workers = 1; workers <= 13; workers++) {
    const shares = divide(spans, workers).map(offsetsOf);
    const sizes = shares.map(({ length }) => length);
    assert.deepEqual(shares.flat(), offsetsOf(spans));
    assert.equal(shares.length, Math.min(workers, 11));
    assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1);
  }
  assert.deepEqual(divide([spans[1]], 2), []);
});
