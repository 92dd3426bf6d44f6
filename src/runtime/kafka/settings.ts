/** Translates the options for each of the two clients. */
import { readFileSync } from 'node:fs';
import type { KafkaConfig, SASLOptions } from 'kafkajs';
import type { GlobalConfig } from 'node-rdkafka';
import { HeadwaterError, messageOf } from '../../errors.js';
import type { KafkaOptions } from './options.js';

function pem(file: string | undefined): string | undefined {
  try {
    return file && readFileSync(file, 'utf8');
  } catch (error) {
    throw new HeadwaterError('bad-option', `cannot read a TLS file: ${messageOf(error)}`, { cause: error });
  }
}

export function kafkajsSettings({ brokers, tls, sasl }: KafkaOptions): KafkaConfig {
  return {
    clientId: 'headwater',
    brokers,
    ssl: tls && { ca: pem(tls.ca), cert: pem(tls.cert), key: pem(tls.key) },
    sasl: sasl as SASLOptions | undefined,
  };
}

export function rdkafkaSettings({ brokers, tls, sasl }: KafkaOptions): GlobalConfig {
  return {
    'client.id': 'headwater',
    'metadata.broker.list': brokers.join(),
    'security.protocol': sasl ? (tls ? 'sasl_ssl' : 'sasl_plaintext') : tls ? 'ssl' : 'plaintext',
    ...(tls?.ca && { 'ssl.ca.location': tls.ca }),
    ...(tls?.cert && { 'ssl.certificate.location': tls.cert, 'ssl.key.location': tls.key }),
    ...(sasl && {
      'sasl.mechanisms': sasl.mechanism.toUpperCase(),
      'sasl.username': sasl.username,
      'sasl.password': sasl.password,
    }),
  };
}
