/** A child process that holds stages: starting it, calling it, and starting it again after a crash. */
import { engineEnvironment } from '../engines/environment.js';
import { HeadwaterError, messageOf } from '../errors.js';
import { log } from '../log.js';
import type { Draft, StageName, StageOptions, TemplateChange } from '../stages/stage.js';
import { Child, ChildFailure } from '../child.js';
import type { Methods, Opened } from './host-process.js';
import type { Metrics } from './metrics.js';

export interface HostOptions extends StageOptions {
  /** Seconds after which a batch counts as hung and its process is ended; 600 if absent. */
  batchTimeout?: number;
}

/** A stage's errors that are the deployment's fault, and so no draft's. */
const OF_THE_DEPLOYMENT = [
  'bad-bundle',
  'bad-index',
  'missing-dependency',
  'no-hub',
  'unavailable',
  'device-lost',
  'out-of-memory',
];

/** A batch threw, hung or took its process down. One of its drafts may be to blame. */
export class BatchFailure extends Error {
  constructor(
    readonly stage: StageName,
    readonly code: 'threw' | 'crashed' | 'hung',
    message: string,
  ) {
    super(message);
  }
}

/** Calls are made one at a time. Every failure of a batch, and every crash, is logged and counted here. */
export class Host {
  opened: Opened = { memory: 0, engines: [] };
  /** The batch under way, and the stage that has it. */
  running?: { stage: StageName; records: number };
  #child?: Child<Methods, StageName>;
  #closed = false;
  /** What a running child has yet to hear. */
  #news: TemplateChange[] = [];

  constructor(
    /** Read whenever a child starts. */
    private readonly options: HostOptions,
    readonly names: StageName[],
    private readonly metrics: Metrics,
    /** Every approved template in force, for a child that starts. */
    private readonly approved: () => TemplateChange[],
  ) {}

  /**
   * Makes sure of a child with warm models and current templates. A failure here is no draft's fault. There is no time
   * limit, since a first start may have a model to download.
   */
  async prepare(): Promise<void> {
    try {
      if (!this.#child) await this.#start();
      if (this.#news.length > 0) await this.#child?.call('learn', this.#news.splice(0));
    } catch (error) {
      this.discard();
      if (!(error instanceof ChildFailure)) throw error;
      throw new HeadwaterError('stage-failed', `could not start ${this.names.join(', ')}: ${error.message}`);
    }
  }

  /** Rejects with a `BatchFailure`, or with a `HeadwaterError` if the stages cannot work at all. */
  async run(drafts: Draft[]): ReturnType<Methods['run']> {
    do await this.prepare();
    while (!this.#child);
    const { batchTimeout = 600 } = this.options;
    const running = { stage: this.names[0], records: drafts.length };
    this.running = running;
    let hung = false;
    const timer = setTimeout(() => {
      hung = true;
      this.discard();
    }, batchTimeout * 1000);
    try {
      return await this.#child.call('run', drafts);
    } catch (error) {
      if (this.#closed) throw new HeadwaterError('stage-failed', 'the pipeline is closed');
      if (hung) throw this.#failure(running.stage, 'hung', `no answer in ${batchTimeout} seconds`);
      log.debug({ err: error }, 'a stage threw');
      const code = error instanceof ChildFailure ? error.code : 'threw';
      const failure = this.#failure(running.stage, code, messageOf(error));
      if (!(error instanceof HeadwaterError && OF_THE_DEPLOYMENT.includes(error.code))) throw failure;
      this.discard();
      throw error;
    } finally {
      clearTimeout(timer);
      this.running = undefined;
    }
  }

  async models(): Promise<string[]> {
    await this.prepare();
    return (await this.#child?.call('models', this.options)) ?? [];
  }

  /** The changes take effect before the next batch. */
  learn(changes: readonly TemplateChange[]): void {
    this.#news = this.#news.concat(changes);
  }

  /** Ends the child, so that the next call gets a new one. */
  discard(): void {
    void this.#child?.kill();
    this.#child = undefined;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const ended = this.#child?.ended;
    this.discard();
    await ended;
  }

  async #start(): Promise<void> {
    if (this.#closed) throw new HeadwaterError('stage-failed', 'the pipeline is closed');
    const child = new Child<Methods, StageName>(new URL('host-process.js', import.meta.url), {
      env: engineEnvironment(this.options.engine, this.options.threads),
      // Ctrl-C is for the parent, which decides when the work is drained.
      detached: true,
      onNotice: (stage) => void (this.running && (this.running.stage = stage)),
    });
    void child.ended.then((how) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      if (!this.running) this.#failure(this.names.at(-1)!, 'crashed', how);
    });
    this.#child = child;
    this.#news = this.approved();
    this.opened = await child.call('open', this.options, this.names);
  }

  #failure(stage: StageName, code: BatchFailure['code'], reason: string): BatchFailure {
    log.warn({ stage, code, records: this.running?.records ?? 0, reason }, 'a stage failed');
    this.metrics.error(stage, code);
    return new BatchFailure(stage, code, reason);
  }
}
