/** The Chinese words that patterns turn on. A token is a character, since no dictionary has a post's names. */
import { wordsOf } from '../../text/languages/chinese/words.js';
import { type Kind, type Lexicon, split } from './lexicon.js';

const NUMERAL = '[\\d〇零一二两三四五六七八九十]';

/** Tried in this order. A match counts only if it starts a word, and one character only if it is a word. */
const KINDS: [Kind, RegExp][] = [
  [
    'time',
    new RegExp(
      `\\d+(?:至\\d+)?(?:年(?=\\d|[起底初])|月[份末底初]?|日|时许?|(?<=时\\d+)分)|[今昨明][天日晚晨夜早年]|[去前]年|(?:[本上下]?周|星期)[一二三四五六日末]|[本上下][周月]|[上下中]午|凌晨|傍晚|[晚早夜]间|[近当即]日|日前|[上下]半年|全年|[前第]?${NUMERAL}季度|前${NUMERAL}+个?月`,
      'g',
    ),
  ],
  ['speech', /记者|获悉|了解到?|消息|显示|介绍|表示|宣布|公布|发布|公告|通报|披露|透露|确认|报道|测定|根据|据|称/g],
  [
    'small',
    /已经?|正式|累计|成功|首次|截至|由于|目前|位于|[将于在从自因受经由的了为对以与和及至向被把该其共拟是]|[全本我](?=[省市县区国])/g,
  ],
  [
    'number',
    /[〇零一二两三四五六七八九十]+(?=[百千万亿天名人个年月号位家次级分成倍场轮季期届颗条座辆架起]|$|\P{sc=Han})/gu,
  ],
  ['division', /[省市县区镇]|州(?=\p{sc=Han}{1,4}县)/gu],
];

/** Words that recurring news uses for one another. Each maps to the first of its entry. */
const SYNONYMS = new Map(
  `上涨 增长 增加 上升 上调 提高 调升 攀升,下降 下跌 减少 下滑 下调 降低 调降 回落,获得 夺得 拿下 赢得 斩获 得到 摘得 荣获,
  战胜 击败 力克,突破 超过 超出,逝世 去世 辞世 病逝,举行 举办,建立 缔结,递交 提交,开播 播出,启动 开启,开工 动工,
  打破 刷新,签署 签订,捐赠 捐款,抓获 抓捕,查获 缴获,造成 导致,聘任 任命,开业 开张,收购 购入,实现 完成,达到 升至,
  疏散 转移,暂停 停止,推出 上线,发生 突发`
    .split(',')
    .flatMap((entry) =>
      entry
        .trim()
        .split(' ')
        .map((word, _, [first]): [string, string] => [word, first]),
    ),
);

export const CHINESE: Lexicon = {
  tokensOf(text) {
    const starts = new Set(wordsOf(text).map(({ index }) => index)).add(text.length);
    const kinds: Kind[] = [];
    for (const [kind, words] of KINDS.toReversed()) {
      for (const { 0: word, index } of text.matchAll(words)) {
        const end = index + word.length;
        const isWord =
          kind === 'division' ? starts.has(end) : starts.has(index) && (starts.has(end) || /^[全本我将已]/.test(word));
        if (word.length === 1 && kind !== 'number' && !isWord) continue;
        for (let at = index; at < end; at++) kinds[at] = kind;
      }
    }
    const tokens = split(text);
    tokens.forEach((token, at) => {
      token.kind = kinds[token.start] ?? token.kind;
      const synonym = starts.has(token.start) && SYNONYMS.get(text.slice(token.start, token.start + 2));
      if (synonym) tokens.slice(at, at + 2).forEach((each, i) => (each.key = synonym[i]));
      if (/^[百千万亿]$/.test(token.text) && tokens[at - 1]?.kind === 'number') token.kind = 'number';
      if (token.kind === 'word' && !/\p{sc=Han}/u.test(token.text)) token.kind = 'name';
      token.joined = !starts.has(token.start) && token.kind === tokens[at - 1]?.kind;
    });
    return tokens;
  },
  turns: {
    rise: /涨|[上回调]升|(?<!新)增(?!选)|上调|提高|走[高强]|反弹/,
    fall: /跌|降(?![雨雪水温落])|减|下[滑调]|回落|走[低弱]|贬/,
    win: /胜|击败|力克/,
    loss: /负于|告负|不敌|输给|亏|惜败|失利/,
    draw: /战平|平局|打平/,
    denial: /不(?![少断久超低到仅同])|未(?![来成])|无(?![人线锡])|没|否|拒/,
    end: /取消|解除|终止|撤[销回]|驳回|推迟|延期|叫停|放弃|失败|截止|免[予于]/,
    resumption: /恢复/,
    chance: /计划|有望|或将|可能|建议|呼吁|力争|目标|传闻|网传|申请|有意|考虑|洽谈|征求|原定|如果|若|申报|提名|险些/,
  },
  reversal: /[，。；](?:但|不过|然而|却|可是)|实为|系误|有误/,
  clauseEnd: /^[,;!?，；。！？：】]$/,
  /** The short names of provinces and cities that their full names do not hold, and dynasties. */
  mayName: ({ text }) => /[沪渝冀豫湘皖鲁赣鄂桂晋闽粤琼滇黔陇蓉穗秦汉唐宋]/.test(text),
  inflect: () => undefined,
  leastWording: 4,
};
