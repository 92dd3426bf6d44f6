/** `headwater worker`: joins some stages' consumer groups. */
import { Argument, type Command } from 'commander';
import { checkSettings } from '../../runtime/kafka/options.js';
import { superviseWorker } from '../../runtime/kafka/supervise.js';
import type { WorkerOptions } from '../../runtime/kafka/worker.js';
import { STAGE_NAMES, type StageName } from '../../stages/stage.js';
import { environmentOption, type KafkaFlags, kafkaOptions, withKafkaOptions } from '../kafka-options.js';
import { positiveInteger, type StageFlags, stageOptions, withExample, withStageOptions } from '../options.js';

type Flags = KafkaFlags &
  StageFlags &
  Omit<WorkerOptions, 'kafka' | 'pool' | 'stages'> & { deadline: number; batchTimeout: number };

const whole = (flags: string, description: string) => environmentOption(flags, description).argParser(positiveInteger);

export function register(program: Command): void {
  const command = program
    .command('worker')
    .description('run stages on the records in Kafka, until SIGTERM or SIGINT')
    .addArgument(new Argument('[stage...]', "all of the pipeline's if none is named").choices(STAGE_NAMES));
  withStageOptions(withKafkaOptions(command))
    .option('--fuse', 'take each batch through all the stages at once: faster, but they scale together')
    .addOption(
      environmentOption('--rolling', 'join workers whose pipeline has other settings, in order to replace them'),
    )
    .addOption(
      environmentOption('--results <format>', 'how results are written').choices(['avro', 'json']).default('avro'),
    )
    .addOption(environmentOption('--registry <url>', 'a schema registry, for input in the Confluent wire format'))
    .addOption(
      environmentOption('--metrics-host <address>', 'where metrics and probes are served').default('127.0.0.1'),
    )
    .addOption(whole('--metrics-port <number>', 'their port (default: the first free one from 9464)'))
    .addOption(whole('--deadline <milliseconds>', 'how long a bulk batch may keep a live post waiting').default(15))
    .addOption(whole('--session-timeout <seconds>', 'how long until a dead worker is replaced').default(15))
    .addOption(whole('--batch-timeout <seconds>', 'how long until a batch counts as hung').default(120))
    .addOption(whole('--stall-timeout <seconds>', 'how long without progress until /healthz fails').default(300))
    .action(work);
  withExample(command, 'headwater worker rerank generate --brokers 127.0.0.1:9092');
}

async function work(stages: StageName[], flags: Flags): Promise<void> {
  const { fuse, rolling, results, registry, metricsHost, metricsPort, sessionTimeout, stallTimeout } = flags;
  const settings = { fuse, rolling, results, registry, metricsHost, metricsPort, sessionTimeout, stallTimeout };
  const kafka = kafkaOptions(flags);
  checkSettings(kafka);
  const pool = { ...stageOptions(flags), deadline: flags.deadline, batchTimeout: flags.batchTimeout };
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort());
  await superviseWorker({ kafka, pool, stages, ...settings }, stop.signal);
}
