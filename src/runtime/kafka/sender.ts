/** Writes records outside any transaction, once each and in order, and says when the broker has them. */
import type { Producer } from 'node-rdkafka';
import { HeadwaterError, messageOf } from '../../errors.js';
import { connectProducer, disconnect, produce } from './clients.js';
import type { Outgoing } from './records.js';
import type { KafkaOptions } from './settings.js';

/** Milliseconds between looks for acknowledgements, while some are awaited and while none are. */
const [BUSY, IDLE] = [2, 1000];

export class Sender {
  #awaited = 0;

  private constructor(private readonly producer: Producer) {
    producer.on('delivery-report', (error, { opaque: settle }) => settle(error));
    producer.setPollInterval(IDLE);
  }

  static async open(options: KafkaOptions, topics: string[]): Promise<Sender> {
    return new Sender(await connectProducer(options, topics, { dr_cb: true, 'linger.ms': 1 }));
  }

  /** Waits out an outage for librdkafka's five minutes. */
  async send(records: readonly Outgoing[]): Promise<void> {
    if (this.#awaited++ === 0) this.producer.setPollInterval(BUSY);
    const deliveries = records.map(
      (record) =>
        new Promise<void>((resolve, reject) => {
          produce(this.producer, record, (error?: Error) => (error ? reject(error) : resolve()));
        }),
    );
    const failure = (await Promise.allSettled(deliveries)).find((each) => each.status === 'rejected');
    if (--this.#awaited === 0) this.producer.setPollInterval(IDLE);
    if (failure) throw new HeadwaterError('kafka', `Kafka did not take a record: ${messageOf(failure.reason)}`);
  }

  close(): Promise<void> {
    this.producer.setPollInterval(0);
    return disconnect(this.producer);
  }
}
