/** Cleaning Chinese: titles, topics, mentions, Weibo's own additions, and the spaces that stand for commas. */
import { SPACE_BY_HAN } from '../../cleaning/characters.js';
import { closeGaps, GAP, REPLY, sidesOf } from '../../cleaning/gaps.js';

// Patterns here come before simplifying, so they spell both scripts.
/** A label with one of these words says how the post is to be taken. */
export const MEANINGFUL =
  /[谣謠]|不[实實]|[网網][传傳]|[传傳][闻聞言]|假(?:的|消息|新[闻聞]|[设設]|如)|[虚虛][假构構]|造假|求[证證]|核[实實查]|查核|[证證][实實]|存疑|更正|勘[误誤]|[误誤][传傳读讀]|[错錯][误誤]|澄清|演[练練习習]|模[拟擬]|小[说說]|段子|[恶惡]搞|愚人[节節]|玩笑|[旧舊][闻聞]|[预預][测測]|[讽諷]刺|[骗騙]局|[别別勿]信|[历歷]史上的今天/;
const CALL =
  '快[讯訊]|[简簡][讯訊]|速[报報递遞看]|突[发發]|重磅|最新|[刚剛]{2}|[独獨]家|[紧緊]?急|消息|好消息|[关關]注|注意|提醒|正在|不[间間][断斷]|直播|[视視][频頻]|[组組]?[图圖]|[现現][场場]|[转轉][发發起存]?|[扩擴]散?|周知|[传傳][递遞]|收藏|快?看|必看|定了|官宣|[权權]威|[发發]布|[头頭][条條]|要[闻聞]|今日|[热熱][点點]|投票';
/** Opens a title, and only calls for attention or names a column. */
const OPENER = new RegExp(String.raw`^\s*(?:(?:${CALL}){1,4}(?:[！!：:]+|\s*$)|[^丨|｜#]{1,7}[丨|｜])`);
const TITLE = /^((?:\s|#[^#\n【】]{1,40}#|\[[^[\]]{1,8}\])*)【([^【】]{1,120})】/;
/** A topic of this many characters is a statement, where a shorter one is a subject. */
const STATEMENT = 8;

const ANSWERING = /^\s*回[复覆]@[^\s:：]{1,30}[:：]/;
const READ_ON = /(?:\.{3}|…{1,2}) ?(?:全文[:：]?(?=\s|$)|展[开開](?:全文)? ?c?(?=\s|$))|展[开開]全文 ?c?\s{0,9}$/g;
const CHROME = new RegExp(
  [
    String.raw`^\s*(?:转发微博|轉發微博)|收起全文 ?d?|O?[网網][页頁][链鏈][接結]|[↓↑]+|\[[组組][图圖]共\d{1,2}[张張]\]`,
    String.raw`[^\s。！？，】）#]{1,20}的(?:微博|秒拍)(?:[视視][频頻]|直播|投票)(?: \.)?(?=\s|$)`,
    String.raw`[（(](?:(?:分享自|[来來]自|via) ?@|[^()（），。]{0,8}[记記]者)[^()（），。]{1,40}[)）]`,
    String.raw`(?<=\s)(?:\S{1,30} [显顯]示地[图圖]|[显顯]示地[图圖]|原[图圖]|查看[图圖]片)(?=\s|$)`,
    String.raw`(?<= )\p{sc=Han}{2,4}·[^\s，。！？]{2,20}\s{0,9}$`,
  ].join('|'),
  'gu',
);
const EMOTICON = /\[(\p{sc=Han}[\p{sc=Han}a-zA-Z]{0,5}|[a-zA-Z]{2,8}\p{sc=Han}{0,4}|666)\]/gu;
/** Chinese has no spaces, so a name's end is known only where a space or a mark follows it. */
const MENTIONS = / ?(?<![a-z\d.](?=@[a-z\d-]{1,63}\.[a-z]))(?:@[\p{L}\p{N}_·-]{1,30} {0,3}){1,20}/giu;
const TOPIC = / ?(?<![\d#])#([\p{L}\p{N}《“][^#\n，。]{0,39}?)(?:\[[^[\]]{2,3}\])?(?<! )#( ?)/gu;
const TAG = /(?<=^|\s)#([\p{L}_][\p{L}\p{N}_]{0,29})(?=\s|$)/gu;
const CARRIES_ON =
  /^ ?(?:[是的在将將已于於被和与與及也又，、：]|位[于於]|[导導]致|造成|引[发發起]|表示|宣布|[发發][布佈]|回[应應]|正式)/;
const LEADS_ON = /[的在于於和与與及对對向从從为為是了据據由把被给給到]$|[导導]演|演[员員]|[记記]者|感[谢謝]$/;
const POINTER =
  /[，,]?(?<=[。！？，,])(?:[详詳]情)?(?:[请請]?(?:[详詳]?[见見]|戳|[点點][击擊])|[详詳]情?|全文|原文|[链鏈]接)[:：]? ?\t/g;
const SENTENCE_START = /(?:^|[。！？!?…】#\n\t]”?) *$/;

/** Spaces between clauses. Beside a figure they are that only if the figure's other side has none. */
const PAUSE =
  /(?<=[\p{sc=Han}”》）])\s+(?=[\p{sc=Han}“《]|\d[\d.]{0,12}\p{sc=Han})|(?<=\p{sc=Han}[\d.]{1,12}%?)\s+(?![万萬亿億元人个個名例年月日时時岁歲])(?=\p{sc=Han})/gu;
const ELLIPSIS = /[，、；：,\s]{0,4}(?:…|\.{3}|。{3})[.…。]{0,9}$/;

function settleMentions(run: string, at: number, text: string): string {
  const { before, after } = sidesOf(text, at, run, 4);
  const names = run
    .split('@')
    .slice(1)
    .map((name) => name.trim());
  const ends = /^[\n\t)）]|^$/.test(after);
  // With nothing to end it, the last "name" may hold the rest of the sentence.
  const runsOn = !run.endsWith(' ') && /\p{sc=Han}{9}/u.test(names.at(-1)!);
  if (runsOn || LEADS_ON.test(before)) return names.join('、');
  if (ends || (names.length > 1 && SENTENCE_START.test(before))) return GAP;
  const addressed = SENTENCE_START.test(before) && /^\w+$/.test(names[0]) && !CARRIES_ON.test(after);
  return addressed ? GAP : names.join('、');
}

/** A topic that stands apart goes, unless it is all the news or says how to take it: a short such one joins `labels`. */
function withoutTopics(text: string, labels: Set<string>): string {
  const bare = !/\p{sc=Han}/u.test(text.replace(/#[^#]{1,40}#/g, ''));
  function apart(words: string): string {
    const meaningful = MEANINGFUL.test(words);
    if (words.length >= STATEMENT && (meaningful || bare)) return `${GAP}${words}。`;
    if (meaningful) labels.add(words);
    return GAP;
  }
  return text
    .replaceAll('##', `#${GAP}#`)
    .replace(TOPIC, (topic, words: string, space: string, at: number, all: string) => {
      const { before, after } = sidesOf(all, at, topic, 4);
      if (SENTENCE_START.test(before)) {
        const runsOn = !space && /^\p{L}/u.test(after) && !MEANINGFUL.test(words);
        if (CARRIES_ON.test(after) || /^[。！？]/.test(after)) return words;
        return runsOn ? words + (words.length >= STATEMENT ? GAP : '') : apart(words);
      }
      const ends = /^\s*(?:#|$)/.test(after);
      const needed = LEADS_ON.test(before) || /[，：、]$/.test(before);
      if (ends && !needed && (topic.startsWith(' ') || MEANINGFUL.test(words))) return apart(words);
      return words + (space && words.length >= STATEMENT && !CARRIES_ON.test(after) ? GAP : '');
    })
    .replace(TAG, (_, words: string) => apart(words));
}

function withCommas(text: string): string {
  const spaced = text
    .replace(/(?<=[\p{L}\p{N}%])[ \t]{0,9}\n[ \t]{0,9}\n(?=\s{0,9}\S)/gu, '。')
    .replace(/\s+/g, ' ')
    .trim();
  // Text that has been split into words has a space every few characters.
  const segmented = spaced.split(' ').length > Math.max(4, spaced.length / 4);
  return (segmented ? spaced : spaced.replace(PAUSE, '，')).replace(SPACE_BY_HAN, '');
}

function settle(text: string, labels: Set<string>): string {
  let post = withoutTopics(text, labels).replace(EMOTICON, (_, code: string) => {
    if (MEANINGFUL.test(code)) labels.add(code);
    return GAP;
  });
  post = post.replace(CHROME, GAP);
  if (post.includes('@')) post = post.replace(MENTIONS, settleMentions);
  return withCommas(closeGaps(post, POINTER));
}

function titleWords(written: string, labels: Set<string>): string {
  let title = written
    .replaceAll('##', '# #')
    .replace(/#([^#]{1,40})#( ?)/g, (_, words: string, space: string, at: number, all: string) => {
      const { after } = sidesOf(all, at, `#${words}#`, 4);
      return words + (words.length < STATEMENT && CARRIES_ON.test(after) ? '' : space);
    });
  for (let opener; (opener = OPENER.exec(title)?.[0]) && !MEANINGFUL.test(opener);) title = title.slice(opener.length);
  title = settle(title, labels);
  if (title.length > 5 || !MEANINGFUL.test(title)) return title;
  labels.add(title.replace(/[！!：:]+$/, ''));
  return '';
}

/** A title is the first bracket that holds more than a label or, failing that, a long topic that opens the post. */
function splitTitle(text: string, labels: Set<string>): { title: string; body: string } {
  let body = text;
  for (let tries = 0, match; tries < 3 && (match = TITLE.exec(body)); tries++) {
    for (const words of match[1].split(/[#[\]\s]+/)) if (MEANINGFUL.test(words)) labels.add(words);
    const title = titleWords(match[2], labels);
    body = body.slice(match[0].length);
    if (title) return { title, body };
  }
  const topic = /^\s*#([^#\n[\]]{1,40})#/.exec(body);
  const rest = body.slice(topic?.[0].length);
  if (!topic || topic[1].length < STATEMENT || CARRIES_ON.test(rest)) return { title: '', body };
  return { title: titleWords(topic[1], labels), body: rest };
}

/** A figure or a Latin word at the cut may be half of one. */
function markCut(text: string): string {
  if (!ELLIPSIS.test(text.slice(-20))) return text;
  return `${text
    .replace(ELLIPSIS, '')
    .replace(/[，、；：（“《]?[\w.]{0,30}$/, '')
    .replace(/#(?=[^#，。]{0,40}$)/, '')}…`;
}

export function cleanChinese(text: string): string {
  const labels = new Set<string>();
  const { title, body } = splitTitle(text.replace(ANSWERING, '').replace(READ_ON, '…'), labels);
  const words = markCut(settle(body, labels).replace(/^[，。：；、]+/, ''));
  if (!/\p{L}/u.test(title + words)) return '';
  const untold = [...labels].filter((each) => !title.includes(each));
  const label = untold.slice(0, 3).join('，');
  const opening = label ? `${label}：` : '';
  if (title) return `【${opening}${title}】${words}`;
  return (ANSWERING.test(text) ? REPLY : '') + opening + words;
}
