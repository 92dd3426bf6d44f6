/** Finds the phrases that a headline took from its post, each of which another post may fill otherwise. */
import { hasNews, type Span, type Token } from './lexicon.js';

/** A run of the headline's tokens. */
export interface Slot extends Span {
  /** The first few places in the post at which the run starts. */
  sources: number[];
}

const MOST_SOURCES = 3;

/** The runs that both have, the longest first. */
function sharedRuns(headline: readonly Token[], post: readonly Token[]): Slot[] {
  const runs: Slot[] = [];
  for (let from = 0; from < headline.length; from++) {
    let sources = [...post.keys()];
    for (let to = from + 1; to <= headline.length; to++) {
      sources = sources.filter((at) => post[at + to - 1 - from]?.lemma === headline[to - 1].lemma);
      if (sources.length === 0) break;
      runs.push({ from, to, sources: sources.slice(0, MOST_SOURCES) });
    }
  }
  const taken: Slot[] = [];
  for (const run of runs.toSorted((a, b) => b.to - b.from - (a.to - a.from))) {
    if (!taken.some(({ from, to }) => from < run.to && run.from < to)) taken.push(run);
  }
  return taken.toSorted((a, b) => a.from - b.from);
}

/** Cut from a longer word, these still say something that another post may change: a direction, or a place. */
const TELLING = /[涨跌升降增减京津苏浙川黑吉辽蒙宁青藏疆港澳台深杭美英法德日韩俄印意伊乌泰越欧]/;

/** A lone character of a longer word, such as 出 of 推出 or 官 of 官方, is shared only by chance. */
function isChance({ from, to, sources: [source] }: Slot, headline: readonly Token[], post: readonly Token[]): boolean {
  const isInWord = (tokens: readonly Token[], at: number): boolean => tokens[at].joined || tokens[at + 1]?.joined;
  const { text, kind } = headline[from];
  if (to > from + 1 || !/\p{sc=Han}/u.test(text) || kind === 'number') return false;
  return isInWord(headline, from) || (isInWord(post, source) && !TELLING.test(text));
}

/** Within a run these part nothing: a name may hold them, as 江以宁 and Saint-Aubin do. */
const LINK = /^[-·\p{sc=Han}]$/u;

const groupOf = ({ kind }: Token): string => (kind === 'time' || kind === 'verb' || kind === 'speech' ? kind : 'noun');

/** A run is parted at small words and marks, which stay as the editor wrote them, and around times and verbs. */
export function slotsOf(headline: readonly Token[], post: readonly Token[]): Slot[] {
  return sharedRuns(headline, post).flatMap((run) => {
    const tokens = post.slice(run.sources[0], run.sources[0] + run.to - run.from);
    const slots: Slot[] = [];
    let group: string | undefined;
    tokens.forEach((token, at) => {
      if (group && LINK.test(token.text) && (token.kind === 'small' || token.kind === 'mark')) return;
      const own = hasNews(token) ? groupOf(token) : undefined;
      if (own && own !== group)
        slots.push({ from: run.from + at, to: 0, sources: run.sources.map((each) => each + at) });
      if (own) slots.at(-1)!.to = run.from + at + 1;
      group = own;
    });
    return slots.filter((slot) => !isChance(slot, headline, post));
  });
}
