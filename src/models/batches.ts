/** Runs a model over items in batches of like length, so that little of a batch is padding. */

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
    const batch = order.slice(start, start + Math.max(1, Math.floor(budget / lengths[order[start]])));
    (await run(batch.map((i) => items[i]))).forEach((result, i) => (results[batch[i]] = result));
    start += batch.length;
  }
  return results;
}
