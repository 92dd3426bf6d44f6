/** Counts the characters on a Kafka topic, with a process for each share of its offsets. */
import { type ChildProcess, fork } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { HeadwaterError } from '../errors.js';
import { log } from '../log.js';
import type { TopicSource } from '../runtime/kafka/span-inputs.js';
import { divide, spansOf } from '../runtime/kafka/spans.js';
import { type CharacterCounts, sumCounts } from './character-counts.js';
import type { Answer, Share } from './topic-counts-process.js';

/** Each worker is a process with a Kafka client of its own, so a large machine does not get one for every core unasked. */
const MOST_DEFAULT_WORKERS = 4;

function countsFrom(worker: ChildProcess, share: Share): Promise<CharacterCounts> {
  return new Promise((resolve, reject) => {
    worker.on('error', reject);
    worker.once('message', (answer: Answer) =>
      'counts' in answer ? resolve(answer) : reject(new HeadwaterError(answer.code, answer.message)),
    );
    worker.once('exit', (status, signal) => {
      const how = signal ?? `status ${status}`;
      reject(new HeadwaterError('stage-failed', `a worker on ${share.source.topic} ended with ${how}; count again`));
    });
    // A message that cannot be sent means that the worker has gone, which its exit reports.
    worker.send(share, () => {});
  });
}

/** Counts each committed record that the topic holds at the call, once. If any worker fails, the whole count does. */
export async function countTopic(
  source: TopicSource,
  workers = Math.min(availableParallelism(), MOST_DEFAULT_WORKERS),
): Promise<CharacterCounts> {
  const { kafka, topic } = source;
  if (!Number.isInteger(workers) || workers < 1) {
    throw new HeadwaterError('bad-option', `cannot count with ${workers} workers; give a whole number, 1 or more`);
  }
  const shares = divide(await spansOf(kafka, topic), workers);
  const children = shares.map(() =>
    fork(new URL('topic-counts-process.js', import.meta.url), {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 2, 2, 'ipc'],
    }),
  );
  try {
    const parts = await Promise.all(shares.map((spans, at) => countsFrom(children[at], { source, spans })));
    log.info({ topic, postsByWorker: parts.map(({ posts }) => posts) }, 'topic counted');
    if (shares.length === 0) log.warn({ topic }, 'the topic has no records');
    if ((await spansOf(kafka, topic)).some(({ low }) => low > 0)) {
      log.warn({ topic }, "the topic's oldest records have been purged or have expired, so the count may lack them");
    }
    return sumCounts(parts);
  } finally {
    // A worker's own exit would wait for node-rdkafka's calls, which during an outage can be for a long time.
    for (const child of children) child.kill('SIGKILL');
  }
}
