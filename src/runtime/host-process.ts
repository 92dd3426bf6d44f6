/** The child process that holds the stages. `host.ts` forks it, and makes one request at a time. */
import { type ErrorCode, HeadwaterError, messageOf } from '../errors.js';
import { log } from '../log.js';
import { openStages } from '../stages/open.js';
import type { Draft, EngineFacts, Outcome, Stage, StageName, StageOptions, TemplateChange } from '../stages/stage.js';

/** A draft's last outcome, and the stage that gave it. */
export type Verdict = Outcome & { stage: StageName };

export interface Timing {
  stage: StageName;
  records: number;
  seconds: number;
}

/** The bytes of memory that the stages took, and what runs their models. */
export interface Opened {
  memory: number;
  engines: { stage: StageName; engine: EngineFacts }[];
}

let stages: Stage[] = [];

const methods = {
  async open(options: StageOptions, names: StageName[]): Promise<Opened> {
    stages = await openStages(options, names);
    const engines = stages.flatMap(({ name, engine }) => (engine ? [{ stage: name, engine }] : []));
    return { memory: process.memoryUsage.rss(), engines };
  },

  async run(drafts: Draft[], names: StageName[]): Promise<{ verdicts: Verdict[]; timings: Timing[] }> {
    const verdicts: Verdict[] = [];
    const timings: Timing[] = [];
    let going = drafts.map((draft, place) => ({ draft, place }));
    for (const stage of stages.filter(({ name }) => names.includes(name))) {
      if (going.length === 0) break;
      const start = performance.now();
      const outcomes = await stage.process(going.map(({ draft }) => draft));
      if (outcomes.length !== going.length) throw new Error(`${outcomes.length} outcomes for ${going.length} drafts`);
      timings.push({ stage: stage.name, records: going.length, seconds: (performance.now() - start) / 1000 });
      going = going.flatMap(({ place }, index) => {
        const outcome = outcomes[index];
        verdicts[place] = { ...outcome, stage: stage.name };
        return outcome.status === 'passed' ? [{ draft: outcome.draft, place }] : [];
      });
    }
    return { verdicts, timings };
  },

  /** A change that the stage cannot take is logged and left out, since it would come back at every start. */
  async learn(changes: TemplateChange[]): Promise<void> {
    try {
      for (const stage of stages) stage.learn?.(changes);
    } catch (error) {
      if (changes.length === 1) log.warn({ id: changes[0].id, reason: messageOf(error) }, 'left out a template');
      else for (const change of changes) await methods.learn([change]);
    }
  },
};

export type Methods = typeof methods;
export type Reply = { value: unknown } | { error: string; code?: ErrorCode };

process.on('message', async ({ method, args }: { method: keyof Methods; args: unknown[] }) => {
  let reply: Reply;
  try {
    reply = { value: await Reflect.apply(methods[method], undefined, args) };
  } catch (error) {
    log.debug({ err: error }, 'a stage threw');
    reply = { error: messageOf(error), code: error instanceof HeadwaterError ? error.code : undefined };
  }
  process.send?.(reply, undefined, undefined, (error) => error && process.exit());
});

// There are no signal handlers here: one that runs during a libtensorflow kernel corrupts the heap.
process.on('disconnect', () => process.exit());
