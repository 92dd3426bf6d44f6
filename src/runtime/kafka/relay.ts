/** The loop of one stage in one lane: take a haul, work on it, and commit its outputs and offsets as one. */
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { HeadwaterError } from '../../errors.js';
import { Budget } from '../budget.js';
import { warnOf } from './clients.js';
import { type Haul, Member } from './member.js';
import type { Leg } from './names.js';
import type { KafkaOptions } from './options.js';
import { type Sequel, Step, type StepParts } from './step.js';
import { Transactor } from './transactor.js';

/** A haul is sized to be finished in this many milliseconds, which bounds both a drain and the work lost in a crash. */
const HAUL_TIME = 3000;
const MOST_RECORDS = 2000;
const IDLE_WAIT = 1000;
/** A haul costs the broker and this process about this many times what its commit takes. */
const BULK_COMMIT_COST = 4;
/** While live posts are about, a bulk haul must not hold the event loop for long. */
const MOST_WHEN_HURRIED = 128;

type Worked = Haul & { sequels: Sequel[] };

export class Relay {
  /** True when offsets were committed that have not been purged. It starts so, in case of an earlier crash. */
  dirty = true;
  readonly #step: Step;
  readonly #budget = new Budget(64);
  #member?: Member;
  #working = 0;
  #turnedAt = performance.now();

  constructor(
    readonly leg: Leg,
    private readonly options: KafkaOptions & { sessionTimeout: number },
    private readonly parts: StepParts,
  ) {
    this.#step = new Step(leg, parts);
  }

  get joined(): boolean {
    return this.#member?.joined ?? false;
  }

  /** Seconds since the last sign of life. Waiting out an outage is one, and so is any answer from the model. */
  get silence(): number {
    const model = this.#working > 0 ? this.parts.pool.answeredAt : 0;
    return (performance.now() - Math.max(this.#turnedAt, this.#step.waitedAt, model)) / 1000;
  }

  /** Runs until told to stop, then drains. Rejects only if the stage itself cannot work. */
  async run(): Promise<void> {
    const { stop, metrics } = this.parts;
    while (!stop.aborted) {
      try {
        await this.#session();
      } catch (error) {
        if (stop.aborted) return;
        if (error instanceof HeadwaterError && error.code !== 'kafka') throw error;
        warnOf(error, `rejoining ${this.leg.group}`);
        metrics.error(this.leg.stage, 'kafka');
        this.#turnedAt = performance.now();
        await setTimeout(500);
      }
    }
  }

  /** Whatever goes wrong here, a new session starts from the committed offsets, and so repeats and loses nothing. */
  async #session(): Promise<void> {
    const { leg, options, parts } = this;
    const transactor = await Transactor.open({
      ...options,
      // New each time: were a broker to lose an abort's markers, the same id's next commit would commit that work too.
      id: `${leg.group}.${randomUUID()}`,
      topics: [leg.results, parts.names.of('dead-letters'), ...(leg.onward ? [leg.onward] : [])],
      timeout: options.sessionTimeout,
      onWait: () => {
        parts.stop.throwIfAborted();
        parts.metrics.error(leg.stage, 'kafka');
        this.#turnedAt = performance.now();
      },
    });
    try {
      this.#member = await Member.join(options, leg, options.sessionTimeout);
      await this.#turn(this.#member, transactor);
    } finally {
      const member = this.#member;
      this.#member = undefined;
      // Closing can block for as long as an outage lasts, and a new session need not wait for it.
      await Promise.race([Promise.all([member?.leave(), transactor.close()]), setTimeout(2000)]);
    }
  }

  /** The next haul is in the model's queue while this one is committed, so the model does not wait for Kafka. */
  async #turn(member: Member, transactor: Transactor): Promise<void> {
    let working: Promise<Worked> | undefined;
    while (working || !this.parts.stop.aborted) {
      this.#turnedAt = performance.now();
      transactor.poll();
      const hurried = this.leg.lane === 'bulk' && this.parts.pool.hurried;
      const count = Math.min(hurried ? MOST_WHEN_HURRIED : MOST_RECORDS, this.#budget.within(HAUL_TIME));
      const haul = this.parts.stop.aborted ? undefined : await member.take(count, working ? 0 : IDLE_WAIT);
      const next = haul?.ends.length ? this.#work(haul) : undefined;
      // A failure is thrown when its turn comes.
      next?.catch(() => {});
      if (working) await this.#commit(await working, member, transactor);
      working = next;
    }
  }

  async #work(haul: Haul): Promise<Worked> {
    const start = performance.now();
    this.#working++;
    const sequels = await this.#step.run(haul.records.map(({ message }) => message)).finally(() => this.#working--);
    if (sequels.length > 0) this.#budget.record(sequels.length, performance.now() - start);
    return { ...haul, sequels };
  }

  async #commit({ records, ends, sequels }: Worked, member: Member, transactor: Transactor): Promise<void> {
    const { stage, lane, from: topic } = this.leg;
    const { metrics, stop, congestion } = this.parts;
    for (;;) {
      // What came from a partition that has since gone to another member is that member's to do.
      await member.checkIn();
      const ours = sequels.filter((_, at) => records[at].claim.held);
      const offsets = ends.flatMap(({ claim, offset }) =>
        claim.held ? [{ topic, partition: claim.partition, offset }] : [],
      );
      if (offsets.length === 0) return;

      const outputs = ours.flatMap((sequel) => sequel.outputs);
      const start = performance.now();
      if (await transactor.commit(outputs, { consumer: member.consumer, offsets })) {
        this.dirty = true;
        metrics.records(
          this.parts.pool.names,
          lane,
          ours.flatMap(({ tick }) => tick ?? []),
        );
        for (const { received } of ours) if (received) metrics.latency(lane, (Date.now() - received) / 1000);
        const taken = performance.now() - start;
        if (lane === 'bulk') await setTimeout(Math.min(IDLE_WAIT, BULK_COMMIT_COST * taken * congestion.rest()));
        else if (outputs.length > 0) congestion.observe(taken);
        return;
      }
      metrics.error(stage, 'aborted');
      stop.throwIfAborted();
      await setTimeout(200);
    }
  }
}
