/** Native libraries read their settings as a process starts, so a command that runs a model itself starts again. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { engineEnvironment } from '../engines/environment.js';

/**
 * Runs `work` in a process that has the engine's environment, and takes on that process's exit status. A first
 * SIGINT or SIGTERM aborts the signal that `work` is given; a second ends the process.
 *
 * That process is detached and is told to stop by a message, because a signal handler that runs during one of
 * libtensorflow's AVX-512 products corrupts the heap.
 */
export async function withEngineEnvironment(
  engine: string | undefined,
  threads: number | undefined,
  work: (stop: AbortSignal) => Promise<void>,
): Promise<void> {
  if (process.env.HEADWATER_RELAUNCHED) {
    const stopping = new AbortController();
    process.once('message', () => stopping.abort());
    // The channel closes if the first process is killed outright.
    process.once('disconnect', () => process.exit(1)).channel?.unref();
    return work(stopping.signal).catch((error) => {
      if (!stopping.signal.aborted || error !== stopping.signal.reason) throw error;
      process.exitCode = 130;
    });
  }
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...engineEnvironment(engine, threads), HEADWATER_RELAUNCHED: '1' },
    stdio: [0, 1, 2, 'ipc'],
    detached: true,
    windowsHide: true,
  });
  let asked = 0;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => (asked++ === 0 ? child.send('stop', () => {}) : child.kill('SIGKILL')));
  }
  const [status] = await once(child, 'exit');
  process.exitCode = status ?? 1;
}
