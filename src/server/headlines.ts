/** `POST /v1/headlines`: posts in, results out, and a bounded number of posts under way. */
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { folded } from '../corpus/fields.js';
import { PostReader } from '../corpus/inputs.js';
import type { ReadOptions } from '../corpus/options.js';
import { type Input, isPost } from '../corpus/post.js';
import { type Fields, isFields } from '../corpus/row.js';
import { messageOf } from '../errors.js';
import type { Headliner } from '../runtime/headliner.js';
import type { Result } from '../stages/result.js';
import { refusal } from './refusal.js';
import { checked, MAX_POSTS, readJson, writeOptions } from './requests.js';

type Options = z.infer<typeof writeOptions>;

const OPTION_NAMES: string[] = writeOptions.keyof().options;

/** A lone post's other fields are its own, so only a name that is nearly an option's can be told for a mistake. */
function isMeantAsOption(name: string): boolean {
  const start = folded(name);
  return OPTION_NAMES.map(folded).some((option) => option === start || (start.length >= 6 && option.startsWith(start)));
}

function split(body: Fields): { options: Fields; post: Fields } {
  const entries = Object.entries(body);
  return {
    options: Object.fromEntries(entries.filter(([name]) => isMeantAsOption(name))),
    post: Object.fromEntries(entries.filter(([name]) => !isMeantAsOption(name))),
  };
}

/** A post may have any of the forms that a line of a JSON Lines file may. */
function inputOf(value: unknown, options: ReadOptions): Input {
  const id = randomUUID();
  const fields = typeof value === 'string' ? { text: value } : value;
  if (!isFields(fields)) return { id, status: 'rejected', reason: 'not a JSON object' };
  let input: Input;
  try {
    input = new PostReader(options).read(fields, id);
  } catch (error) {
    input = { id, status: 'rejected', reason: messageOf(error) };
  }
  return isPost(input)
    ? input
    : { ...input, reason: input.reason.replace(/; [^;]* --text-field$/, '; send it as "text"') };
}

export class Headlines {
  /** Posts that were accepted and are not yet answered. */
  waiting = 0;

  constructor(
    private readonly headliner: Headliner,
    private readonly queue: number,
  ) {}

  /** The answer has the request's shape: one result, a list of them, or `{results}` for `{posts}`. */
  async answer(request: IncomingMessage): Promise<Result | Result[] | { results: Result[] }> {
    this.#needRoom(1);
    const body = await readJson(request);
    if (Array.isArray(body)) return this.#write(body, {});
    if (!isFields(body)) throw refusal(400, 'body: give a post, a list of posts, or {"posts": [...]}');
    const { posts, ...beside } = body;
    if (Array.isArray(posts)) return { results: await this.#write(posts, checked(writeOptions, beside)) };
    if (posts !== undefined) throw refusal(400, 'posts: give a list');
    const { options, post } = split(body);
    const [result] = await this.#write([post], checked(writeOptions, options), true);
    return result;
  }

  #needRoom(posts: number): void {
    if (this.waiting + posts > this.queue) throw refusal(429, `${this.waiting} posts are waiting; try again shortly`);
  }

  async #write(posts: unknown[], { keep, allowSensitive, ...options }: Options, alone = false): Promise<Result[]> {
    const most = Math.min(MAX_POSTS, this.queue);
    if (posts.length > most) throw refusal(413, `${posts.length} posts are over the limit of ${most} in one request`);
    this.#needRoom(posts.length);
    const inputs = posts.map((post) => inputOf(post, { keep, allowSensitive }));
    if (alone && !isPost(inputs[0]) && inputs[0].status === 'rejected') throw refusal(400, inputs[0].reason);
    this.waiting += inputs.length;
    try {
      return await this.headliner.write(inputs, options);
    } finally {
      this.waiting -= inputs.length;
    }
  }
}
