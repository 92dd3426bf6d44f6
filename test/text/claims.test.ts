// Every post here is model-written.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { languageOf } from '../../dist/text/language.js';
import { flawOf } from '../../dist/text/rules/claims.js';

const COUNCIL = 'The council voted on Monday to close the bridge, and a new mayor was sworn in.';

const FLAWED: Record<string, [post: string, wrong: string, right: string][]> = {
  'lacks the number': [
    [
      'Three people and 1,200 cattle were rescued from the flood.',
      '4 people rescued',
      '3 people and 1200 cattle rescued',
    ],
    ['临江银行将关闭四十家网点并裁员九百人。', '临江银行将关闭五十家网点', '临江银行将关闭40家网点'],
  ],
  'lost its sign': [
    [
      'Temperatures in Brill fell to -12C overnight, the lowest in 30 years.',
      'Temperatures in Brill fall to 12C',
      'Temperatures in Brill fall to -12C',
    ],
    ['漠北今晨气温降至零下35度。', '漠北气温降至35度', '漠北气温降至-35℃'],
  ],
  'lost its scale': [
    ['The firm was fined $1.5 million on Monday.', 'Firm fined $1.5', 'Firm fined $1.5m'],
    ['橡果支付昨天被罚900万元。', '橡果支付被罚900元', '橡果支付被罚900万元'],
  ],
  'lost its unit': [
    [
      'Support for the party rose by 4 percentage points.',
      'Support for party rises 4%',
      'Support for party rises 4 points',
    ],
    ['该公司获得了3亿美元融资。', '公司获3亿元融资', '公司获3亿美元融资'],
  ],
  'lost its bound': [
    [
      'Up to 300 jobs will go at the plant, which has at least 900 staff.',
      '300 jobs to go at plant',
      'Up to 300 jobs to go at plant with 900 staff',
    ],
    ['这场暴雨中全县转移群众近2万人。', '全县转移群众2万人', '全县转移群众近2万人'],
  ],
  'adds a negation': [
    [
      'The missing boy was found safe. Police asked people not to share old appeals.',
      'Missing boy not found',
      'Police ask people not to share appeals',
    ],
    ['砺锋机械今天在主板上市。', '砺锋机械没有上市', '砺锋机械上市'],
  ],
  'cut short': [
    [
      "Close to half of the county's flooded homes are in three towns, Brill, Alden and…",
      'Flooded homes are in Brill',
      'Flooded homes are in three towns',
    ],
    ['大桥今晨恢复通车，交警表示货车仍然…', '交警表示货车恢复通车', '大桥今晨恢复通车'],
  ],
  possessor: [
    [
      "Senator Paul Dray's driver was fined for speeding on Sunday.",
      'Paul Dray fined for speeding',
      "Paul Dray's driver fined for speeding",
    ],
    [
      'The brother of Mayor Alice Fenn was arrested on Friday.',
      'Mayor Alice Fenn arrested',
      "Alice Fenn's brother arrested",
    ],
    [
      '演员林小舟的经纪人因涉嫌诈骗被警方刑事拘留。',
      '演员林小舟涉嫌诈骗被刑事拘留',
      '演员林小舟的经纪人涉嫌诈骗被刑事拘留',
    ],
  ],
  'drops an exception': [
    [
      'All ferries from Brill are cancelled on Friday, apart from the mail boat.',
      'All ferries from Brill cancelled on Friday',
      'All ferries from Brill cancelled apart from mail boat',
    ],
    [
      '除儿童馆外，青川市图书馆所有阅览室周五闭馆。',
      '青川市图书馆所有阅览室周五闭馆',
      '除儿童馆外，青川市图书馆所有阅览室闭馆',
    ],
  ],
  'whose advice': [
    [
      'The county should sell its airport, a business group said on Monday.',
      'County should sell its airport',
      'County should sell its airport, business group says',
    ],
    ['青川商会认为，市里应该出售机场。', '市里应该出售机场', '青川商会：市里应该出售机场'],
  ],
  'not closed': [
    [
      "'Norma' has regained hurricane strength, the islands' office said.",
      "Norma' regains hurricane strength",
      "'Norma' regains strength, islands' office says",
    ],
    ['新片《深井》今天在全国上映。', '深井》今天上映', '《深井》今天上映'],
  ],
  'mid-phrase': [
    [COUNCIL, 'Council votes to close the', 'New mayor sworn in'],
    ['市场监管局今天查处了一批违法行为和商家。', '市场监管局查处违法行为和', '市场监管局查处违法行为'],
  ],
  'is left in it': [
    [COUNCIL, '@ Council votes to close bridge', 'Council votes to close bridge'],
    ['【大桥恢复通车】交警今晨发布消息。', '【大桥恢复通车】', '大桥恢复通车'],
  ],
};

for (const [reason, cases] of Object.entries(FLAWED)) {
  test(`a flaw is found: ${reason}`, () => {
    for (const [post, wrong, right] of cases) {
      const language = languageOf(post)!;
      assert.match(flawOf(post, wrong, language) ?? wrong, new RegExp(reason));
      assert.equal(flawOf(post, right, language), undefined, right);
    }
  });
}

test('a handle is refused even without its @', () => {
  const post = 'The food bank and brill_helpers opened a kitchen on Monday.';
  assert.match(flawOf(post, 'Food bank and brill_helpers open kitchen', 'en'), /handle/);
  assert.equal(flawOf(post, 'Food bank opens kitchen', 'en'), undefined);
});
