/** `headwater topics`: creates the topics, or gives them more partitions. */
import type { Command } from 'commander';
import { ensureTopics } from '../../runtime/kafka/topics.js';
import { printRows } from '../columns.js';
import { type KafkaFlags, kafkaOptions, printShortfalls, withKafkaOptions } from '../kafka-options.js';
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
      "copies of each new partition (default: 3 on a cluster of three brokers or more, and at least the cluster's default)",
      positiveInteger,
    )
    .action(async ({ partitions, replicas, ...flags }: KafkaFlags & { partitions?: number; replicas?: number }) => {
      const reports = await ensureTopics({ ...kafkaOptions(flags), partitions, replicas });
      const rows = reports.map((each) => {
        const maker = each.ours ? 'headwater' : 'another';
        return [each.topic, each.partitions, each.change, each.replicas, maker];
      });
      printRows([['topic', 'partitions', 'change', 'replicas', 'made by'], ...rows]);
      printShortfalls(reports);
    });
  withExample(command, 'headwater topics --brokers 127.0.0.1:9092 --partitions 24');
}
