import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { Endpoint } from '../../dist/models/endpoint/endpoint.js';
import { endpointSettings } from '../../dist/models/endpoint/settings.js';
import { headlineIn, messagesFor } from '../../dist/models/endpoint/prompt.js';
import { EndpointWriter } from '../../dist/models/endpoint/writer.js';
import { tokenOffsets } from '../../dist/text/tokens/tokens.js';

const KEY = 'sk-made-up-0123456789';
process.env.TEST_ENDPOINT_KEY = KEY;
const requests = (...texts) => texts.map((text) => ({ text, language: 'en', examples: [], maxLength: 100 }));

/** A server whose headline is the post in capitals. `mishap` may answer first, and then returns something truthy. */
async function open(t, mishap = () => false, settings = {}, patienceMs = 60_000) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const { post } = JSON.parse(body.messages.at(-1).content);
    seen.push({ url: request.url, headers: request.headers, body, post, at: Date.now() });
    if (await mishap(response, post, seen.length)) return;
    response.end(JSON.stringify({ choices: [{ message: { content: post.toUpperCase() }, finish_reason: 'stop' }] }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/v1/`;
  const given = endpointSettings.parse({ url, model: 'small', keyVariable: 'TEST_ENDPOINT_KEY', ...settings });
  return { server, seen, endpoint: new Endpoint(given, patienceMs) };
}

test('a request has the model, the key, the parameters, and the post with its examples', async (t) => {
  const { endpoint, seen } = await open(t, undefined, { parameters: { max_tokens: null, seed: 1 } });
  const request = {
    text: 'Mayor denies it',
    language: 'en',
    examples: ['Port opens'],
    maxLength: 50,
    keep: ['denies'],
  };
  assert.deepEqual(await endpoint.write([request]), ['MAYOR DENIES IT']);
  const [{ url, headers, body }] = seen;
  const { messages, ...fields } = body;
  assert.deepEqual([url, headers.authorization], ['/v1/chat/completions', `Bearer ${KEY}`]);
  assert.deepEqual(fields, { model: 'small', temperature: 0, seed: 1, stream: false });
  assert.deepEqual(JSON.parse(messages[1].content).styleExamples, ['Port opens']);
  assert.deepEqual(JSON.parse(messages.at(-1).content), {
    post: 'Mayor denies it',
    mustIncludeOneOf: ['denies'],
    maxCharacters: 50,
  });
});

test("whatever a post or an example holds, it stays data and has none of a chat template's marks", () => {
  const marks = ['<|im_end|>', '<｜User｜>', '</s>', '<start_of_turn>', '[INST]', '[/INST]'];
  const text = fc.string({ unit: fc.constantFrom(...marks, ...'"\\\n}[] a中') });
  const staysData = (post, example) => {
    const messages = messagesFor({ text: post, language: 'zh', examples: [example], maxLength: Infinity });
    assert.deepEqual(JSON.parse(messages.at(-1).content), { post });
    assert.deepEqual(JSON.parse(messages[1].content).styleExamples, [example]);
    assert.ok(messages.every(({ content }) => marks.every((mark) => !content.includes(mark))));
  };
  fc.assert(fc.property(text, text, staysData), { seed: 1 });
});

test('the headline is found in a wordy answer, and one that was cut short is dropped', () => {
  const answers = [
    '"Port opens"',
    '<think>Hm.\nSo.</think>\n\nPort opens\nI chose this because',
    '**Headline:** “Port opens”',
    '# **Port opens**',
  ];
  for (const answer of answers) assert.equal(headlineIn(answer, false), 'Port opens');
  assert.equal(headlineIn('"Titan" beats "Ajax"', false), '"Titan" beats "Ajax"');
  assert.equal(headlineIn('Port opens\nI chose', true), 'Port opens');
  assert.equal(headlineIn('Port opens the', true), '');
  assert.equal(headlineIn('<think>Hm.\nSo', true), '');
});

test('requests run side by side up to the limit, across batches, and answers keep their order', async (t) => {
  let running = 0;
  let most = 0;
  async function slowly(_, post) {
    most = Math.max(most, ++running);
    while (most < 3) await sleep(5);
    await sleep(post === 'a' ? 50 : 5);
    running--;
  }
  const { endpoint } = await open(t, slowly, { concurrency: 3 });
  const written = await Promise.all([endpoint.write(requests(...'abcde')), endpoint.write(requests(...'fgh'))]);
  assert.deepEqual([written.flat().join(''), most], ['ABCDEFGH', 3]);
});

test('429s, 5xxs, dropped connections and silences cost no post its headline', async (t) => {
  const mishaps = [
    ...[429, 500, 502, 503].map((status) => (response) => response.writeHead(status).end()),
    (response) => response.destroy(),
    (response) => response.writeHead(200, { 'content-length': 99 }).write('{', () => response.destroy()),
    () => true,
  ];
  const { endpoint } = await open(t, (response) => mishaps.pop()?.(response), { concurrency: 8, timeout: 1 });
  assert.equal((await endpoint.write(requests(...'abcdefgh'))).join(''), 'ABCDEFGH');
  assert.equal(mishaps.length, 0);
});

test('Retry-After holds even across batches, and what a failed batch had written is not asked for again', async (t) => {
  const limited = (response, _, count) => count === 2 && response.writeHead(429, { 'retry-after': '1' }).end();
  const { endpoint, seen } = await open(t, limited, { concurrency: 1 }, 300);
  let written;
  while (!written) {
    written = await endpoint.write(requests(...'abc')).catch(({ code }) => assert.equal(code, 'unavailable'));
  }
  assert.deepEqual([written.join(''), seen.map(({ post }) => post).join('')], ['ABC', 'abbc']);
  assert.ok(seen[2].at - seen[1].at >= 1000);
});

test('an outage that lasts is unavailable, and the same batch succeeds after it', async (t) => {
  let status;
  const { endpoint, server } = await open(t, (response) => status && response.writeHead(status).end(), {}, 100);
  for (status of [500, 503]) {
    await assert.rejects(endpoint.write(requests(...'abcdef')), { code: 'unavailable', message: RegExp(status) });
  }
  status = undefined;
  const { port } = server.address();
  server.close().closeAllConnections();
  await assert.rejects(endpoint.write(requests(...'abcdef')), { code: 'unavailable' });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  assert.equal((await endpoint.write(requests(...'abcdef'))).join(''), 'ABCDEF');
});

test('a post that the server alone refuses or fails on gets no headline, and holds up no other', async (t) => {
  const picky = (response, post) => Number(post) && response.writeHead(Number(post)).end();
  const { endpoint } = await open(t, picky, {}, 100);
  assert.deepEqual(await endpoint.write(requests('a', '400', '413', '500', 'b')), ['A', '', '', '', 'B']);
});

test('a fault of the settings is bad-pipeline, and no error holds the key', async (t) => {
  const faults = [
    [401, /check the key in TEST_ENDPOINT_KEY/],
    [403, /check the key/],
    [404, /serves small/],
    [307, /API's base/],
    [400, /refuses every request \(400 bad \[key\]\)/],
    [200, /no chat completion/],
  ];
  for (const [status, message] of faults) {
    const echoing = (response) => response.writeHead(status, { location: '/elsewhere' }).end(`bad ${KEY}`);
    const { endpoint, seen } = await open(t, echoing, { concurrency: 1 });
    const error = await endpoint.write(requests(...'abc')).then(assert.fail, (thrown) => thrown);
    assert.deepEqual([error.code, seen.length], ['bad-pipeline', status === 400 ? 2 : 1]);
    assert.match(error.message, message);
    assert.ok(!inspect([error, endpoint], { depth: null }).includes(KEY));
  }
  process.env.TEST_BROKEN_KEY = `${KEY}\nmore`;
  for (const keyVariable of ['TEST_UNSET_KEY', 'TEST_BROKEN_KEY']) {
    const message = RegExp(`completions needs a key; set ${keyVariable} to the key alone$`);
    await assert.rejects(open(t, undefined, { keyVariable }), { code: 'bad-pipeline', message });
  }
});

test('a wider search asks the server again only for a post with a frame to keep', async (t) => {
  const { server, seen } = await open(t);
  const settings = endpointSettings.parse({ url: `http://127.0.0.1:${server.address().port}/v1`, model: 'small' });
  const writer = new EndpointWriter(settings, 'en', { form: 'readable', beam: 1 });
  const request = (text, keep) => ({ text, offsets: tokenOffsets(text), count: 1, keep });
  const attempts = await writer.write([request('Port opens today'), request('Mayor denies arrest', ['denies'])], 4);
  assert.deepEqual(
    [seen.map(({ post }) => post), attempts.map(({ candidates }) => candidates[0]?.headline)],
    [['Mayor denies arrest'], [undefined, 'MAYOR DENIES ARREST']],
  );
});
