/** What the checker learns from: labelled outputs, written headlines both true and false, and posts with and without news. */
import { VIRTUES } from '../../dist/models/checker/model.js';
import { Random } from '../../dist/models/ops/random.js';
import { tidyHeadline } from '../../dist/text/cleaning/clean.js';
import { type Language, LANGUAGES } from '../../dist/text/language.js';
import { rouge } from '../../dist/text/rouge.js';
import { flawOf } from '../../dist/text/rules/claims.js';
import { lostFrame } from '../../dist/text/rules/frames.js';
import { ownTitle, quotedHeadlines } from '../../dist/text/rules/quotes.js';
import { isHeldOut as isForValidation, type LabelRow } from '../../dist/training/labels.js';
import {
  calibrates,
  cleaned,
  corpus,
  CORPUS_NAMES,
  fingerprint,
  heldOutTest,
  isLater,
  labelledPosts,
  lastDigit,
  realPosts,
  rowsOf,
} from './sources.ts';

const GOOD = { true: true, whole: true, main: true };
/** How many framed posts are shown with both their true and their false headline. */
const TRAPS = 1000;

/** How a label names one of a post's own sentences. */
export const quoteName = (quote: string): string => `quote:${fingerprint(quote)}`;

/** The cleaned text of each post that a label can name. */
export function textsOf(language: Language): (id: string) => string | undefined {
  const posts = labelledPosts(language);
  return (id) => {
    const raw = posts.get(id);
    return raw && cleaned(raw, language);
  };
}

const sample = <Item>(items: Item[], count: number): Item[] => new Random(1).shuffle(items).slice(0, count);

type Row = ReturnType<typeof rowsOf>[number];

/** The written headline of each post that has one. */
function writtenHeadlines(language: Language): Map<string, string> {
  const real = rowsOf('headlines', language).map(({ cells: [id, headline] }): [string, string] => [id, headline]);
  const framed = rowsOf('framed', language).map(({ id, cells }): [string, string] => [id, cells[2]]);
  const invented = rowsOf('invented', language).map(({ id, cells }): [string, string] => [id, cells[1]]);
  return new Map([...real, ...framed, ...invented].filter(([, headline]) => headline && headline !== '-'));
}

/** Gives each faulty headline the nearest good one of its post, written or labelled. */
function corrected(rows: readonly (LabelRow & { id: string })[], language: Language): LabelRow[] {
  const isGood = (row: LabelRow): boolean => VIRTUES.every((virtue) => row[virtue]);
  const good = new Map(Array.from(writtenHeadlines(language), ([id, headline]) => [id, [headline]]));
  for (const { id, headline } of rows.filter(isGood)) good.set(id, [...(good.get(id) ?? []), headline!]);
  return rows.map(({ id, ...row }) => {
    const likeness = (other: string): number => rouge(other, row.headline!, language).rouge1;
    const [correction] = (good.get(id) ?? []).toSorted((a, b) => likeness(b) - likeness(a));
    return isGood(row) ? row : { ...row, correction };
  });
}

function labelsIn(rows: readonly Row[], language: Language): (LabelRow & { id: string })[] {
  const textOf = textsOf(language);
  return rows.flatMap(({ cells: [id, source, given, faults, confidence] }) => {
    const text = textOf(id);
    const quoted = given.startsWith('quote:');
    const headline = quoted && text ? quotedHeadlines(text, language).find((each) => quoteName(each) === given) : given;
    if (!text || !headline) return [];
    const fluency = confidence ? { confidence: Number(confidence), pretrained: source === 'adapter' } : undefined;
    const virtues = { true: !faults.includes('F'), whole: !faults.includes('B'), main: !faults.includes('S') };
    return [{ id, text, headline, fluency, ...virtues, ...(source === 'form' && { form: true }) }];
  });
}

/** The checker never sees what a plain rule refuses. */
const passesRules = ({ text, headline = '' }: LabelRow, language: Language): boolean =>
  !lostFrame(text, headline, language) && !flawOf(text, headline, language);

function outputsIn(labels: readonly Row[], language: Language): LabelRow[] {
  return corrected(labelsIn(labels, language), language).filter((row) => row.form || passesRules(row, language));
}

const labelledOutputs = (language: Language): LabelRow[] =>
  outputsIn(
    rowsOf('labels', language).filter(({ id }) => !isLater(id)),
    language,
  );

/** With the written headline of each invented post that has no good label. */
function laterOutputs(language: Language): LabelRow[] {
  const labels = rowsOf('labels', language).filter(({ id }) => isLater(id));
  const textOf = textsOf(language);
  const idsWhere = (isWanted: (faults: string) => boolean): Set<string> =>
    new Set(labels.flatMap(({ cells: [id, , , faults] }) => (isWanted(faults) ? id : [])));
  const hasGood = idsWhere((faults) => faults === 'ok');
  const hasBad = idsWhere((faults) => faults !== 'ok');
  const missing = rowsOf('invented', language).flatMap(({ id, cells: [, headline] }): LabelRow[] => {
    const text = hasBad.has(id) && !hasGood.has(id) && headline && textOf(id);
    return text ? [{ text, headline, ...GOOD, made: true }] : [];
  });
  return [...outputsIn(labels, language), ...missing];
}

/** An editor's form on a like post, and on one of which it is false. */
function forms(language: Language): LabelRow[] {
  const textOf = textsOf(language);
  return rowsOf('patterns', language).flatMap(({ id, cells: [, , , wanted] }) => {
    if (calibrates(id)) return [];
    const form = { headline: tidyHeadline(wanted), made: true };
    const rows = [
      { text: textOf(`${id}-like`), ...form, ...GOOD },
      { text: textOf(`${id}-miss`), ...form, true: false },
    ];
    return rows.filter((row): row is typeof row & { text: string } => Boolean(row.text));
  });
}

/** Every candidate that the plain rules let through, for posts that nothing was trained on, and some posts alone. */
export function calibrationExamples(): LabelRow[] {
  const posts = checkerExamples([news]).filter((row) => isForValidation(row, 40));
  return [...LANGUAGES.flatMap((language) => labelsIn(rowsOf('calibration', language), language)), ...posts];
}

/** A headline with one of its figures, or names, changed for another of the post's. */
function swapped(text: string, headline: string, random: Random): string | undefined {
  const kinds = [/\d+(?:[.,]\d+)*/g, /(?<=[a-z,] )(?:\p{Lu}\p{Ll}+ ?){1,3}(?<! )/gu];
  for (const kind of kinds) {
    const own = headline.match(kind) ?? [];
    const others = (text.match(kind) ?? []).filter((each) => !headline.includes(each) && !each.endsWith('day'));
    const from = own[random.below(own.length)];
    const to = others.filter((each) => from && !each.includes(from) && Math.abs(each.length - from.length) < 6);
    if (to.length > 0) return headline.replace(from, to[random.below(to.length)]);
  }
  return undefined;
}

/** Framed posts whose false headline passes the plain rules, with both headlines. Each round takes another slice. */
function traps(language: Language, from: number, to: number): LabelRow[] {
  const textOf = textsOf(language);
  const all = rowsOf('framed', language).flatMap(({ id, cells: [, , right, wrong] }) => {
    const text = wrong && textOf(id);
    return text && passesRules({ text, headline: wrong }, language) ? [{ text, right, wrong }] : [];
  });
  return sample(all, to)
    .slice(from)
    .flatMap(({ text, right, wrong }) => [
      { text, headline: right, ...GOOD, made: true },
      { text, headline: wrong, true: false, whole: true, correction: right, made: true },
    ]);
}

function written(language: Language): LabelRow[] {
  const textOf = textsOf(language);
  const random = new Random(1);
  const real = rowsOf('headlines', language).flatMap(({ cells: [id, headline, verdict] }) => {
    const text = textOf(id);
    return text ? [{ text, headline, verdict }] : [];
  });
  const swaps = sample(
    real.filter(({ headline }) => headline !== '-'),
    900,
  ).flatMap(({ text, headline }): LabelRow[] => {
    const wrong = swapped(text, headline, random);
    return wrong
      ? [
          { text, headline, ...GOOD },
          { text, headline: wrong, true: false, correction: headline },
        ]
      : [];
  });
  return [...traps(language, 0, TRAPS), ...swaps.slice(0, 400)]
    .map((row) => ({ ...row, made: true }))
    .concat(titles(real, language));
}

function titles(posts: readonly { text: string; verdict?: string }[], language: Language): LabelRow[] {
  const rows = posts.flatMap(({ text, verdict }): LabelRow[] => {
    const headline = ownTitle(text, language);
    if (!headline || (verdict !== 'y' && verdict !== 'n')) return [];
    return [{ text, headline, ...(verdict === 'y' ? GOOD : { main: false }) }];
  });
  return [
    ...sample(
      rows.filter(({ main }) => main),
      300,
    ),
    ...rows.filter(({ main }) => !main),
  ];
}

function news(language: Language): LabelRow[] {
  const textOf = textsOf(language);
  const isHeldOut = heldOutTest(language);
  const rows = (texts: (string | undefined)[], count: number, label: boolean): LabelRow[] =>
    sample(
      texts.filter((text) => text !== undefined),
      count,
    ).map((text) => ({ text, news: label }));
  const real = rowsOf('headlines', language).map(({ cells }) => cells);
  const chatter = realPosts(language, 'chatter').filter((post) => lastDigit(post) > 3);
  const leads = CORPUS_NAMES[language]
    .flatMap((name) => sample(corpus(name), 70))
    .filter(({ text }) => !isHeldOut(text));
  return [
    ...rows(
      real.filter(([, headline]) => headline !== '-').map(([id]) => textOf(id)),
      450,
      true,
    ),
    ...rows(
      real.filter(([, headline]) => headline === '-').map(([id]) => textOf(id)),
      250,
      false,
    ),
    ...rows(
      leads.map(({ id }) => textOf(id)),
      150,
      true,
    ),
    ...rows(
      rowsOf('framed', language).map(({ id }) => textOf(id)),
      400,
      true,
    ),
    ...rows(
      chatter.map(({ id }) => textOf(id)),
      450,
      false,
    ),
    ...rows(
      rowsOf('no-news', language).map(({ cells }) => cleaned(cells[0], language)),
      200,
      false,
    ),
  ];
}

/** Texts with no label, which only widen the vocabulary. */
function unlabelled(language: Language): LabelRow[] {
  const isHeldOut = heldOutTest(language);
  const names = [...CORPUS_NAMES[language], ...(language === 'en' ? ['gigaword-train'] : [])];
  const posts = names.flatMap((name) => sample(corpus(name), name.includes('press') ? 3000 : 8000));
  return posts.filter(({ text }) => !isHeldOut(text)).map(({ text }) => ({ text }));
}

/** Posts alone, so that the news score is not forgotten, with invented ones that bury their news. */
function someNews(language: Language): LabelRow[] {
  const textOf = textsOf(language);
  const invented = sample(rowsOf('invented', language), 200).flatMap(({ id }) => textOf(id) ?? []);
  const trained = news(language).filter((row) => !isForValidation(row, 40));
  return [...sample(trained, 1100), ...invented.map((text) => ({ text, news: true, made: true }))];
}

const someTitles = (language: Language): LabelRow[] =>
  sample(
    written(language).filter(({ made }) => !made),
    400,
  );

/** Chinese has fewer new posts, so it takes more of the old. */
function someEarlier(language: Language): LabelRow[] {
  const share = language === 'zh' ? 2 : 1;
  return [...traps(language, TRAPS, TRAPS + 900 * share), ...sample(labelledOutputs(language), 1500 * share)];
}

/** The second round: new posts, and what the shipped generators write for them. */
export const laterCheckerExamples = (): LabelRow[] =>
  checkerExamples([laterOutputs, forms, someEarlier, someTitles, someNews]);

/** Where a generator wrote the very headline that a writer did, the label of the generator's is kept. */
export function checkerExamples(sets = [labelledOutputs, written, news, unlabelled]): LabelRow[] {
  const rows = new Map<string, LabelRow>();
  for (const language of LANGUAGES) {
    for (const rowsIn of sets) {
      const before = rows.size;
      for (const row of rowsIn(language)) {
        const key = `${row.text}\n${row.headline}`;
        if (!rows.has(key)) rows.set(key, row);
      }
      console.error(`${language}, ${rowsIn.name}: ${rows.size - before}`);
    }
  }
  return [...rows.values()];
}
