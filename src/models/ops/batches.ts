/** Runs a model over items in batches of like length, so that little of a batch is padding. */
import { hasCode } from '../../errors.js';
import { log } from '../../log.js';

/** Runs a batch. If the device's memory runs out, runs its two halves instead, and so on down to one item. */
export async function halving<Item, Result>(
  batch: Item[],
  run: (batch: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  try {
    return await run(batch);
  } catch (error) {
    if (batch.length === 1 || !hasCode(error, 'out-of-memory')) throw error;
  }
  log.warn({ size: batch.length }, 'out of device memory; halving the batch');
  const half = Math.ceil(batch.length / 2);
  return (await halving(batch.slice(0, half), run)).concat(await halving(batch.slice(half), run));
}

/** Gives each item's result, in the items' order. A batch holds at most `budget` tokens, padding included. */
export async function inBatches<Item, Result>(
  items: readonly Item[],
  lengthOf: (item: Item) => number,
  budget: number,
  run: (batch: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const lengths = items.map(lengthOf);
  const order = [...items.keys()].toSorted((a, b) => lengths[b] - lengths[a]);
  const results: Result[] = [];
  for (let start = 0; start < order.length;) {
    const places = order.slice(start, start + Math.max(1, Math.floor(budget / lengths[order[start]])));
    const batch = places.map((place) => items[place]);
    const done = await halving(batch, run);
    done.forEach((result, i) => (results[places[i]] = result));
    start += places.length;
  }
  return results;
}
