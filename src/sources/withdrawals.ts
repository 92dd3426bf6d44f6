/**
 * Takes back the headlines of an account that has gone, and of the boosts of an original that has. The networks name
 * only the account or the original, so the ids under each are kept on disk, and each gets a deletion of its own.
 */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { filtered, type Input, isPost, type Refusal, TAKEN_DOWN } from '../corpus/post.js';
import { honouringAccounts, MOST_HIDDEN_ACCOUNTS } from '../corpus/social/jetstream.js';
import { log } from '../log.js';
import { sha256 } from '../storage/checksum.js';
import { type FeedState, StoredSet } from './state.js';

/** Each of the 256 files drops its older half at this size. */
const MOST_FILE_BYTES = 2 << 20;
/** Most deletions are of Bluesky's posts, and no post has one of those as its parent. */
const BLUESKY_POST = /^at:\/\/[^/]+\//;

/** A parent's posts are all in one file, as lines that start with its digest. */
function placeOf(parent: string): { file: string; prefix: string } {
  const digest = sha256(parent);
  return { file: `posts-${digest.slice(0, 2)}`, prefix: `\n${digest.slice(2, 18)} ` };
}

export class PostsByParent {
  constructor(
    private readonly state: FeedState,
    private readonly mostFileBytes = MOST_FILE_BYTES,
  ) {}

  add(parent: string, id: string): void {
    const { file, prefix } = placeOf(parent);
    this.state.append(file, prefix + JSON.stringify(id));
    if (statSync(join(this.state.folder, file)).size <= this.mostFileBytes) return;
    const bytes = this.state.read(file);
    this.state.replace(file, bytes.subarray(bytes.indexOf('\n', bytes.length >> 1)));
    log.info({ file }, "the feed's state is full, so its oldest posts will not be withdrawn with their accounts");
  }

  idsUnder(parent: string): string[] {
    const { file, prefix } = placeOf(parent);
    const bytes = this.state.read(file);
    if (!bytes.includes(prefix)) return [];
    const lines = bytes.toString().matchAll(new RegExp(`${prefix}("(?:[^"\\\\\\n]|\\\\.)*")`, 'g'));
    return [...new Set(Array.from(lines, ([, id]): string => JSON.parse(id)))];
  }

  remove(parent: string, ids: readonly string[]): void {
    const { file, prefix } = placeOf(parent);
    const gone = new Set(ids.map((id) => prefix + JSON.stringify(id)));
    const lines = this.state
      .read(file)
      .toString()
      .split(/(?=\n)/);
    this.state.replace(file, lines.filter((line) => !gone.has(line)).join(''));
  }
}

function withdraws({ id, reason }: Refusal): boolean {
  return TAKEN_DOWN.includes(reason) && !BLUESKY_POST.test(id);
}

/** A post is noted before it is handed on, and forgotten only when the batch after its deletion is asked for. */
export async function* withWithdrawals(batches: AsyncIterable<Input[]>, state: FeedState): AsyncIterable<Input[]> {
  const posts = new PostsByParent(state);
  const hidden = new StoredSet(state, 'hidden-accounts', MOST_HIDDEN_ACCOUNTS);
  for await (const batch of batches) {
    let ready: Input[] = [];
    for (const each of batch) {
      const input = honouringAccounts(each, hidden);
      ready.push(input);
      if (isPost(input) && input.parent) posts.add(input.parent, input.id);
      const ids = !isPost(input) && withdraws(input) ? posts.idsUnder(input.id) : [];
      if (ids.length === 0) continue;
      yield ready.concat(ids.map((id) => filtered(id, 'deleted')));
      posts.remove(input.id, ids);
      ready = [];
    }
    yield ready;
  }
}
