/** Records in the Confluent wire format, whose schemas come from a registry. */
import { unescape } from 'node:querystring';
import avro, { type Type } from 'avsc';
import { LRUCache } from 'lru-cache';
import { HeadwaterError, messageOf } from '../../errors.js';
import { readAvro } from './avro.js';

const HEADER_BYTES = 5;

/** Longs are read as their digits, so that an id past 2^53 survives. */
const long = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => String(bytes.readBigInt64LE()),
  toBuffer: (digits: string) => Buffer.from(BigInt64Array.of(BigInt(digits)).buffer),
  fromJSON: String,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'string',
  compare: () => 0,
});

export function isConfluent(bytes: Buffer): boolean {
  return bytes.length > HEADER_BYTES && bytes[0] === 0;
}

/** The registry did not answer, which is no fault of the record. */
export class RegistryOutage extends Error {}

export class Registry {
  readonly #url: URL;
  readonly #headers: Record<string, string> = {};
  /** The lack of a usable schema may not last, so it is soon forgotten. */
  readonly #schemas = new LRUCache<number, Type | 'JSON' | { why: string }>({
    max: 1000,
    fetchMethod: async (id, _stale, { options }) => {
      const schema = await this.#fetch(id);
      if (typeof schema === 'object' && 'why' in schema) options.ttl = 10_000;
      return schema;
    },
  });

  /** A user and password in the URL are sent by basic authentication. */
  constructor(url: string) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new HeadwaterError('bad-option', "give the schema registry's address as an http or https URL");
    }
    this.#url = new URL(url.replace(/\/?$/, '/'));
    const { username, password } = this.#url;
    if (username)
      this.#headers.authorization = `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`;
    this.#url.username = this.#url.password = '';
  }

  /** The record's value, or its bytes where the schema is a JSON Schema. */
  async read(bytes: Buffer): Promise<unknown> {
    const schema = await this.#schemas.forceFetch(bytes.readUInt32BE(1));
    if (schema === 'JSON') return bytes.subarray(HEADER_BYTES);
    if ('why' in schema) throw new Error(schema.why);
    return readAvro(schema, bytes, HEADER_BYTES);
  }

  async #fetch(id: number): Promise<Type | 'JSON' | { why: string }> {
    let body: { schema: string; schemaType?: string };
    try {
      const request = { headers: this.#headers, signal: AbortSignal.timeout(5000) };
      const response = await fetch(new URL(`schemas/ids/${id}`, this.#url), request);
      const text = await response.text();
      if (response.status === 404) return { why: `the registry has no schema ${id}` };
      if (!response.ok) throw new Error(`status ${response.status}`);
      body = JSON.parse(text);
    } catch (error) {
      throw new RegistryOutage(`the schema registry at ${this.#url.host} failed: ${messageOf(error)}`);
    }
    const { schema, schemaType = 'AVRO' } = body;
    if (schemaType === 'JSON') return schemaType;
    if (schemaType !== 'AVRO') return { why: `schema ${id} is ${schemaType}, not Avro or JSON` };
    try {
      return avro.Type.forSchema(JSON.parse(schema), { registry: { long }, wrapUnions: 'auto' });
    } catch (error) {
      return { why: `schema ${id} cannot be used: ${messageOf(error)}` };
    }
  }
}
