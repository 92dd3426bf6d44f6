/** Writing a headline for a pasted post, showing how it came about, and approving it. */
import { call } from './api.js';
import { byId, element, withShare } from './dom.js';

/** Model-written. */
const EXAMPLES = {
  en: 'The port authority will close the Mill Lane ferry terminal for 14 weeks from March after divers found cracks in its pier, officials said on Friday ⛴️ https://example.com/ferry #travel',
  zh: '#出行提醒# 滨江有轨电车3号线将于9月16日正式开通，线路沿江设站15座，开通后从老码头到高铁站的时间将缩短一半[鼓掌] https://example.com/tram',
};
const FEW = 5;
const percent = (share) => `${Math.round(share * 100)}%`;

/** The post whose result is on show. The box above may have been edited since. */
let shownText;
let approvedId;

function showGate({ gate = [], language }) {
  const shares = gate.map(({ kept }) => kept);
  // The scale spans this post's words, but never so little that rounding would look like a choice.
  const most = Math.max(...shares);
  const least = Math.min(...shares, most - 0.1);
  byId('least').textContent = percent(Math.max(least, 0));
  byId('most').textContent = percent(most);
  const words = gate.flatMap(({ word, kept }) => [
    withShare(element('span', { title: `${percent(kept)} kept` }, word), (kept - least) / (most - least)),
    language === 'en' ? ' ' : '',
  ]);
  byId('gate').replaceChildren(...words);
  byId('gate-part').hidden = gate.length === 0;
}

function showCandidates(candidates, all) {
  const best = Math.max(...candidates.map(({ score }) => score)) || 1;
  const rows = candidates.slice(0, all ? undefined : FEW).map(({ headline, score }) => {
    const bar = withShare(element('span', { className: 'bar' }), score / best);
    return element('li', {}, element('span', {}, headline), bar, element('data', { value: score }, score.toFixed(2)));
  });
  byId('candidates').replaceChildren(...rows);
  byId('no-candidates').hidden = candidates.length > 0;
  Object.assign(byId('more'), {
    hidden: candidates.length <= FEW,
    textContent: all ? `Show ${FEW}` : `Show all ${candidates.length}`,
    onclick: () => showCandidates(candidates, !all),
  });
}

function setHeadline(headline) {
  byId('headline').value = headline;
  fitHeadline();
}

function fitHeadline() {
  const box = byId('headline');
  box.style.height = '0';
  box.style.height = `${box.scrollHeight + 2}px`;
}

function showApproval(message, id) {
  approvedId = id;
  byId('approval').textContent = message;
  byId('withdraw').hidden = id === undefined;
}

/** With no `retrieve` stage a result has no candidates, and a generator that takes no template picks none of them. */
function usesTemplates({ candidates, template }) {
  return candidates !== undefined && (candidates.length === 0 || template !== null);
}

function show(result) {
  const { headline, confidence, fallback, language, alternatives = [], candidates = [] } = result;
  byId('result').hidden = false;
  for (const id of ['headline', 'alternatives', 'gate', 'candidates']) byId(id).lang = language;
  setHeadline(headline);
  byId('facts').textContent = fallback ? "the post's own lead words" : `confidence ${confidence.toFixed(2)}`;
  const choices = alternatives.length > 0 ? [result, ...alternatives] : [];
  byId('alternatives').replaceChildren(
    ...choices.map((choice) =>
      element('button', { type: 'button', onclick: () => setHeadline(choice.headline) }, choice.headline),
    ),
  );
  showApproval('Correct it if need be. Approved, it guides similar posts.');
  for (const id of ['approval-part', 'candidates-part']) byId(id).hidden = !usesTemplates(result);
  showGate(result);
  showCandidates(candidates, false);
}

/** Runs a form's action once at a time. */
function onSubmit(form, action) {
  const button = form.querySelector('button:not([type])');
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    await action();
    button.disabled = false;
  };
}

onSubmit(byId('compose'), async () => {
  const text = byId('post').value;
  byId('notice').hidden = true;
  try {
    const result = await (await call('POST', 'v1/headlines', { text, explain: true, alternatives: 2 })).json();
    if (result.headline === null) throw new Error(result.reason ?? 'this pipeline stops before it writes');
    shownText = text;
    show(result);
  } catch (error) {
    byId('result').hidden = true;
    Object.assign(byId('notice'), { hidden: false, textContent: `No headline: ${error.message}.` });
  }
});

onSubmit(byId('approve'), async () => {
  try {
    const { id } = await (
      await call('POST', 'v1/templates', { text: shownText, headline: byId('headline').value })
    ).json();
    showApproval('Approved as a template.', id);
  } catch (error) {
    showApproval(`Not approved: ${error.message}.`);
  }
});

byId('withdraw').onclick = () =>
  call('DELETE', `v1/templates/${encodeURIComponent(approvedId)}`).then(
    () => showApproval('The template was withdrawn.'),
    (error) => showApproval(`Not withdrawn: ${error.message}.`, approvedId),
  );

for (const button of document.querySelectorAll('[data-example]')) {
  button.onclick = () => {
    byId('post').value = EXAMPLES[button.dataset.example];
    byId('compose').requestSubmit();
  };
}

byId('post').onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) byId('compose').requestSubmit();
};
// A headline is one line. While Chinese is being typed, Enter belongs to the input method.
byId('headline').onkeydown = (event) => {
  if (event.key === 'Enter' && !event.isComposing) event.preventDefault();
};
byId('headline').oninput = fitHeadline;
addEventListener('resize', fitHeadline);
