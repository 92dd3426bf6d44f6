/** A real Apache Kafka node on loopback, alone or in a cluster, from Maven's artefacts. `npm run kafka` and the tests start it. */
import { type ChildProcess, execFile, spawn, spawnSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, openSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';

const VERSION = '4.3.2';
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'headwater');
const JARS = join(CACHE, `kafka-${VERSION}`);

/** A quick start and a small heap, for a broker that shares its machine. The log has warnings, and what is waited for. */
const JVM = [
  '-Xmx384m',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
  '-Dorg.slf4j.simpleLogger.log.org.apache.kafka.controller.ReplicationControlManager=info',
];
export const CLASS_PATH = join(JARS, '*');

const run = promisify(execFile);
const dependency = (group: string, name: string, version: string) =>
  `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`;
const POM = `<project><modelVersion>4.0.0</modelVersion>
  <groupId>headwater</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    ${dependency('org.apache.kafka', 'kafka_2.13', VERSION)}
    ${dependency('org.slf4j', 'slf4j-simple', '1.7.36')}
  </dependencies></project>`;

/** Why no broker can start on this machine, if none can. */
export function brokerObstacle(): string | undefined {
  const java = /version "(\d+)/.exec(spawnSync('java', ['-version'], { encoding: 'utf8' }).stderr ?? '');
  if (!java || Number(java[1]) < 17) return 'Apache Kafka needs Java 17 or later on the PATH';
  if (!existsSync(JARS) && spawnSync('mvn', ['--version']).status !== 0) return 'fetching Apache Kafka needs Maven';
  return undefined;
}

export async function fetchKafka(): Promise<void> {
  if (existsSync(JARS)) return;
  console.error(`Fetching Apache Kafka ${VERSION} into ${JARS}`);
  await mkdir(CACHE, { recursive: true });
  const cwd = await mkdtemp(`${JARS}-`);
  try {
    await writeFile(join(cwd, 'pom.xml'), POM);
    const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
    await run('mvn', ['--batch-mode', '--quiet', goal, '-DoutputDirectory=jars'], { cwd });
    await rename(join(cwd, 'jars'), JARS);
  } catch (error) {
    // Another process may have fetched it meanwhile.
    if (!existsSync(JARS)) throw error;
  } finally {
    await rm(cwd, { recursive: true });
  }
}

/** It is below the ports that the system gives to outgoing connections, so it stays free while a server starts. */
export async function freePort(): Promise<number> {
  const port = randomInt(20_000, 32_000);
  const server = createServer().listen(port, '127.0.0.1');
  return once(server, 'listening').then(() => once(server.close(), 'close').then(() => port), freePort);
}

export interface BrokerOptions {
  /** Holds the settings, the data and `broker.log`. */
  folder: string;
  port: number;
  /** Replace or add to the broker's settings. */
  settings?: Record<string, string | number>;
  /** More listeners, as `SASL_SSL://127.0.0.1:9094`. */
  listeners?: string[];
  /** More arguments for formatting a new data folder. */
  format?: string[];
  /** A folder of plug-ins' classes. */
  classes?: string;
  /** For one node of several: the cluster's id, every node's controller port, and this node's place among them. */
  quorum?: { cluster: string; controllers: number[]; place: number };
}

export const newClusterId = () => randomBytes(16).toString('base64url');

export class Broker {
  readonly address: string;
  process?: ChildProcess;
  #controller?: number;

  constructor(private readonly options: BrokerOptions) {
    this.address = `127.0.0.1:${options.port}`;
    this.#controller = options.quorum?.controllers[options.quorum.place];
  }

  get #classPath(): string[] {
    const { classes } = this.options;
    return ['-cp', classes ? `${CLASS_PATH}${delimiter}${classes}` : CLASS_PATH];
  }

  /** Resolves once the broker serves clients, which needs most of its cluster. A stopped broker starts again with its data. */
  async start(): Promise<void> {
    const { folder, format = [], quorum } = this.options;
    await fetchKafka();
    await mkdir(folder, { recursive: true });
    if (!existsSync(join(folder, 'data', 'meta.properties'))) {
      const cluster = `--cluster-id=${quorum?.cluster ?? newClusterId()}`;
      const settings = await this.#settings();
      await run('java', [
        ...JVM,
        ...this.#classPath,
        'kafka.tools.StorageTool',
        'format',
        cluster,
        '--config',
        settings,
        ...format,
      ]);
    } else if (!quorum && !existsSync(join(folder, 'data', '.kafka_cleanshutdown'))) await this.#fence();
    await this.#launch(await this.#settings());
  }

  /**
   * After a crash, a lone broker starts as the leader that it was, and is then fenced. Transactions that it finishes
   * in between lose their markers (docs/kafka.md). So the controller runs alone first, to do the fencing beforehand.
   */
  async #fence(): Promise<void> {
    const alone = {
      'process.roles': 'controller',
      listeners: `CONTROLLER://127.0.0.1:${(this.#controller ??= await freePort())}`,
      'advertised.listeners': `CONTROLLER://127.0.0.1:${this.#controller}`,
      'broker.session.timeout.ms': 400,
      'broker.heartbeat.interval.ms': 100,
    };
    const logFile = await this.#launch(await this.#settings(alone));
    // Nothing is logged if the broker was fenced already.
    for (let wait = 0; wait < 100 && !/Fencing broker/.test(await readFile(logFile, 'utf8')); wait++)
      await setTimeout(100);
    await setTimeout(500);
    await this.stop();
  }

  get logFile(): string {
    return join(this.options.folder, 'broker.log');
  }

  async #launch(settings: string): Promise<string> {
    const { logFile } = this;
    const output = openSync(logFile, 'w');
    const child = spawn('java', [...JVM, ...this.#classPath, 'kafka.Kafka', settings], {
      stdio: ['ignore', output, output],
    });
    this.process = child;
    const kill = () => child.kill('SIGKILL');
    process.once('exit', kill);
    child.once('exit', () => process.off('exit', kill));
    for (let text = ''; !text.includes('Kafka Server started'); await setTimeout(100)) {
      text = await readFile(logFile, 'utf8');
      if (child.exitCode !== null || child.signalCode) throw new Error(`Kafka did not start:\n${text.slice(-2000)}`);
    }
    return logFile;
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    if (this.process?.kill(signal)) await once(this.process, 'exit');
  }

  /** Writes the settings, and gives their file. */
  async #settings(changes = {}): Promise<string> {
    const { folder, settings, listeners = [], quorum } = this.options;
    const controller = `127.0.0.1:${(this.#controller ??= await freePort())}`;
    const voters = quorum?.controllers ?? [this.#controller];
    const clients = [`PLAINTEXT://${this.address}`, ...listeners].join();
    const entries = Object.entries({
      'process.roles': 'broker,controller',
      'node.id': 1 + (quorum?.place ?? 0),
      'log.dirs': join(folder, 'data').replaceAll('\\', '/'),
      listeners: `${clients},CONTROLLER://${controller}`,
      'advertised.listeners': clients,
      'listener.security.protocol.map': 'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL',
      'controller.listener.names': 'CONTROLLER',
      'controller.quorum.voters': voters.map((port, place) => `${1 + place}@127.0.0.1:${port}`).join(),
      'auto.create.topics.enable': 'false',
      'group.initial.rebalance.delay.ms': 0,
      'offsets.topic.num.partitions': 4,
      'offsets.topic.replication.factor': 1,
      'transaction.state.log.num.partitions': 4,
      'transaction.state.log.replication.factor': 1,
      'transaction.state.log.min.isr': 1,
      'transaction.abort.timed.out.transaction.cleanup.interval.ms': 1000,
      'log.cleaner.dedupe.buffer.size': 16 * 2 ** 20,
      ...settings,
      ...changes,
    });
    const file = join(folder, 'server.properties');
    await writeFile(file, entries.map(([name, value]) => `${name}=${value}\n`).join(''));
    return file;
  }
}
