/** `headwater topics`: creates the topics, or gives them more partitions. */
import type { Command } from 'commander';
import { ensureTopics } from '../../runtime/kafka/topics.js';
import { printRows } from '../columns.js';
import { type KafkaFlags, kafkaOptions, withKafkaOptions } from '../kafka-options.js';
import { positiveInteger, withExample } from '../options.js';

export function register(program: Command): void {
  const command = withKafkaOptions(program.command('topics').description('create the topics that are missing'))
    .option(
      '--partitions <count>',
      'the most workers for a stage; grows existing topics (default: 12)',
      positiveInteger,
    )
    .option(
      '--replicas <count>',
      'copies of each new partition (default: 3, or as many as there are brokers)',
      positiveInteger,
    )
    .action(async ({ partitions, replicas, ...flags }: KafkaFlags & { partitions?: number; replicas?: number }) => {
      const reports = await ensureTopics({ ...kafkaOptions(flags), partitions, replicas });
      printRows([
        ['topic', 'partitions', 'change'],
        ...reports.map((each) => [each.topic, each.partitions, each.change]),
      ]);
    });
  withExample(command, 'headwater topics --brokers 127.0.0.1:9092 --partitions 24');
}
