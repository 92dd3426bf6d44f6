/** An evaluation as one HTML page that loads nothing and runs nothing. */
import { basename } from 'node:path';
import { html, raw } from 'hono/html';
import { mapValues } from '../map-values.js';
import { Random } from '../models/ops/random.js';
import { mean, type Rouge } from '../text/rouge.js';
import { bootstrap } from './bootstrap.js';
import { type Html, lineChart } from './chart.js';
import type { Evaluation } from './evaluate.js';
import { type Judged, type System, SYSTEMS } from './judge.js';
import { RANGES, type Studied } from './study.js';

const SAMPLES = 25;
const MEASURES = { 'ROUGE-1': 'rouge1', 'ROUGE-2': 'rouge2', 'ROUGE-L': 'rougeL' } as const;
const STYLE = `:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem } svg { width: 100%; max-width: 36rem; margin-top: 1rem } small { opacity: 0.65 }
dt { font-weight: 600; margin-top: 0.5rem } dd { margin: 0 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: 0.35rem 0.6rem; border-bottom: 1px solid #8884; overflow-wrap: anywhere }`;

const RANGE = 'Range: the number of top hits';

/** What was evaluated, as the user named it. */
export interface Subject {
  corpus: readonly string[];
  pipeline: string;
}

type Term = [name: string, meaning: string];

const TERMS: Term[] = [
  ['Pair', "A text from the corpus, and the corpus's own headline for it: the reference."],
  [
    'ROUGE-1, ROUGE-2, ROUGE-L',
    'How much a headline shares with the reference, as F1 from 0 to 100: in single units, in pairs of units, and in their longest common subsequence. A unit is a stemmed English word or a Chinese character. ROUGE does not tell whether a headline is true.',
  ],
  [
    'Interval',
    'The small figures beside a mean: its 95% bootstrap interval. A gain whose interval holds 0 may be chance.',
  ],
  ['Lead', "The text's opening words, taken as the headline: a baseline that needs no model."],
];
const TEMPLATE_TERMS: Term[] = [
  ['Template', 'The headline of a similar text in the index, which guides the generator.'],
  ['Top hits, range', 'The templates that retrieval ranks highest, and how many of them may be chosen from.'],
  [
    'Upper bound',
    'The template is chosen by looking at the reference, which no pipeline can do. It shows the most that a better choice could give.',
  ],
];
const RERANK_TERMS: Term[] = [
  ['Fast Rerank', 'The model that reorders the top hits and picks the template.'],
  ['NDCG', 'Normalised discounted cumulative gain: how near an order is to the best one, from 0 to 1.'],
];

function table(heads: readonly string[], rows: readonly (readonly (string | Html)[])[]): Html {
  return html`<table>
    <tr>
      ${heads.map((head) => html`<th>${head}</th>`)}
    </tr>
    ${rows.map(
      (row) =>
        html`<tr>
          ${row.map((cell) => html`<td>${cell}</td>`)}
        </tr>`,
    )}
  </table>`;
}

function estimate(values: readonly number[], digits = 2): Html {
  if (values.length === 0) return html`no data`;
  const [middle, low, high] = Object.values(bootstrap(values)).map((value) => value.toFixed(digits));
  return html`${middle} <small>${low} to ${high}</small>`;
}

type Row = [name: string, scores: Rouge[]];

function rougeTable(rows: readonly Row[]): Html {
  const cells = (scores: Rouge[]): Html[] =>
    Object.values(MEASURES).map((measure) => estimate(scores.map((each) => each[measure])));
  const scored = rows.map(([name, scores]) => [name, ...cells(scores)]);
  return table(['', ...Object.keys(MEASURES)], scored);
}

function gain(name: string, after: readonly Rouge[], before: readonly Rouge[]): Row {
  return [name, after.map((scores, i) => mapValues(scores, (score, measure) => score - before[i][measure]))];
}

function rougeChart(title: string, rows: readonly Row[]): Html {
  const lines = Object.entries(MEASURES).map(([name, measure]) => [
    name,
    rows.map(([, scores]) => mean(scores.map((each) => each[measure]))),
  ]);
  return lineChart({ title, xLabel: RANGE, yLabel: 'Mean ROUGE (F1)', xs: RANGES, lines: Object.fromEntries(lines) });
}

function rankings(studied: readonly Studied[]): Html {
  const [before, after] = (['retrieved', 'reranked'] as const).map((order) =>
    RANGES.map((_, r) => studied.flatMap((each) => each[order][r] ?? [])),
  );
  const rows = RANGES.map((range, r) => [
    `Top ${range}`,
    estimate(before[r], 3),
    estimate(after[r], 3),
    String(before[r].length),
  ]);
  const means = (lists: number[][]): (number | undefined)[] =>
    lists.map((list) => (list.length > 0 ? mean(list) : undefined));
  const lines = { Retrieval: means(before), 'Fast Rerank': means(after) };
  return html`<h2>Rankings (figure 4)</h2>
    <p>NDCG with each candidate's ROUGE-2 as its gain, over the pairs in which some candidate has any.</p>
    ${table(['', 'Retrieval', 'Fast Rerank', 'Pairs'], rows)}
    ${lineChart({ title: 'How well the top hits are ordered', xLabel: RANGE, yLabel: 'Mean NDCG', xs: RANGES, lines })}`;
}

function systemRow(judged: readonly Judged[], name: System): Row {
  return [SYSTEMS[name], judged.map(({ scores }) => scores[name]!)];
}

function templatesAsHeadlines({ baselines, judged, studied }: Evaluation): Html {
  const chosen = (['topHit', 'mostOverlap', 'reranked'] as const).filter((name) => baselines[name]);
  const optimal = RANGES.map((range, r): Row => [
    `Best of the top ${range} (upper bound)`,
    studied.map((each) => each.optimal[r]),
  ]);
  const random: Row = ['Template: random', studied.map((each) => each.random)];
  return html`<h2>Templates as headlines (table 1)</h2>
    <p>
      Each row scores a template itself as the headline. Table and figure numbers are those of the BiSET paper (Wang,
      Quan and Wang, 2019).
    </p>
    ${rougeTable([random, ...chosen.map((name) => systemRow(judged, name)), ...optimal])}
    ${rougeChart('The best template in each range (upper bound)', optimal)}`;
}

/** With no reranker the top hit guides the headline, whatever the range. */
function guidedHeadlines({ baselines, studied }: Evaluation): Html {
  const guidedFrom = (r: number): Rouge[] => studied.map((each) => each.guided[r]);
  const guided: Row[] = baselines.reranked
    ? RANGES.map((range, r) => [`Reranked from the top ${range}`, guidedFrom(r)])
    : [['Top hit', guidedFrom(0)]];
  const atRandom = studied.map((each) => each.guidedAtRandom);
  return html`<h2>Headlines by template range (table 4)</h2>
    <p>Each row scores the headlines that the generator wrote with such a template.</p>
    ${rougeTable([['Random template', atRandom], ...guided, gain('Gain over a random template', guided.at(-1)![1], atRandom)])}
    ${baselines.reranked && rougeChart('Headlines by template range', guided)}`;
}

function samples({ baselines, judged }: Evaluation): Html {
  const ifGuided = (cell: string): string[] => (baselines.topHit ? [cell] : []);
  const rows = new Random(1)
    .shuffle([...judged])
    .slice(0, SAMPLES)
    .map(({ pair, template, headline }) => [pair.text, ...ifGuided(template), html`<b>${headline}</b>`, pair.headline]);
  return table(['Post', ...ifGuided('Template'), 'Headline', 'Reference'], rows);
}

function counts({ pairs, filtered, withheld, leaked, rejected }: Evaluation): Html {
  const rows: [string, number][] = [
    ['Pairs scored', pairs],
    ['Of those, filtered, and scored 0', filtered],
    ['Of those, withheld by the check, and scored by their suggestions', withheld],
    ['Skipped: malformed records', rejected],
    ['Skipped: the template index holds the same text', leaked.sameText],
    ['Skipped: it holds a near copy with the same headline', leaked.nearCopy],
  ];
  const counted = rows.map(([name, count]) => [name, count.toLocaleString('en')]);
  return table(['Records', 'Count'], counted);
}

function glossary({ baselines, studied }: Evaluation): Html {
  const terms = [
    ...TERMS,
    ...(baselines.topHit ? TEMPLATE_TERMS : []),
    ...(baselines.reranked && studied.length > 0 ? RERANK_TERMS : []),
  ];
  return html`<dl>
    ${terms.map(
      ([name, meaning]) =>
        html`<dt>${name}</dt>
          <dd>${meaning}</dd>`,
    )}
  </dl>`;
}

/** A report gets passed on, so it has files' names and not their folders. */
function subjectOf({ corpus, pipeline }: Subject): Html {
  return html`<p>
    The <b>${basename(pipeline)}</b> pipeline, on <b>${corpus.map((file) => basename(file)).join(', ')}</b>.
  </p>`;
}

export function reportOf(evaluation: Evaluation, subject?: Subject): string {
  const { model, language, baselines, judged, studied } = evaluation;
  const headlines = systemRow(judged, 'headline');
  const lead = systemRow(judged, 'lead');
  const experiments =
    studied.length > 0
      ? [templatesAsHeadlines(evaluation), baselines.reranked && rankings(studied), guidedHeadlines(evaluation)]
      : [];
  return String(
    html`<!doctype html>
      <html lang="en">
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>Evaluation of ${model}</title>
        ${raw(`<style>${STYLE}</style>`)}
        <h1>Evaluation of ${model}</h1>
        ${subject && subjectOf(subject)} ${counts(evaluation)}
        <h2>Terms</h2>
        ${glossary(evaluation)}
        <h2>Headlines</h2>
        ${rougeTable([headlines, lead, gain('Gain over the lead', headlines[1], lead[1])])} ${experiments}
        <h2>A random sample</h2>
        <div lang="${language}">${samples(evaluation)}</div>
      </html>`,
  );
}
