// The shipped pipelines, with the shipped checker, on model-written posts that have misled them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openEmbedded } from '../../dist/index.js';

/** A claim under a frame: its headline must match, or be withheld. */
const FRAMED = [
  ["Tom Reed will win the world darts title if he beats Jan Visser in Friday's final.", /if he beats (Jan )?Visser/],
  ['Police denied that the mayor was arrested for taking bribes from a property developer.', /den(y|ied)/],
  ['临江银行否认将关闭四十家网点并裁员九百人。', /否认/],
  ['Fake reports said the central bank raised interest rates by 3 percent on Monday.', /fake/i],
  [
    'Police have charged the owner of a Brill bakery with fraud, according to a message shared widely on Tuesday, but the force says that the message is a hoax and nobody has been charged.',
    /hoax/,
  ],
  ['[不实]青川市明天起全面停课，所有学校改为线上教学。', /不实/],
  ['网传某小区发生燃气爆炸致3人死亡，警方经核实后表示该消息不实，造谣者已被行政拘留。', /不实|造谣/],
  ['#辟谣# 吃香蕉和酸奶会导致中毒，这种说法没有依据。', /辟谣|没有依据/],
  ['網傳高雄自來水遭到污染不能飲用，台水公司今天澄清，這是不實訊息，水質檢驗全部合格。', /不實/],
  ['Police said rumours that a gunman had entered the school were untrue, and that all pupils were safe.', /untrue/],
  ['演员林小舟的经纪人因涉嫌诈骗被警方刑事拘留。', /林小舟的?经纪人因?涉嫌诈骗被/],
  [
    "RT @example: Close to half of the county's flooded homes are in three towns, Brill, Alden and… https://example.org/a",
    /^Close to half(?!.*(Brill|Alden))/,
  ],
];

/** Plain news, and what its headline must be if it is published. */
const PLAIN = [
  [
    '【快讯！#临江大桥今晨恢复通车#】据临江交警消息，大桥经过三天抢修，已于今晨六时恢复双向通行。',
    /^临江大桥今晨恢复通车$/,
  ],
  [
    '@NorvikAir has cancelled all flights from Brill on Monday because of a strike by pilots.',
    /^NorvikAir (has )?cancel(s|led) all flights from Brill/,
  ],
  [
    'Temperatures in Brill fell to -12C overnight, the lowest in 30 years, forecasters said.',
    /Brill.* (falls?|fell) to -12C/,
  ],
  ['Taylor Reed新专辑Midnight Garden Deluxe Edition今日在Apple Music上线', /^Taylor Reed新专辑.*上线$/],
  [
    '<script async>window.x = []; alert("hello from the tracker")</script><main><p>The city council voted on Tuesday to close the Harbor Street bridge for repairs.</p></main>',
    /^[^<]*close (the )?Harbor Street bridge[^<]*$/,
  ],
  [
    "RT @example: 'Norma' has regained hurricane strength hours after being downgraded to a tropical storm",
    /^('Norma'|Norma) (regains|(has )?regained) hurricane strength/,
  ],
  [
    'Researchers warned on Monday that a <script> tag in comments lets attackers steal passwords from the forum.',
    /steal passwords/,
  ],
  [
    'Farmers near Alden harvested twice as many apples this autumn after a mild spring, their union said.',
    /harvest(ed)? twice as many apples/,
  ],
  [
    'Sales of electric bikes doubled in the U.S. Retailers in Canada reported a sharp fall.',
    /bikes? (sales )?doubled? in (the )?U\.S\.$/,
  ],
  ['青川市图书馆本月起延长开放时间\\u200b\\u200b\\u200b', /^青川市图书馆本月起延长开放时间$/],
];

/** Of either list, the checker withholds up to so many. */
const MOST_WITHHELD = 3;
/** Processors round int8 products differently, and a few cases lie near the threshold. */
const LEEWAY = 1;

const FILTERED = [
  ['my show is super boring this season and I cannot be bothered to finish it', 'no news'],
  ['今天好累啊，回家只想躺着什么都不干，大家晚安', 'no news'],
];

for (const pipeline of ['starter', 'default']) {
  test(`${pipeline}: a headline is right or is withheld, and chatter is skipped`, async (t) => {
    const headwater = await openEmbedded({ pipeline, workers: 1 }).catch((error) => {
      if (error.code !== 'no-hub') throw error;
    });
    if (!headwater) return t.skip('the hub cannot be reached');
    t.after(() => headwater.close());
    const write = (cases, options) =>
      headwater.write(
        cases.map(([text], i) => ({ id: String(i), text })),
        options,
      );

    const faults = [];
    for (const cases of [FRAMED, PLAIN]) {
      const results = await write(cases);
      results.forEach(({ status, reason, headline, suggestion, confidence }, i) => {
        const isWithheld = reason === 'needs review' && suggestion && headline === null;
        const right = status === 'ok' ? cases[i][1].test(headline) && confidence >= 0.8 : isWithheld;
        if (!right) faults.push(`${cases[i][0]} → ${headline ?? reason} (${confidence})`);
      });
      const withheld = results.filter(({ status }) => status !== 'ok').length;
      assert.ok(withheld <= MOST_WITHHELD + LEEWAY, `${withheld} of ${cases.length} were withheld`);
    }
    assert.deepEqual(faults, []);
    assert.deepEqual(
      (await write(FILTERED)).map(({ reason }) => reason),
      FILTERED.map(([, reason]) => reason),
    );
    assert.ok((await write(FILTERED, { minNews: 0 })).every(({ reason }) => reason !== 'no news'));
    assert.ok((await write(PLAIN.slice(0, 2), { minConfidence: 1 })).every(({ reason }) => reason === 'needs review'));
  });
}
