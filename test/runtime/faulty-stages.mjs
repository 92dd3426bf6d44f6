// The real stages, made to misbehave on posts that ask for it. The word `rerank:crash` in a post's id ends the
// process when the post reaches rerank; the other faults are `throw`, `sleep=MILLISECONDS` and `break`, which spoils the
// stage for good. A fault does not strike while the file named by FAULTS_MENDED exists.
import { existsSync } from 'node:fs';
import * as real from '../../dist/stages/open.js';

function faulty(stage) {
  let broken = false;
  return {
    name: stage.name,
    learn: stage.learn?.bind(stage),
    async process(batch) {
      for (const { id } of batch) {
        const [, fault, amount] = new RegExp(`${stage.name}:(\\w+)=?(\\d*)`).exec(id) ?? [];
        if (!fault || existsSync(process.env.FAULTS_MENDED ?? '')) continue;
        if (fault === 'throw') throw new Error('a planted fault');
        if (fault === 'crash') process.kill(process.pid, 'SIGKILL');
        if (fault === 'break') broken = true;
        if (fault === 'sleep') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(amount));
      }
      if (broken) throw new Error('a planted breakdown');
      return stage.process(batch);
    },
  };
}

export const openStages = async (options, names) => (await real.openStages(options, names)).map(faulty);
