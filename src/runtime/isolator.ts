/** Finds the draft that breaks a batch, so that it alone is rejected and its neighbours go on. */
import { HeadwaterError } from '../errors.js';
import { log } from '../log.js';
import type { Draft, StageName } from '../stages/stage.js';
import type { Verdict } from './host-process.js';
import { BatchFailure, type Host } from './host.js';
import type { Metrics } from './metrics.js';

/** How often a draft may fail by itself before it is rejected. */
const ATTEMPTS = 3;

export class Isolator {
  /** When a call to the host last ended, well or badly. */
  answeredAt = 0;
  /** A draft that has been through all the stages, which tells a broken stage from a bad draft. */
  #canary?: Draft;

  constructor(
    readonly host: Host,
    private readonly names: StageName[],
    private readonly metrics: Metrics,
  ) {}

  /** One verdict for each draft. Throws only when the stages cannot work at all. */
  async run(drafts: Draft[]): Promise<Verdict[]> {
    const verdicts = await this.#isolate(drafts, this.names);
    this.#canary = drafts[verdicts.findIndex(({ status }) => status === 'passed')] ?? this.#canary;
    return verdicts;
  }

  async #isolate(drafts: Draft[], names: StageName[], attempt = 1): Promise<Verdict[]> {
    if (drafts.length === 0) return [];
    const failure = await this.#try(drafts, names);
    if (!(failure instanceof BatchFailure)) return failure;
    if (names.length > 1) return this.#stageByStage(drafts, names);

    const [stage] = names;
    this.metrics.error(stage, failure.code);
    if (drafts.length > 1) {
      const half = drafts.length >> 1;
      const first = await this.#isolate(drafts.slice(0, half), names);
      return first.concat(await this.#isolate(drafts.slice(half), names));
    }
    if (attempt < ATTEMPTS) return this.#isolate(drafts, names, attempt + 1);

    if (this.#canary && (await this.#try([this.#canary], this.names)) instanceof BatchFailure) {
      this.host.discard();
      throw new HeadwaterError('stage-failed', `${stage} now fails on a post that it passed: ${failure.message}`);
    }
    const reason = `${stage} failed: ${failure.message}`;
    log.warn({ stage, id: drafts[0].id, reason }, 'rejected a record that breaks its stage');
    return [{ status: 'rejected', reason, language: drafts[0].language, stage }];
  }

  async #stageByStage(drafts: Draft[], [first, ...rest]: StageName[]): Promise<Verdict[]> {
    const verdicts = await this.#isolate(drafts, [first]);
    const passed = verdicts.flatMap((verdict) => (verdict.status === 'passed' ? [verdict.draft] : []));
    const later = (await this.#isolate(passed, rest)).values();
    return verdicts.map((verdict) => (verdict.status === 'passed' ? later.next().value! : verdict));
  }

  async #try(drafts: Draft[], names: StageName[]): Promise<Verdict[] | BatchFailure> {
    try {
      const { verdicts, timings } = await this.host.run(drafts, names);
      for (const timing of timings) this.metrics.batch(timing);
      return verdicts;
    } catch (error) {
      if (error instanceof BatchFailure) return error;
      throw error;
    } finally {
      this.answeredAt = performance.now();
    }
  }
}
