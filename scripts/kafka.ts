/** `npm run kafka`: a local broker that runs until it is interrupted, and keeps its data for the next time. */
import { once } from 'node:events';
import { join } from 'node:path';
import { Command } from 'commander';
import { positiveInteger, withExample } from '../dist/cli/options.js';
import { Broker, brokerObstacle, CACHE } from './broker.js';

const command = withExample(new Command('npm run kafka --'), 'npm run kafka -- --port 19092')
  .option('--port <number>', 'the port on 127.0.0.1', positiveInteger, 9092)
  .option('--data <folder>', `where the topics are kept (default: ${join(CACHE, 'broker-PORT')})`)
  .parse();
const { port, data = join(CACHE, `broker-${port}`) } = command.opts();

const obstacle = brokerObstacle();
if (obstacle) command.error(obstacle);

const broker = new Broker({ folder: data, port });
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void broker.stop());
await broker.start().catch((error: Error) => command.error(error.message));
console.log(`Kafka is listening on ${broker.address}, with its data and log in ${data}. Ctrl-C stops it.`);
await once(broker.process!, 'exit');
