import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { Schemas, schemas } from '../../dist/runtime/kafka/avro.js';
import { readArrival } from '../../dist/runtime/kafka/records.js';
import { scratch } from '../support/tiny.js';

const FOLDER = new URL('../../schemas/', import.meta.url);
/** For each schema file, a record and the bytes that fastavro wrote for it. Entries are added, and never changed. */
const stored = JSON.parse(readFileSync(new URL('../fixtures/avro/stored.json', import.meta.url), 'utf8'));
const plain = (record) => JSON.parse(JSON.stringify(record));
const arrival = (value) => readArrival({ topic: 'posts', partition: 0, offset: 7, key: null, value });

test('every schema has a stored record', () => {
  assert.deepEqual(
    Object.keys(stored).toSorted(),
    readdirSync(FOLDER)
      .map((file) => file.replace('.avsc', ''))
      .toSorted(),
  );
});

for (const [version, { record, hex }] of Object.entries(stored)) {
  test(`a record stored as ${version} still decodes`, () => {
    const decoded = plain(schemas.decode(Buffer.from(hex, 'hex'), version.split('.')[0]));
    assert.deepEqual(decoded, { ...decoded, ...record });
  });
}

function withPostV2(field) {
  const folder = scratch();
  cpSync(FOLDER, folder, { recursive: true });
  const schema = JSON.parse(readFileSync(join(folder, 'post.v1.avsc'), 'utf8'));
  writeFileSync(join(folder, 'post.v999.avsc'), JSON.stringify({ ...schema, fields: [field, ...schema.fields] }));
  return new Schemas(pathToFileURL(`${folder}/`));
}

test('a later version reads older records with its defaults, and one that cannot is refused', () => {
  const later = withPostV2({ name: 'author', type: 'string', default: 'nobody' });
  const { record, hex } = stored['post.v1'];
  assert.deepEqual(later.decode(Buffer.from(hex, 'hex'), 'post'), { ...record, author: 'nobody' });
  assert.throws(() => schemas.decode(later.encode('post', record), 'post'), /fingerprint/);
  assert.throws(() => withPostV2({ name: 'author', type: 'string' }), /author/);
});

test('a damaged array length is refused at once', async () => {
  const bytes = schemas.encode('draft', { id: 'a', offsets: [21] });
  const at = bytes.indexOf(Buffer.from([2, 42]), 10);
  // In place of 1, a count of 2^31 - 1, and then one of 2^40.
  for (const count of ['feffffff0f', '808080808040']) {
    const { settled } = await arrival(
      Buffer.concat([bytes.subarray(0, at), Buffer.from(count, 'hex'), bytes.subarray(at + 1)]),
    );
    assert.match(settled.reason, /^cannot decode/);
  }
});

test('no damage to a record makes reading it throw', async () => {
  const wholes = ['post.v1', 'draft.v1', 'result.v1'].map((version) => Buffer.from(stored[version].hex, 'hex'));
  const damage = fc.tuple(
    fc.constantFrom(...wholes, Buffer.from('{"id":1,"text":"a"}')),
    fc.nat(),
    fc.nat(4),
    fc.uint8Array({ maxLength: 9 }),
  );
  const property = fc.asyncProperty(damage, async ([whole, place, cut, patch]) => {
    const at = place % whole.length;
    const { id, text } = await arrival(Buffer.concat([whole.subarray(0, at), patch, whole.subarray(at + cut)]));
    assert.deepEqual([typeof id, typeof text], ['string', 'string']);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
