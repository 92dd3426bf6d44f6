import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readdirSync, readFileSync, truncateSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { openOnnx } from '../../dist/engines/onnx.js';
import { openEngine } from '../../dist/engines/open.js';
import { train } from '../../dist/index.js';
import { Pieces } from '../../dist/models/bart/pieces.js';
import { AllowedWords } from '../../dist/models/bart/words.js';
import { openBundle } from '../../dist/models/bundle/bundle.js';
import { openModel } from '../../dist/models/bundle/ready.js';
import { architectureOf } from '../../dist/models/generators.js';
import { Pretrained } from '../../dist/models/transformer/pretrained.js';
import { Loose } from '../../dist/text/rules/loose.js';
import { tokenKeys, tokenOffsets } from '../../dist/text/tokens/tokens.js';
import { ourBart } from '../support/bart.ts';
import { inProject } from '../support/cli.ts';
import { largestGap } from '../support/models.ts';
import { tinyBart, tinyPretrained } from '../support/pretrained.ts';
import { samplePairs, scratch } from '../support/tiny.ts';

const cache = (process.env.XDG_CACHE_HOME = scratch());
const folder = tinyBart();

async function written(model, texts, style = {}) {
  const generator = await architectureOf(model).open(model, openOnnx(), { form: 'readable', beam: 3, ...style });
  const requests = texts.map((text) => ({ text, offsets: tokenOffsets(text), count: 3 }));
  return generator.write(requests).finally(() => generator.close());
}

test('tokens and logits agree with those recorded from transformers, for a sharded bfloat16 checkpoint', async () => {
  const theirs = JSON.parse(readFileSync(inProject('test/fixtures/bart.json'), 'utf8'));
  for (const engine of [openOnnx({ int8: false }), await openEngine('wasm')]) {
    const ours = await ourBart(folder, engine);
    assert.deepEqual(ours.ids, theirs.ids);
    assert.ok(largestGap(ours.logits, theirs.logits) < 1e-4, engine.name);
  }
});

test("a headline may take the post's words in any order and inflection, and no others", async () => {
  const text = "The council voted to close Oslo's bridge for $4.5 million, but didn't say when (yet).";
  const pieces = await Pieces.of(new Pretrained(folder));
  const source = { text, language: 'en', offsets: tokenOffsets(text), keys: tokenKeys(text, 'en') };
  const allowed = new AllowedWords(source, pieces, 45);
  function spelt(headline) {
    const progress = pieces
      .idsOf(headline)
      .reduce((before, piece) => before && allowed.after(before, piece), allowed.start);
    return progress && allowed.ended(progress)?.text;
  }
  for (const headline of [
    "Oslo's council votes to close bridge",
    'Bridge closes after $4.5 million vote',
    "Council didn't say when",
  ]) {
    assert.equal(spelt(headline), headline);
  }
  for (const headline of [
    'City council votes to close bridge',
    'Council votes to close bridge for $4 million',
    'Council votes to close Osl',
    'Council votes to close bridge bridge',
    'Council votes to close bridge.',
    'Council votes to close bridge,',
    'Council votes (yet',
    'Council did say when',
    'council votes to close bridge',
    "The council voted to close Oslo's bridge for $4.5 million",
  ]) {
    assert.equal(spelt(headline), undefined, headline);
  }
});

test('a checkpoint writes as it is, within the rules, and the same alone as in a batch', async () => {
  const wordPiece = JSON.parse((await tinyPretrained()).files['tokenizer.json']);
  const chinese = tinyBart(
    { ...wordPiece, decoder: { type: 'WordPiece', prefix: '##' } },
    { bos_token_id: 3, eos_token_id: 4, decoder_start_token_id: 4 },
  );
  for (const [language, source] of Object.entries({ en: folder, zh: chinese })) {
    const model = await openModel(source);
    assert.equal(model.language, language);
    const texts = (await samplePairs(language)).slice(0, 8).map(({ text }) => text);
    const attempts = await written(model, texts, { maxLength: 30 });
    assert.ok(attempts.some(({ candidates }) => candidates.length > 0));
    attempts.forEach(({ candidates }, i) => {
      const rule = new Loose(tokenKeys(texts[i], language), language);
      for (const { headline } of candidates)
        assert.ok(headline.length <= 30 && rule.passes(tokenKeys(headline, language)), headline);
    });
    assert.deepEqual(await written(model, texts.slice(3, 4), { maxLength: 30 }), [attempts[3]]);
  }
  await assert.rejects(openModel((await tinyPretrained()).folder), /a bert model, which cannot write as it is/);
});

test('an adapter is converted once, and refuses a base that has changed', async () => {
  const [base, output] = [tinyBart(), join(scratch(), 'model')];
  const set = [
    `generator.pretrained=${base}`,
    'generator.rank=2',
    'generator.batch=64',
    'limits.post=10',
    'validation=2',
  ];
  await train([inProject('models/templates/en.jsonl')], { preset: 'adapter', engine: 'wasm', output, set });
  const bundle = await openBundle(output);
  assert.ok(Object.keys(await bundle.weights('generator')).every((name) => /norm|\.[ab]$/.test(name)));

  const converted = () => readdirSync(join(cache, 'headwater/converted')).length;
  const texts = ['The city council voted to close the bridge'];
  const before = converted();
  const unused = join(cache, 'headwater/converted/unused.onnx');
  appendFileSync(unused, '');
  utimesSync(unused, 0, 0);
  const first = await written(bundle, texts, { form: 'corpus' });
  assert.deepEqual([converted(), existsSync(unused)], [before + 2, false]);
  assert.deepEqual(await written(bundle, texts, { form: 'corpus' }), first);
  assert.equal(converted(), before + 2);

  for (const name of readdirSync(dirname(unused))) truncateSync(join(dirname(unused), name), 100);
  assert.deepEqual(await written(bundle, texts, { form: 'corpus' }), first);

  appendFileSync(join(base, 'model-00001-of-00002.safetensors'), ' ');
  await assert.rejects(written(bundle, texts), { code: 'bad-bundle', message: /model-00001.*has changed/ });
});

test('a verb is offered in the present tense, and in no misspelling of it', () => {
  const vocab = Object.fromEntries(['the', 'patent', 'patented', 'merged'].map((word, id) => [`Ġ${word}`, id]));
  const parts = { normalizer: null, pre_tokenizer: null, decoder: null };
  const pieces = new Pieces({ ...parts, model: { vocab, merges: [] } });
  assert.deepEqual(pieces.formsOf('patented').toSorted(), ['patent', 'patented', 'patents']);
  assert.ok(pieces.formsOf('merged').includes('merges'));
});

test('a noun in -ing is not taken for a verb', async () => {
  const text = 'A painting sold after the vote, with bidders voting twice.';
  const source = { text, language: 'en', offsets: tokenOffsets(text), keys: tokenKeys(text, 'en') };
  const allowed = new AllowedWords(source, await Pieces.of(new Pretrained(folder)), 45);
  assert.deepEqual(allowed.spellingsOf('paints'), []);
  assert.ok(allowed.spellingsOf('votes').length > 0);
});
