// Choosing, retrying and withholding, with a generator and a checker whose answers are given.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { writeChecked, writeUnchecked } from '../../dist/stages/writing.js';
import { tokenOffsets } from '../../dist/text/tokens/tokens.js';

const BRIDGE =
  'The city council voted on Tuesday to close the old harbour bridge for repairs, after engineers found deep cracks in two of its piers.';
const [CLOSE, CRACKS, VOTE] = [
  'Council votes to close harbour bridge',
  'Engineers find cracks in bridge',
  'Council votes on Tuesday',
];

async function decide(text, { narrow = [], wide = [], chances = {}, checked = true, filled, ...standard }) {
  const calls = { searches: [], judged: [] };
  const generator = {
    write: async (requests, beam = 3) =>
      requests.map(({ keep }) => {
        calls.searches.push({ beam, keep });
        const candidates = (beam > 3 ? wide : narrow).map((headline) => ({ headline, confidence: 0.5 }));
        return candidates.length > 0 ? { candidates } : { candidates, lead: text.slice(0, 22) };
      }),
  };
  const checker = {
    chances: async (cases) => cases.map(({ headline }) => (calls.judged.push(headline), chances[headline] ?? 0.1)),
  };
  const language = /\p{sc=Han}/u.test(text) ? 'zh' : 'en';
  const assignment = {
    text,
    filled: filled && { headline: filled, confidence: 0.8 },
    offsets: tokenOffsets(text),
    standard: { language, minConfidence: 0.7, maxLength: 60, banned: [], alternatives: 0, ...standard },
  };
  const [decision] = await (checked
    ? writeChecked([assignment], generator, checker, 3)
    : writeUnchecked([assignment], generator));
  return { ...decision, ...calls };
}

test('the first headline that the checker is sure of is taken, whether or not runners-up are wanted', async () => {
  const given = { narrow: [VOTE, CLOSE, CRACKS], chances: { [CLOSE]: 0.92, [CRACKS]: 0.97 } };
  const [plain, more] = [await decide(BRIDGE, given), await decide(BRIDGE, { ...given, alternatives: 2 })];
  assert.deepEqual(
    [plain.best, plain.passed, plain.judged],
    [{ headline: CLOSE, confidence: 0.92 }, true, [VOTE, CLOSE]],
  );
  assert.deepEqual([more.best, more.alternatives], [plain.best, [{ headline: CRACKS, confidence: 0.97 }]]);
});

test('a wider search finds runners-up, and leaves the headline as it was', async () => {
  const given = { narrow: [VOTE], wide: [CLOSE, CRACKS], chances: { [VOTE]: 0.75, [CLOSE]: 0.95 } };
  const [plain, more] = [await decide(BRIDGE, given), await decide(BRIDGE, { ...given, alternatives: 2 })];
  assert.deepEqual([plain.best.headline, plain.searches.length], [VOTE, 1]);
  assert.deepEqual([more.best, more.alternatives], [plain.best, [{ headline: CLOSE, confidence: 0.95 }]]);
});

test('with none that it is sure of, the likeliest is taken if it reaches the threshold, and is otherwise only suggested', async () => {
  const given = { narrow: [CRACKS, CLOSE], chances: { [CLOSE]: 0.8, [CRACKS]: 0.75 } };
  const [usual, strict] = [await decide(BRIDGE, given), await decide(BRIDGE, { ...given, minConfidence: 0.85 })];
  assert.deepEqual([usual.best.headline, usual.passed, usual.searches.length], [CLOSE, true, 1]);
  assert.deepEqual([strict.best.headline, strict.passed, strict.searches.length], [CLOSE, false, 2]);
});

test('a lost denial is refused whatever the checker thinks, and the wider search is steered to keep it', async () => {
  const text = 'Police in the northern city of Brill denied that the mayor was arrested for taking bribes.';
  const [bare, framed] = ['Mayor arrested for taking bribes', 'Police deny mayor was arrested'];
  const chances = { [bare]: 1, [framed]: 0.8 };
  const found = await decide(text, { narrow: [bare], wide: [framed], chances });
  assert.deepEqual(
    [found.best.headline, found.passed, found.searches[1]],
    [framed, true, { beam: 6, keep: ['denied'] }],
  );
  const lost = await decide(text, { narrow: [bare], chances, minConfidence: 0 });
  assert.deepEqual([lost.best, lost.passed], [{ headline: bare, confidence: 0 }, false]);
});

test("a post's opening words are never passed for want of a beam", async () => {
  const { best, passed, fallback } = await decide(BRIDGE, { minConfidence: 0 });
  assert.deepEqual([best.headline, passed, fallback], ['The city council voted', false, false]);
});

test("a post's own title that passes needs no search", async () => {
  const title = '临江大桥今晨恢复通车';
  const { best, searches } = await decide(`【${title}】大桥经过三天抢修，已于今晨六时恢复双向通行。`, {
    chances: { [title]: 0.95 },
  });
  assert.deepEqual([best.headline, searches], [title, []]);
});

test('a banned word rules a headline out, with a checker or without', async () => {
  for (const checked of [true, false]) {
    const given = { narrow: [CLOSE, CRACKS], chances: { [CLOSE]: 1, [CRACKS]: 1 }, checked };
    assert.equal((await decide(BRIDGE, { ...given, banned: ['closing'] })).best.headline, CRACKS);
    assert.equal((await decide(BRIDGE, { ...given, banned: ['bridge'] })).passed, false);
  }
});

test('an approved form that passes is taken over a likelier headline, and one that does not is passed over', async () => {
  const given = { filled: CRACKS, narrow: [CLOSE], chances: { [CRACKS]: 0.75, [CLOSE]: 0.99 } };
  const plain = await decide(BRIDGE, given);
  assert.deepEqual([plain.best.headline, plain.searches], [CRACKS, []]);
  const more = await decide(BRIDGE, { ...given, alternatives: 1 });
  assert.deepEqual([more.best.headline, more.alternatives[0].headline], [CRACKS, CLOSE]);
  assert.equal((await decide(BRIDGE, { ...given, minConfidence: 0.8 })).best.headline, CLOSE);
  assert.equal((await decide(BRIDGE, { ...given, checked: false })).best.headline, CRACKS);
  assert.equal((await decide(BRIDGE, { ...given, checked: false, banned: ['cracks'] })).best.headline, CLOSE);
});
