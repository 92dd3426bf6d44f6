/** Native libraries read their settings as a process starts, so a command that runs a model itself starts again. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { engineEnvironment } from '../engines/environment.js';

/** Runs `work` in a process that has the engine's environment, and takes on that process's exit status. */
export async function withEngineEnvironment(
  engine: string | undefined,
  threads: number | undefined,
  work: () => Promise<void>,
): Promise<void> {
  if (process.env.HEADWATER_RELAUNCHED) {
    // The channel closes if the first process is killed outright.
    process.once('disconnect', () => process.exit(1)).channel?.unref();
    return work();
  }
  const env = { ...engineEnvironment(engine, threads), HEADWATER_RELAUNCHED: '1' };
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env,
    stdio: [0, 1, 2, 'ipc'],
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, 'exit');
  process.exitCode = status ?? 1;
}
