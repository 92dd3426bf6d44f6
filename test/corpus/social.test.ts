import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jetstreamEvent, status } from '../sources/networks.ts';
import { jsonLines, outline, read } from './files.ts';

test("Jetstream's posts, edits and deletions share an id, and nothing else is a post", async () => {
  const like = jetstreamEvent(4, 'a', 'delete');
  like.commit.collection = 'app.bsky.feed.like';
  const events = [
    jetstreamEvent(1, 'a'),
    jetstreamEvent(2, 'a', 'update'),
    jetstreamEvent(3, 'a', 'delete'),
    like,
    { did: 'did:plc:x', time_us: 5, kind: 'account' },
  ];
  const inputs = await read('a.jsonl', jsonLines(events));
  assert.deepEqual(outline(inputs).slice(2), ['deleted', 'not a post', 'not a post']);
  assert.deepEqual(
    inputs.slice(0, 3).map(({ id }) => id),
    Array(3).fill('at://did:plc:example/app.bsky.feed.post/a'),
  );
});

test('a link facet is cut by its bytes, and words that carry a link stay', async () => {
  const link = (byteStart: number, byteEnd: number) => ({
    index: { byteStart, byteEnd },
    features: [{ $type: 'app.bsky.richtext.facet#link' }],
  });
  const event = jetstreamEvent(1, 'a');
  Object.assign(event.commit.record!, {
    text: '报告 the report example.org',
    facets: [link(7, 17), link(18, 29), link(-1, 999), null],
  });
  assert.deepEqual(outline(await read('a.jsonl', jsonLines([event]))), ['报告 the report']);
});

test('a status that is not public goes no further, however it is read', async () => {
  const hidden = (visibility: unknown) => ({ ...status('1', 'secret'), visibility });
  const records = [
    ...['unlisted', 'private', 'direct', 'local', undefined].map(hidden),
    { ...status('2', ''), reblog: hidden('private') },
    { event: 'update', payload: JSON.stringify(hidden('direct')) },
    { idstr: '3', text: 'secret', visible: { type: 1 } },
    { idstr: '4', text: '转发微博', retweeted_status: { text: 'secret', visible: { type: 6 } } },
    { id: '5', content: 'secret', visibility: 'Private' },
  ];
  for (const options of [{}, { textField: 'content' }, { needSummary: true }]) {
    assert.deepEqual(
      outline(await read('a.jsonl', jsonLines(records), options)),
      records.map(() => 'not public'),
    );
  }
  assert.deepEqual(outline(await read('a.csv', 'content,visibility\nsecret,direct\nopen,public\n')), [
    'not public',
    'open',
  ]);
});

test("a boost or a repost has the original's text under its own id", async () => {
  const boost = jsonLines([{ ...status('2', ''), reblog: status('1', 'Fish &amp; chips<br>tonight') }]);
  assert.deepEqual(await read('a.jsonl', boost), [{ id: '2', text: 'Fish & chips\ntonight' }]);
  const page =
    '{"statuses":[{"id":9007199254740993,"text":"转发微博 //@某人:好","retweeted_status":{"text":"新桥今天正式通车"}}],"total_number":1}';
  assert.deepEqual(await read('a.json', page), [{ id: '9007199254740993', text: '新桥今天正式通车' }]);
});
