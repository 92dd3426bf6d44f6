/**
 * Scores a pipeline on the held-out posts: `tsx scripts/data/score.ts PIPELINE [SET…]`. A published headline takes the
 * verdict that data/test/verdicts.tsv has for it. Those with none are written to unjudged.jsonl, for a judge to label.
 */
import { writeFileSync } from 'node:fs';
import { openEmbedded, type Result } from '../../dist/index.js';
import { LANGUAGES } from '../../dist/text/language.js';
import { fingerprint, hasShared, lastDigit, type Post, postsIn, realPosts, tableIn, untokenised } from './sources.ts';
import type { Language } from '../../dist/text/language.js';

const THRESHOLDS = [0.5, 0.6, 0.7, 0.8, 0.9];

/** Weibo's own form of a lead and its title. */
const titled = ({ id, text, summary }: Post): Post => ({ id: `${id}-titled`, text: `【${summary}】${text}` });

function listedTweets(): Post[] {
  const listed = new Set(tableIn('data/test/news.txt').flat());
  return realPosts('en', 'news').filter(({ id }) => listed.has(id));
}

const POSTS: Record<Language, () => Post[]> = {
  en: listedTweets,
  zh: () => realPosts('zh', 'leads').slice(500).map(titled),
};
const LEADS: Record<Language, () => Post[]> = {
  en: () => realPosts('en', 'leads').slice(70),
  zh: () => realPosts('zh', 'leads').slice(315, 415),
};

/** English only. */
function wireLeads(): Post[] {
  const leads = postsIn('../shared/corpora/gigaword-test-cased.jsonl').filter((_, at) => at % 8 === 1);
  return leads.slice(0, 200).map(({ id, text }) => ({ id, text: untokenised(text) }));
}

const SETS: Record<string, (language: Language) => Post[]> = {
  posts: (language) => POSTS[language](),
  leads: (language) => LEADS[language](),
  wire: (language) => (language === 'en' ? wireLeads() : []),
  chatter: (language) =>
    realPosts(language, 'chatter')
      .filter((post) => lastDigit(post) === 2 || lastDigit(post) === 3)
      .slice(0, 300),
  hard: (language) => postsIn(`data/test/hard-${language}.jsonl`),
};

const verdicts = new Map(tableIn('data/test/verdicts.tsv').map(([id, print, verdict]) => [`${id} ${print}`, verdict]));
const headlineOf = ({ headline, suggestion }: Result): string => headline ?? suggestion ?? '';
const verdictOf = (result: Result): string | undefined =>
  verdicts.get(`${result.id} ${fingerprint(headlineOf(result))}`);

function tally(published: readonly Result[]): object {
  const labels = published.map(verdictOf);
  return {
    ok: published.length,
    publishable: labels.filter((label) => label === 'ok').length,
    misleading: labels.filter((label) => label?.includes('F')).length,
    unjudged: labels.filter((label) => !label).length,
  };
}

const [pipeline, ...named] = process.argv.slice(2);
const names = named.length > 0 ? named : hasShared() ? Object.keys(SETS) : ['hard'];
const headwater = await openEmbedded({ pipeline });
const rows = [];
const unjudged: string[] = [];
for (const set of names) {
  for (const language of LANGUAGES) {
    const posts = SETS[set](language);
    if (posts.length === 0) continue;
    const results: Result[] = [];
    for await (const batch of headwater.run([posts.map(({ id, text }) => ({ id, text }))])) results.push(...batch);
    const published = results.filter(({ status }) => status === 'ok');
    const count = (wanted: string): number => results.filter(({ reason }) => reason === wanted).length;
    rows.push({
      set,
      language,
      posts: posts.length,
      ...tally(published),
      withheld: count('needs review'),
      skipped: count('no news'),
    });
    if (set === 'chatter') continue;
    for (const least of THRESHOLDS) {
      const reaching = results.filter(({ confidence = 0 }) => confidence >= least);
      rows.push({ set: `${set}, ${least} or more`, language, ...tally(reaching) });
    }
    results.forEach((result, i) => {
      if ((result.confidence ?? 0) < THRESHOLDS[0] || verdictOf(result)) return;
      const headline = headlineOf(result);
      unjudged.push(
        JSON.stringify({ id: result.id, fingerprint: fingerprint(headline), text: posts[i].text, headline }),
      );
    });
    if (process.env.RESULTS)
      writeFileSync(
        `${process.env.RESULTS}-${set}-${language}.jsonl`,
        results.map((each) => `${JSON.stringify(each)}\n`).join(''),
      );
  }
}
await headwater.close();
console.table(rows);
if (unjudged.length > 0) writeFileSync('unjudged.jsonl', `${unjudged.join('\n')}\n`);
