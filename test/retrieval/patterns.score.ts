// Scores approvals on data/test/patterns-*: npx tsx test/retrieval/patterns.score.ts PIPELINE
// Each row is an approved post, its headline, a post of the same pattern, the headline that this should get, and a
// post that looks like the pattern but of which the form is false.
import { readFileSync } from 'node:fs';
import { LEXICONS } from '../../dist/retrieval/patterns/lexicons.js';
import { chainStages } from '../../dist/runtime/chain.js';
import { openStages } from '../../dist/stages/open.js';
import { resultOf } from '../../dist/stages/result.js';
import { tidy } from '../../dist/text/cleaning/clean.js';
import { samplePairs } from '../support/tiny.ts';

const UNRELATED = 50;
const stages = await openStages({ pipeline: process.argv[2] });
const retrieve = stages.find(({ name }) => name === 'retrieve');

async function write(texts) {
  const drafts = texts.map((text, at) => ({ id: String(at), text }));
  const runs = await chainStages(stages, drafts);
  return drafts.map(({ id }, at) => resultOf(id, runs.findLast(({ outcomes }) => outcomes[at]).outcomes[at]));
}

for (const language of ['en', 'zh']) {
  const lines = readFileSync(new URL(`../../data/test/patterns-${language}.tsv`, import.meta.url), 'utf8');
  const rows = lines
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));
  const unrelated = (await samplePairs(language)).slice(0, UNRELATED).map(({ text }) => text);
  const before = await write(unrelated);
  retrieve.learn(rows.map(([text, headline], at) => ({ id: `${language}${at}`, pair: { text, headline } })));
  const after = await write(unrelated);
  const results = await write(rows.map(([, , like]) => like));

  const keysOf = (text) =>
    LEXICONS[language].tokensOf(text).flatMap(({ key, kind }) => (['small', 'mark'].includes(kind) ? [] : key));
  const score = { language, patterns: rows.length, followed: 0, otherwiseFilled: 0, withOldWords: 0 };
  rows.forEach(([text, , like, expected], at) => {
    const { headline, model, reason } = results[at];
    const isFilled = model === 'approved form' && headline !== null;
    if (isFilled && tidy(headline).toLowerCase() === tidy(expected).toLowerCase()) score.followed++;
    else console.log(`${isFilled ? 'filled otherwise' : 'not filled'}: ${headline ?? reason} (wanted ${expected})`);
    if (isFilled && tidy(headline).toLowerCase() !== tidy(expected).toLowerCase()) score.otherwiseFilled++;
    const isOld = (key) => keysOf(text).includes(key) && !keysOf(`${like} ${expected}`).includes(key);
    if (isFilled && keysOf(headline).some(isOld)) score.withOldWords++;
  });
  const misses = await write(rows.map(([, , , , miss]) => miss));
  const fooled = misses.flatMap(({ model, headline }, at) =>
    model === 'approved form' && headline ? [[headline, rows[at][4]]] : [],
  );
  for (const [headline, post] of fooled) console.log(`filled for a near miss: ${headline} (${post})`);
  const changed = after.filter((result, at) => JSON.stringify(result) !== JSON.stringify(before[at])).length;
  console.log(JSON.stringify({ ...score, nearMissesFilled: fooled.length, unrelated: unrelated.length, changed }));
}
