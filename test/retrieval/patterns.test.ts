// Carrying an approved headline's form to another post. The examples are model-written, and guided the aligner.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Approvals } from '../../dist/retrieval/approvals.js';
import { clean } from '../../dist/text/cleaning/clean.js';

function approvalsOf(text, headline) {
  const post = clean(text);
  const approvals = new Approvals(post.language);
  approvals.set('a', post, headline, headline);
  return approvals;
}

/** An approved post and headline, then other posts with what each should get. */
const CASES = [
  ['考古人员在青屿遗址新发现汉代墓葬28座。', '青屿遗址新发现28座汉墓', ['考古人员在凤台遗址新发现唐代墓葬15座。']],
  [
    '五一假期，青屿景区共接待游客46万人次，同比增长15%。',
    '青屿景区五一迎客46万人次',
    ['国庆假期，凤台景区共接待游客82万人次，同比增长7%。', '凤台景区国庆迎客82万人次'],
    ['春节假期，凤台景区预计接待游客30万人次，同比增长10%。'],
  ],
  [
    'Furniture chain Alden Stores filed for bankruptcy protection on Sunday, listing debts of $780 million.',
    'Alden Stores files for bankruptcy',
    [
      'Toy maker Corvex filed for bankruptcy protection on Friday, listing debts of $340 million.',
      'Corvex files for bankruptcy',
    ],
    ['Toy maker Corvex emerged from bankruptcy protection on Friday, having shed debts of $340 million.'],
  ],
  [
    'Unnamed sources claim that Alden Bank has closed 36 branches in Wales.',
    'Alden Bank closes 36 branches in Wales',
    ['Unnamed sources claim that Corvex has closed 12 branches in Kent.'],
  ],
  [
    'The unemployment rate fell to 4.1% in February, the labour ministry said.',
    'Jobless rate dips to 4.1% in February',
    ['The unemployment rate declined to 5.3% in October as hiring picked up.', 'Jobless rate dips to 5.3% in October'],
  ],
  [
    'Norvane will move its headquarters from Leeds to York next spring.',
    'Norvane leaving Leeds for York',
    ['Ministers said Granite Peak will move its headquarters from Hull to Bath.', 'Granite Peak leaving Hull for Bath'],
    ['Granite Peak will move its headquarters to Hull from Bath next autumn.'],
  ],
  [
    '歌手江以宁的工作室发表声明，原定周六在成都举行的演唱会取消。',
    '江以宁成都演唱会取消',
    ['歌手陆屹的工作室发表声明，原定周日在太原举行的演唱会取消。', '陆屹太原演唱会取消'],
  ],
  [
    '青屿市气象台今天7时发布暴雨橙色预警信号，预计未来3小时降雨量将达50毫米以上。',
    '青屿发布暴雨橙色预警',
    ['受冷空气影响，朔原市气象台于16时20分发布大风蓝色预警信号，提醒市民防范高空坠物。', '朔原发布大风蓝色预警'],
  ],
  [
    'Alden Bank will close 36 branches next year as more customers move online.',
    'Alden Bank to close 36 branches',
    ['Copperfield will close 112 stores this summer, the retailer said.', 'Copperfield to close 112 stores'],
    ['Copperfield will not close 112 stores this summer, the retailer said.'],
  ],
  [
    'Brill airport cancelled 310 flights on Sunday as a blizzard moved in.',
    '310 flights cancelled at Brill',
    ['Port Orr airport cancelled 85 flights on Tuesday as a typhoon approached.', '85 flights cancelled at Port Orr'],
  ],
  [
    'A bid to shut the Elm Park pool in May succeeded on Monday.',
    'Elm Park pool to shut in May',
    ['A bid to shut the Weir Lane pool in June collapsed on Monday.'],
  ],
  [
    '成都一宗住宅用地今天以32亿元成交，共有9家房企参与竞拍。',
    '成都一宅地32亿元成交',
    ['经过40轮竞价，常州一宗住宅用地今天以8.6亿元成交。', '常州一宅地8.6亿元成交'],
  ],
  [
    'The average price of petrol fell to 142.3p a litre this week.',
    'Petrol falls to 142.3p a litre',
    ['The average price of diesel rose to 155.9p a litre this week.', 'Diesel rises to 155.9p a litre'],
  ],
  [
    'The board backs a plan to shut the Elm Park pool, its chair said.',
    'Elm Park pool to shut',
    ['The board opposes a plan to shut the Weir Lane pool, its chair said.'],
  ],
  [
    'Consumer prices in Norland rose 3.1% in March from a year earlier, the statistics office said on Tuesday.',
    'Norland consumer prices rise 3.1% in March',
    [
      'Consumer prices in South Varia rose 12% in June from a year earlier, the statistics office said on Friday.',
      'South Varia consumer prices rise 12% in June',
    ],
    [
      'Consumer prices in Norland fell 0.4% in April from a year earlier, official data showed.',
      'Norland consumer prices fall 0.4% in April',
    ],
    [
      'Consumer prices in New Norland increased 2% in May from a year earlier, the statistics office said.',
      'New Norland consumer prices rise 2% in May',
    ],
    ['The statistics office denied that consumer prices in Norland rose 9% in March from a year earlier.'],
    ['The statistics office said on Tuesday that it will move to a new building in Norland next year.'],
  ],
  [
    'House prices in Derwent rose 4% in May, according to the land registry.',
    'Derwent house prices up 4%',
    ['House prices in Ash Vale rose 6% in July, according to the land registry.', 'Ash Vale house prices up 6%'],
    ['House prices in Ash Vale fell 6% in July, according to the land registry.'],
  ],
  [
    'Kelby United beat Marsh Town 2-1 at home on Saturday, with Ana Ruiz scoring the winner in the 88th minute.',
    'Ruiz winner gives Kelby 2-1 win over Marsh Town',
    [
      'Marsh Town beat Kelby United 3-2 at home on Sunday, with Joy Okafor scoring the winner in the 71st minute.',
      'Okafor winner gives Marsh Town 3-2 win over Kelby United',
    ],
    ['Orford lost to Marsh Town 0-1 at home on Sunday, with Joy Okafor scoring the winner in the 71st minute.'],
  ],
  [
    'The weather service has issued a yellow warning for heavy rain across Tarn County from 6am on Monday.',
    'Yellow Warning: Heavy Rain in Tarn County',
    [
      'The weather service has issued an amber warning for strong winds across Lake County from 9pm on Friday.',
      'Amber Warning: Strong Winds in Lake County',
    ],
    ['The weather service has lifted a yellow warning for heavy rain across Tarn County from 6am on Monday.'],
  ],
  [
    'Unemployment in the Netherlands stood at 3.6% in January, the labour ministry reported.',
    'Dutch unemployment at 3.6%',
    [
      'Unemployment in the Netherlands stood at 3.8% in February, the labour ministry reported.',
      'Dutch unemployment at 3.8%',
    ],
    ['Unemployment in the Philippines stood at 4.5% in January, the labour ministry reported.'],
  ],
  [
    'Brightwell, a maker of solar tiles, has raised $12 million in a funding round led by Oak Capital.',
    'Brightwell raises $12m',
    [
      'Nimbo, a maker of warehouse robots, has raised $40 million in a funding round led by Fern Partners.',
      'Nimbo raises $40m',
    ],
    ['Nimbo, a maker of warehouse robots, has raised $2 billion in a funding round led by Fern Partners.'],
  ],
  [
    'The council approved a plan to close the Mill Road library, the clerk said.',
    'Mill Road library to close',
    ['The council rejected a plan to close the Park Lane library, the clerk said.'],
  ],
  [
    'The shop sold 5 vans and the depot sold 5 trucks during the spring fair.',
    'Fair brings 5 sales',
    ['The shop sold 7 vans and the depot sold 9 trucks during the spring fair.'],
  ],
  [
    '杭州市气象台7月3日9时发布暴雨黄色预警信号，预计未来6小时部分地区降雨量将达50毫米以上。',
    '杭州发布暴雨黄色预警',
    [
      '哈尔滨市气象台12月21日16时发布暴雪橙色预警信号，预计未来12小时部分地区降雪量将达10毫米以上。',
      '哈尔滨发布暴雪橙色预警',
    ],
    ['苏州市气象台8月1日8时发布高温红色预警信号，请市民注意防暑。', '苏州发布高温红色预警'],
    ['苏州市气象台8月1日8时解除暴雨黄色预警信号，预计未来6小时部分地区降雨量将达5毫米以上。', '苏州解除暴雨黄色预警'],
    ['杭州市图书馆7月3日起延长开放时间，部分阅览室将开放到晚上10时。'],
  ],
  [
    '据北京市统计局消息，3月份全市居民消费价格同比上涨1.2%，其中食品价格上涨2.5%。',
    '北京3月居民消费价格涨1.2%',
    ['据河北省统计局消息，11月份全省居民消费价格同比上涨0.8%，其中食品价格下降0.3%。', '河北11月居民消费价格涨0.8%'],
    ['据南京市统计局消息，4月份全市居民消费价格同比上涨2%，其中食品价格上涨3%。', '南京4月居民消费价格涨2%'],
  ],
  [
    '上海市统计局发布数据，5月全市新房价格环比上涨0.4%。',
    '沪5月新房价格走高0.4%',
    ['上海市统计局发布数据，6月全市新房价格环比上涨0.2%。', '沪6月新房价格走高0.2%'],
    ['成都市统计局发布数据，6月全市新房价格环比上涨0.2%。'],
    ['上海市统计局发布数据，6月全市新房价格环比下跌0.2%。'],
  ],
  [
    '在昨晚结束的联赛第12轮比赛中，青岛海牛主场以2比1战胜大连英博，积分升至第五位。',
    '青岛海牛2比1胜大连英博',
    ['在昨晚结束的联赛第3轮比赛中，长春亚泰主场以3比0战胜梅州客家，积分升至第二位。', '长春亚泰3比0胜梅州客家'],
  ],
  [
    '5月6日14时20分，四川宜宾市珙县发生4.2级地震，震源深度10千米，暂无人员伤亡报告。',
    '四川珙县发生4.2级地震',
    ['9月18日3时05分，云南大理州漾濞县发生3.5级地震，震源深度8千米，当地震感明显。', '云南漾濞县发生3.5级地震'],
  ],
  [
    'Police in Harwick have arrested a 34-year-old man on suspicion of burglary after a break-in on Elm Street on Sunday night.',
    'Man, 34, arrested over Harwick burglary',
    [
      'Police in Port Ellis have arrested a 52-year-old woman on suspicion of arson after a fire on Quay Road on Monday morning.',
      'Woman, 52, arrested over Port Ellis arson',
    ],
  ],
  [
    'Trains between Alder and Brook Cross are suspended until 3pm because of a signal failure, Northline said.',
    'Alder to Brook Cross trains suspended',
    [
      'Trains between Upper Fen and Carse are suspended until 10am because of flooding, Westrail said. Buses are running.',
      'Upper Fen to Carse trains suspended',
    ],
  ],
  [
    'Halden Foods reported a third-quarter profit of $48 million on Thursday, up from $31 million a year ago.',
    'Halden Foods posts $48 million quarterly profit',
    [
      'Corvex reported a first-quarter profit of $1.2 billion on Monday, up from $900 million a year ago.',
      'Corvex posts $1.2 billion quarterly profit',
    ],
  ],
  [
    '因管道施工，城东街道将于6月8日8时至18时暂停供水，请居民提前做好储水准备。',
    '城东街道6月8日停水',
    ['因设备检修，新桥镇将于10月12日9时至17时暂停供水，请居民提前做好储水准备。', '新桥镇10月12日停水'],
  ],
  [
    '华远科技发布公告，公司上半年实现营业收入32.5亿元，同比增长18%，净利润4.1亿元。',
    '华远科技上半年营收增18%',
    [
      '东方明瑞医药发布公告，公司前三季度实现营业收入8.7亿元，同比增长6.2%，净利润9000万元。',
      '东方明瑞医药前三季度营收增6.2%',
    ],
  ],
  [
    '经省委研究决定，王建国同志任临江市委书记，李明同志不再担任该职务。',
    '王建国任临江市委书记',
    ['经省委研究决定，赵敏同志任安平市委书记，周志强同志不再担任该职务。', '赵敏任安平市委书记'],
  ],
  [
    '今天上午，永安大桥正式建成通车，全长3.2公里，两岸通行时间缩短至5分钟。',
    '全长3.2公里 永安大桥通车',
    ['今天下午，青龙湾大桥正式建成通车，全长11公里，两岸通行时间缩短至12分钟。', '全长11公里 青龙湾大桥通车'],
  ],
];

for (const [text, headline, ...others] of CASES) {
  test(`the form of "${headline}" is filled where that is safe, and nowhere else`, () => {
    const approvals = approvalsOf(text, headline);
    assert.deepEqual(
      others.map(([other]) => approvals.closestTo(clean(other))?.filled),
      others.map(([, expected]) => expected),
    );
  });
}

test('of two approvals of one post the later holds, and the earlier again once that is withdrawn', () => {
  const [text, headline] = CASES[0];
  const approvals = approvalsOf(text, headline);
  approvals.set('b', clean(text), 'Later', 'Later');
  assert.deepEqual(approvals.closestTo(clean(text)), { id: 'b', template: 'Later', filled: null, likeness: 1 });
  approvals.delete('b');
  assert.equal(approvals.closestTo(clean(text)).template, headline);
  approvals.delete('a');
  assert.equal(approvals.closestTo(clean(text)), undefined);
});

test('however a post is cut up, a filled form has no number that the post lacks', () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(8), fc.constantFrom('', ' 7 ', ' New ', ',', '江', ' not ')), {
    maxLength: 4,
  });
  const numbersIn = (text) => text.match(/\d+(?:[.,:]\d+)*/g) ?? [];
  const property = fc.property(fc.constantFrom(...CASES), edits, ([text, headline], cuts) => {
    const edited = cuts.reduce(
      (all, [at, cut, put]) => all.slice(0, at % all.length) + put + all.slice((at % all.length) + cut),
      text,
    );
    const post = clean(edited);
    const filled = post.text && approvalsOf(text, headline).closestTo(post)?.filled;
    for (const number of numbersIn(filled ?? ''))
      assert.ok(numbersIn(post.text).includes(number), `${filled} for ${edited}`);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
