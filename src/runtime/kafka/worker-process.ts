/** The process in which a worker runs. `supervise.ts` forks it, tells it when to drain, and ends it. */
import { setMaxListeners } from 'node:events';
import { type ErrorCode, HeadwaterError } from '../../errors.js';
import { runWorker, type WorkerOptions } from './worker.js';

/** The one message back: the worker has drained, or failed. */
export interface Ending {
  failure?: { code: ErrorCode; message: string };
}

const stop = new AbortController();
setMaxListeners(0, stop.signal);
process.on('SIGINT', () => stop.abort());
process.on('SIGTERM', () => stop.abort());
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

process.on('message', async (message: WorkerOptions | 'stop') => {
  if (message === 'stop') return stop.abort();
  const ending: Ending = {};
  try {
    await runWorker(message, stop.signal);
  } catch (error) {
    if (!(error instanceof HeadwaterError)) throw error;
    ending.failure = { code: error.code, message: error.message };
  }
  process.send?.(ending);
});
