/** How a Chinese post is read for frames and flaws. */
import { CUES, NEGATOR } from './cues.js';
import { figuresOf } from './figures.js';
import { wordsOf } from './words.js';
import { Cues } from '../../rules/cues.js';
import { setOf } from '../../rules/grammar.js';
import type { Framing, Term } from '../profile.js';

/** A Latin word, a number, or a character that starts a pair. */
const TERM = /[a-z]+|\d+(?:\.\d+)?|\p{sc=Han}(?=(\p{sc=Han}))/giu;
const SPEECH =
  /^.*(?:表示|回应|[称说](?!法)|证实|确认|核实|核查|查证|调查|发现|通报|澄清|声明|提醒|指出|强调|认定|辟谣|经查)/;
const ANAPHOR =
  /消息|信息|讯息|说法|传闻|传言|谣言|报道|视频|图片|照片|截图|通知|文件|公告|短信|网?帖子?|文章|内容|新闻|录音|言论|情况|计划|方案|提议|申请|电话|画面|片段|全程|交易|活动|网传|网上|网络|流传|上述|以上|相关|有关|所谓|其实|实际上?|事实上|完全|根本|纯属|纯粹|严重|明显|目前|结果|最终|原来|不过|然而|对此|予以|坚决|已经|官方|警方|[该此这那其一条则种段个些类张份事均都也并却但而是系为属的了已被遭后只过]|[^\p{sc=Han}]/gu;
const ROLES =
  '经纪人|助理|司机|保镖|保姆|秘书|律师|前妻|前夫|妻子|丈夫|老婆|老公|父亲|母亲|爸爸|妈妈|父母|儿子|女儿|哥哥|弟弟|姐姐|妹妹|侄子|侄女|外甥|孙子|孙女|爷爷|奶奶|岳父|岳母|女婿|亲属|[男女]朋?友|朋友|好友|邻居|粉丝|替身|助手|陪练|前?工程师|合伙人|前?员工|前?高管|供应商|承包商|经销商|加盟商|子公司|之[子女父母妻夫弟兄]';
const DANGLING = setOf(
  '的 和 与 及 以及 或 在 将 被 把 从 对 向 为 是 但 而 于 以 已 因 因为 由于 据 并 且 就 也 都 还 又 让 给 对于 关于 根据 如果 但是 已经 正在 表示 称',
);

function termsOf(text: string): Term[] {
  return Array.from(text.matchAll(TERM), (match) => ({
    term: match[0].toLowerCase() + (match[1] ?? ''),
    at: match.index,
  }));
}

function danglingWord(headline: string): string | undefined {
  const word = wordsOf(headline.slice(-12)).at(-1)?.segment ?? '';
  return DANGLING.has(word) ? word : undefined;
}

export const FRAMING: Framing = {
  cues: new Cues(CUES, ''),
  termsOf,
  wordTerms: 2,
  cutTerms: 12,
  stemsOf: (text) => text,
  speech: /[称说：]/,
  turn: /[；;]|(?<!不)但|然而|不过|可是|，(?=同时|对此|经[^，。]{0,8}[核查]|[^，。]{0,12}(?:表示|回[应复]|通报|证实|确认|澄清)|现实中|戏外|目前|实际|其实)/g,
  pause: /[，,：（）~～]/g,
  question: /[?？](?![!！])(?<!(?:知道|记得)[^。？]{0,60}[?？])/g,
  confirmation: /(?<![未不无没待法][^，。]{0,6})(?:证实|属实|坐实|确认|官宣|承认|终审认定|是真的|真的|确有)/g,
  isAnaphor: (phrase) => phrase.replace(SPEECH, '').replace(ANAPHOR, '').length <= 1,
  looksAhead: () => false,
  negator: new RegExp(`没有|${NEGATOR}|否认`),
  limits: {
    exception: { claim: /所有|全部|全线|全面|一律|各|均(?![价线衡])/, limit: /除[^，。]{1,20}外|除外|除了/ },
    adviser: { claim: /应[当该]/, limit: /[称说：]|表示|认为|指出|呼吁|建议/ },
  },
  roles: new RegExp(`${ROLES}|[父母妻夫]`),
  possessive: new RegExp(
    String.raw`(?<owner>\p{sc=Han}{2})(?<![的名位一其他她向和与给对])(?:的|的?一[名位]|(?=经纪人|助理|之|[父母]亲|[妻儿]子|丈夫|女儿|前))(?:前|离职)?(?:${ROLES})(?!.{0,4}(?:表示|[称说]|回应|透露|介绍|证实))`,
    'gu',
  ),
  danglingWord,
  figuresOf,
};
