/** Reads the figures in Chinese text, in digits or in characters. */
import { type Figure, unitNames } from '../../rules/figures.js';

const DIGITS = new Map([...'零一二三四五六七八九'].map((digit, i) => [digit, i])).set('两', 2).set('〇', 0);
const PLACES = new Map(Object.entries({ 十: 10, 百: 100, 千: 1e3, 万: 1e4, 亿: 1e8 }));
const UNITS =
  unitNames(`%, 个百分点, 成, 倍, 美元 美金, 欧元, 日元, 港元 港币, 英镑, 元 块, 公里 千米, 平方米 平米 ㎡, 厘米, 毫米, 米, 公斤 千克, 斤, 吨, 亩, 公顷,
  ℃ 摄氏度 度 °, 小时 个小时, 分钟, 秒, 天 日 号, 个月 月, 岁 周岁`);
const FIGURE = new RegExp(
  String.raw`(?:(?<under>(?<![最附靠])近|不到|不足|不满|不超过|最[高多长]可?[达罚领获]?|至多|(?<!不)低于|(?<!不)少于)|(?<over>超过?|逾|突?破|高于|多于|(?<loose>至少)))?(?<sign>(?<![\w%日时月年℃点])[-−]|零下|负)?` +
    String.raw`(?<percent>百分之)?(?:(?<![\d.])(?<digits>\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,20}(?:\.\d{1,20})?)|(?<numeral>[零〇一二两三四五六七八九十百千][零〇一二两三四五六七八九十百千]{0,11}))` +
    String.raw`(?<more>[多余])?(?<scale>[十百千]?[万亿]{1,2}|[百千](?![米克]))?(?<moreAfter>[多余])?(?<unit>${[...UNITS.keys()].sort((a, b) => b.length - a.length).join('|')})?(?=(?<counter>[人名例个家辆起次位只架座所条件年])?(?<above>以上)?)`,
  'g',
);

function valueOf(numeral: string): number {
  let total = 0;
  let digits = 0;
  for (const character of numeral) {
    const place = PLACES.get(character);
    if (place) total += (digits || 1) * place;
    digits = place ? 0 : digits * 10 + DIGITS.get(character)!;
  }
  return total + digits;
}

export function figuresOf(text: string): Figure[] {
  return Array.from(text.matchAll(FIGURE), ({ groups }): Figure => {
    const { sign, percent, digits: written, numeral, scale = '', unit, counter } = groups!;
    const { under, over, loose, more, moreAfter, above } = groups!;
    const digits = written ? Number(written.replaceAll(',', '')) : valueOf(numeral);
    return {
      text: (written ?? numeral) + scale,
      digits,
      value: [...scale].reduce((value, place) => value * PLACES.get(place)!, digits),
      negative: Boolean(sign),
      unit: percent ? '%' : UNITS.get(unit),
      bound: under ? 'under' : over || more || moreAfter || above ? 'over' : undefined,
      loose: Boolean(loose),
      // Numerals are also in names and idioms, and a headline may count the post's items itself.
      vague: Boolean(numeral) && (digits < 3 || !(unit || counter || scale) || /^[百千]$/.test(numeral)),
    };
  });
}
