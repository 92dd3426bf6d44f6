/** The live stream of results, and each stage's rate and lag. */
import { call } from './api.js';
import { byId, element } from './dom.js';

const KEPT = 40;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Newest first. Headlines have their own list, since on a real feed most posts are filtered. */
let recent = { headlines: [], everything: [] };
/** What was on show when the stream was paused. */
let frozen;
let drawing = false;

function row({ headline, reason, language, confidence, fallback, status }) {
  const note = fallback ? 'lead' : (confidence?.toFixed(2) ?? '');
  const words = headline ?? (reason ? `${status}: ${reason}` : status);
  return element(
    'li',
    { className: status },
    element('span', { className: 'language' }, language ?? '–'),
    element('span', { className: 'words', lang: headline ? language : 'en' }, words),
    element('data', { title: fallback ? "The post's own lead words" : 'Confidence' }, note),
  );
}

function draw() {
  drawing = false;
  const shown = (frozen ?? recent)[byId('everything').checked ? 'everything' : 'headlines'];
  byId('stream').replaceChildren(...shown.map(row));
  byId('idle').hidden = shown.length > 0;
}

function without(id, { headlines, everything }) {
  const isOther = (result) => result.id !== id;
  return { headlines: headlines.filter(isOther), everything: everything.filter(isOther) };
}

/** An edit replaces its post's headline, and a deletion takes it away, even while paused. */
function receive(result) {
  recent = without(result.id, recent);
  if (frozen && result.reason === 'deleted') frozen = without(result.id, frozen);
  for (const list of result.headline ? Object.values(recent) : [recent.everything]) {
    if (list.unshift(result) > KEPT) list.pop();
  }
  if (!drawing && (!frozen || result.reason === 'deleted')) drawing = Boolean(setTimeout(draw, 100));
}

function showConnection(state) {
  Object.assign(byId('connection'), { textContent: state, className: `quiet ${state}` });
}

/** Uses `fetch`, because an `EventSource` cannot send the token in a header. */
async function listen() {
  const reader = (await call('GET', 'v1/results')).body.pipeThrough(new TextDecoderStream()).getReader();
  showConnection('connected');
  let rest = '';
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    const lines = (rest + next.value).split('\n');
    rest = lines.pop();
    for (const line of lines) if (line.startsWith('data: ')) receive(JSON.parse(line.slice('data: '.length)));
  }
}

async function showStages() {
  if (document.hidden) return;
  const { stages } = await (await call('GET', 'v1/status')).json();
  const cell = (value, className = '') =>
    element('td', { className }, value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 }));
  const rows = stages.map(({ stage, members, rate, lag }) =>
    element(
      'tr',
      {},
      element('th', { scope: 'row' }, stage),
      cell(members, members > 0 ? '' : 'behind'),
      cell(rate),
      cell(lag, lag > 1000 ? 'behind' : ''),
    ),
  );
  byId('stages').replaceChildren(...rows);
  byId('stages').className = '';
}

async function everySecond(action, onFailure) {
  for (;;) {
    await action().catch(onFailure);
    await sleep(1000);
  }
}

byId('everything').onchange = draw;
byId('pause').onclick = ({ target }) => {
  frozen = frozen ? undefined : structuredClone(recent);
  target.textContent = frozen ? 'Resume' : 'Pause';
  draw();
};

everySecond(
  () => listen().finally(() => showConnection('reconnecting')),
  () => {},
);
everySecond(showStages, () => (byId('stages').className = 'stale'));
