/** Keeps a `retrieve` worker's approved templates in step with the compacted topic. */
import type { Message } from 'node-rdkafka';
import { messageOf } from '../../errors.js';
import { log } from '../../log.js';
import type { Pool } from '../pool.js';
import { Names } from './names.js';
import { Reader } from './reader.js';
import { readTemplate } from './records.js';
import type { KafkaOptions } from './options.js';

function learn(pool: Pool, messages: Message[]): void {
  const changes = messages.flatMap((message) => {
    try {
      return readTemplate(message);
    } catch (error) {
      log.warn({ offset: message.offset, reason: messageOf(error) }, 'passed over a record on the templates topic');
      return [];
    }
  });
  if (changes.length > 0) pool.learn(changes);
}

/** Resolves once the pool has every template approved so far, with the way to follow the rest until `stop`. */
export async function catchUpOnTemplates(
  options: KafkaOptions,
  pool: Pool,
): Promise<(stop: AbortSignal) => Promise<void>> {
  const { reader, ends } = await Reader.fromStart(options, new Names(options).of('templates'));
  for await (const messages of reader.until(ends)) learn(pool, messages);
  return async (stop) => {
    while (!stop.aborted) learn(pool, await reader.poll(500));
  };
}
