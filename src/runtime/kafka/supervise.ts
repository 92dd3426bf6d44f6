/**
 * Runs a worker in a child process, for two things that a process cannot do for itself. node-rdkafka's calls block in
 * libuv's thread pool, whose size is fixed before any script runs. And an exit waits for those calls, which during an
 * outage or a join can be for a long time.
 */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { HeadwaterError } from '../../errors.js';
import { log } from '../../log.js';
import type { Ending } from './worker-process.js';
import type { WorkerOptions } from './worker.js';

/** Under the 30 seconds that Kubernetes allows by default. What is not committed by then is done again elsewhere. */
const DRAIN_TIME = 25_000;

/** Resolves once the worker has drained after `stop`. */
export async function superviseWorker(options: WorkerOptions, stop: AbortSignal): Promise<void> {
  const child = fork(new URL('worker-process.js', import.meta.url), {
    env: { ...process.env, UV_THREADPOOL_SIZE: '48', MALLOC_ARENA_MAX: '2' },
    execArgv: [],
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  let ending: Ending | undefined;
  child.on('message', (message: Ending) => {
    ending = message;
    child.kill('SIGKILL');
  });
  // A message that cannot be sent means that the child has gone, which its exit reports.
  const tell = (message: WorkerOptions | 'stop') => child.send(message, () => {});
  tell(options);
  stop.addEventListener('abort', () => {
    log.info('draining');
    tell('stop');
    setTimeout(() => child.kill('SIGKILL'), DRAIN_TIME).unref();
  });

  const [status, signal] = await once(child, 'exit');
  if (ending?.failure) throw new HeadwaterError(ending.failure.code, ending.failure.message);
  if (!ending && !stop.aborted)
    throw new HeadwaterError('stage-failed', `the worker ended with ${signal ?? `status ${status}`}`);
  log.info({ drained: ending !== undefined }, 'worker stopped');
}
