/** A child process that holds stages: starting it, calling it, and starting it again after a crash. */
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { engineEnvironment } from '../engines/environment.js';
import { HeadwaterError } from '../errors.js';
import type { Draft, StageName, StageOptions, TemplateChange } from '../stages/stage.js';
import type { Methods, Opened, Reply } from './host-process.js';

export interface HostOptions extends StageOptions {
  /** Seconds after which a batch counts as hung and its process is ended; 600 if absent. */
  batchTimeout?: number;
}

/** A batch threw, hung or took its process down. One of its drafts may be to blame. */
export class BatchFailure extends Error {
  constructor(
    readonly code: 'threw' | 'crashed' | 'hung',
    message: string,
  ) {
    super(message);
  }
}

/** Calls are made one at a time. A host keeps the event loop alive only during a call. */
export class Host {
  opened: Opened = { memory: 0, engines: [] };
  #child?: ChildProcess;
  #closed = false;
  /** What a running child has yet to hear. */
  #news: TemplateChange[] = [];

  constructor(
    /** Read whenever a child starts. */
    private readonly options: HostOptions,
    private readonly names: StageName[],
    /** Every approved template in force, for a child that starts. */
    private readonly approved: () => TemplateChange[],
  ) {}

  /** Makes sure of a child with warm models and current templates. A failure here is no draft's fault. */
  async prepare(): Promise<void> {
    try {
      if (!this.#child) await this.#start();
      if (this.#news.length > 0) await this.#call('learn', [this.#news.splice(0)]);
    } catch (error) {
      this.discard();
      if (!(error instanceof BatchFailure)) throw error;
      throw new HeadwaterError('stage-failed', `could not start ${this.names.join(', ')}: ${error.message}`);
    }
  }

  async run(drafts: Draft[], names: StageName[]): ReturnType<Methods['run']> {
    await this.prepare();
    return this.#call('run', [drafts, names], this.options.batchTimeout ?? 600);
  }

  /** The changes take effect before the next batch. */
  learn(changes: readonly TemplateChange[]): void {
    this.#news = this.#news.concat(changes);
  }

  /** Ends the child, so that the next call gets a new one. */
  discard(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const child = this.#child;
    child?.ref();
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  async #start(): Promise<void> {
    if (this.#closed) throw new HeadwaterError('stage-failed', 'the pipeline is closed');
    const { engine = 'auto', threads = 1 } = this.options;
    const child = fork(new URL('host-process.js', import.meta.url), {
      env: { ...process.env, ...engineEnvironment(engine, threads) },
      // Out of the terminal's process group: Ctrl-C is for the parent, which decides when the work is drained.
      detached: true,
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 2, 2, 'ipc'],
    });
    // 'error' stands in for 'exit' when a process cannot be spawned or written to.
    for (const event of ['exit', 'error']) {
      child.on(event, () => {
        child.kill('SIGKILL');
        if (this.#child === child) this.#child = undefined;
      });
    }
    this.#child = child;
    this.#news = this.approved();
    this.opened = await this.#call('open', [this.options, this.names]);
  }

  async #call<Name extends keyof Methods>(
    method: Name,
    args: Parameters<Methods[Name]>,
    seconds?: number,
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    const child = this.#child;
    if (!child) throw new BatchFailure('crashed', 'its process had ended');
    const done = new AbortController();
    let hung = false;
    const timer = seconds && setTimeout(() => (hung = child.kill('SIGKILL')), seconds * 1000);
    child.ref();
    child.channel?.ref();
    child.send({ method, args });
    const reply = await Promise.race([
      once(child, 'message', done).then(([message]) => message as Reply),
      once(child, 'exit', done).then(([status, signal]) => `its process ended with ${signal ?? `status ${status}`}`),
    ]).catch((error: Error) => `its process could not be reached (${error.message})`);
    done.abort();
    clearTimeout(timer);
    child.unref();
    child.channel?.unref();

    if (hung) throw new BatchFailure('hung', `no answer in ${seconds} seconds`);
    if (typeof reply === 'string') throw new BatchFailure('crashed', reply);
    if ('value' in reply) return reply.value as Awaited<ReturnType<Methods[Name]>>;
    // A fault of the device is no draft's doing, and its process cannot be trusted afterwards.
    const ofDevice = reply.code === 'device-lost' || reply.code === 'out-of-memory';
    if (ofDevice) this.discard();
    if (reply.code && (ofDevice || method !== 'run')) throw new HeadwaterError(reply.code, reply.error);
    throw new BatchFailure('threw', reply.error);
  }
}
