/** An OpenAI-compatible server as a generator. It decides when to ask again, and what is a post's own fault. */
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { HeadwaterError } from '../../errors.js';
import { log } from '../../log.js';
import { sha256 } from '../../storage/checksum.js';
import { Chat, type Reply } from './chat.js';
import { DEMONSTRATIONS, headlineIn, type HeadlineRequest, messagesFor } from './prompt.js';
import type { EndpointSettings } from './settings.js';

const PATIENCE_MS = 20_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
/** A post that draws a 500 this many times, each just after another post was answered, is itself the cause. */
const PROOFS = 3;
const KEPT_HEADLINES = 10_000;

/** What the requests of one `write` share. */
interface Batch {
  signal: AbortSignal;
  answeredAt: number;
}

export class Endpoint {
  readonly #chat: Chat;
  readonly #limit: LimitFunction;
  /** The headlines of batches that failed, so that under a rate limit each try of a batch gets further. */
  readonly #kept = new LRUCache<string, string>({ max: KEPT_HEADLINES });
  /** A Retry-After holds back every request, those of later batches too. */
  #notBefore = 0;

  /** Throws `bad-pipeline` if the key is missing. `patienceMs` is how long one `write` sits out an outage. */
  constructor(
    settings: EndpointSettings,
    private readonly patienceMs = PATIENCE_MS,
  ) {
    this.#chat = new Chat(settings);
    this.#limit = pLimit(settings.concurrency);
  }

  /**
   * One unchecked headline for each request, or '' where the server has none for that post. An outage that lasts is
   * `unavailable`, and a fault of the settings is `bad-pipeline`. Either way, no request is left running.
   */
  async write(requests: readonly HeadlineRequest[]): Promise<string[]> {
    const failed = new AbortController();
    setMaxListeners(0, failed.signal);
    const batch: Batch = { signal: failed.signal, answeredAt: 0 };
    const keys = requests.map((request) => sha256(JSON.stringify(messagesFor(request))));
    const headlines = keys.map((key) => this.#kept.get(key));
    await this.#limit.map(requests, async (request, at) => {
      try {
        headlines[at] ??= await this.#headline(request, batch);
      } catch (error) {
        failed.abort(error);
      }
    });
    // Setting undefined deletes.
    keys.forEach((key, at) => this.#kept.set(key, failed.signal.aborted ? headlines[at] : undefined));
    failed.signal.throwIfAborted();
    return headlines as string[];
  }

  async #headline(request: HeadlineRequest, batch: Batch): Promise<string> {
    const harmless = DEMONSTRATIONS[request.language];
    let reply = await this.#ask(request, batch);
    // A harmless post tells a fault of this post from one of the server or the settings.
    for (let proofs = 0; reply.kind !== 'answer'; proofs++) {
      if (proofs >= (reply.kind === 'refusal' ? 1 : PROOFS)) {
        log.warn({ endpoint: this.#chat.name }, 'the endpoint will not take a post, which gets no headline');
        return '';
      }
      const control = await this.#ask(harmless, batch, reply.kind === 'refusal' ? this.patienceMs : 0);
      if (control.kind === 'failure') throw this.#unavailable(control.why);
      if (control.kind === 'refusal') {
        throw this.#chat.misconfigured(`refuses every request (${control.why}); check model and parameters`);
      }
      reply = await this.#ask(request, batch, 0);
    }
    return headlineIn(reply.content, reply.cutShort);
  }

  /** Asks until the batch has gone `patienceMs` with no answer. Of failures, only a 500 is returned and not thrown. */
  async #ask(request: HeadlineRequest, batch: Batch, patienceMs = this.patienceMs): Promise<Reply> {
    const { signal } = batch;
    const began = Date.now();
    const leftMs = (): number => Math.max(began, batch.answeredAt) + patienceMs - Date.now();
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      while (Date.now() < this.#notBefore) {
        if (leftMs() <= 0) throw this.#unavailable('it asked for a pause');
        await sleep(Math.max(1, Math.min(this.#notBefore - Date.now(), leftMs())), undefined, { signal });
      }
      const reply = await this.#chat.send(messagesFor(request), signal);
      if (reply.kind === 'answer') batch.answeredAt = Date.now();
      if (reply.kind !== 'failure') return reply;
      this.#notBefore = Math.max(this.#notBefore, Date.now() + (reply.retryAfterMs ?? 0));
      if (leftMs() <= 0) {
        if (reply.status === 500) return reply;
        throw this.#unavailable(reply.why);
      }
      await sleep(Math.max(1, Math.min(pause * (0.5 + Math.random()), leftMs())), undefined, { signal });
    }
  }

  #unavailable(why: string): HeadwaterError {
    return new HeadwaterError('unavailable', `${this.#chat.name} is unavailable (${why}); posts wait until it answers`);
  }
}
