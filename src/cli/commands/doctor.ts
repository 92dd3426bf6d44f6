/** `headwater doctor` */
import { spawnSync } from 'node:child_process';
import { availableParallelism, totalmem } from 'node:os';
import type { Command } from 'commander';
import { engineEnvironment } from '../../engines/environment.js';
import { ENGINE_NAMES } from '../../engines/names.js';
import { messageOf } from '../../errors.js';
import { deviceOption, withExample } from '../options.js';

/** Evaluates an expression in a process of its own, since a broken native library can take a process down. */
function probe(module: string, expression: string, engine?: string): string {
  const script = `const module = await import(${JSON.stringify(new URL(module, import.meta.url))});
    try { console.log(${expression}); } catch (error) { console.log(error.message); process.exitCode = 1; }`;
  const options = { env: engineEnvironment(engine), encoding: 'utf8', timeout: 60_000 } as const;
  const { status, signal, stdout } = spawnSync(process.execPath, ['--input-type=module', '--eval', script], options);
  if (status !== 0) throw new Error(stdout.trim() || `the check ended with ${signal ?? status}`);
  return stdout.trim();
}

async function bundles(): Promise<string> {
  const [{ readPipeline }, { openBundles }, { readChecker }] = await Promise.all([
    import('../../stages/pipeline.js'),
    import('../../stages/routes.js'),
    import('../../models/checker/stored.js'),
  ]);
  const pipelines = await Promise.all(['default', 'starter'].map(readPipeline));
  const opened = await Promise.all(pipelines.map((pipeline) => openBundles(pipeline, {})));
  const found = opened.flatMap((each) => [...each.values()]);
  await Promise.all(
    found.flatMap((bundle) => [bundle.reranker && bundle.weights('reranker'), bundle.weights('generator')]),
  );
  return [...found, await readChecker(pipelines[0].checker!)].map(({ id }) => id).join(', ');
}

async function run({ device }: { device?: number }): Promise<void> {
  console.log(
    `Node ${process.versions.node}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB\n`,
  );
  const check = async (name: string, attempt: () => string | Promise<string>): Promise<boolean> => {
    try {
      console.log(`ok       ${name.padEnd(19)}${await attempt()}`);
      return true;
    } catch (error) {
      console.log(`missing  ${name.padEnd(19)}${messageOf(error)}`);
      return false;
    }
  };
  let engines = 0;
  for (const name of ENGINE_NAMES) {
    const options = JSON.stringify(name === 'cuda' ? { device } : {});
    const place = `module.placeOf(await module.openEngine('${name}', ${options}))`;
    engines += Number(await check(`${name} engine`, () => probe('../../engines/open.js', place, name)));
  }
  const models = await check('shipped models', bundles);
  await check('Kafka client', () =>
    probe('../../runtime/kafka/clients.js', `'librdkafka ' + (await module.loadRdkafka()).librdkafkaVersion`),
  );
  if (engines === 0 || !models) process.exitCode = 1;
}

export function register(program: Command): void {
  const command = program.command('doctor').description('show what this machine can run, and what is missing');
  withExample(command.addOption(deviceOption()), 'headwater doctor').action(run);
}
