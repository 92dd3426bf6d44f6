/** Maps a stream with several items under way at once, and gives the answers in order. */

/**
 * At most `window` items are read ahead of the answer last given. An answer never waits for the source's next item,
 * and a source that fails does so after the answers to all that it gave.
 */
export async function* inOrder<Item, Answer>(
  source: AsyncIterator<Item>,
  window: number,
  work: (item: Item) => Promise<Answer>,
): AsyncGenerator<Answer> {
  let ended = false;
  let reading: Promise<unknown> = Promise.resolve();
  const ahead = () => {
    const item = reading.then(() => (ended ? undefined : source.next()));
    reading = item;
    const answer = item.then(async (next) => (!next || next.done ? undefined : { value: await work(next.value) }));
    // Each failure is thrown when its turn comes, if it does.
    answer.catch(() => {});
    return answer;
  };

  const answers = Array.from({ length: window }, ahead);
  try {
    for (let answer = await answers.shift(); answer; answer = await answers.shift()) {
      answers.push(ahead());
      yield answer.value;
    }
  } finally {
    ended = true;
    // Not awaited: the source may be waiting on an input that never comes.
    source.return?.().catch(() => {});
  }
}
