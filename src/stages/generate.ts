/** The `generate` stage: writes each post's headline, guided by its template if the generator takes one, and checks it. */
import type { Bundle } from '../models/bundle/bundle.js';
import type { Checker } from '../models/checker/checker.js';
import { EndpointWriter } from '../models/endpoint/writer.js';
import { formOf } from '../models/form.js';
import { architectureOf, takesTemplate } from '../models/generators.js';
import type { Engine } from '../models/ops/ops.js';
import type { Approved } from '../retrieval/approvals.js';
import { toTraditional } from '../text/script.js';
import { inCase } from '../text/style.js';
import { termsOf } from '../text/tokens/terms.js';
import { tokenOffsets } from '../text/tokens/tokens.js';
import { byLanguage, type Tokenised } from './by-language.js';
import type { Pipeline } from './pipeline.js';
import { remembering } from './remembering.js';
import type { ByLanguage } from './routes.js';
import { type Alternative, AUTHORS, type Outcome, type Stage, type Template } from './stage.js';
import { type Assignment, type Decision, writeChecked, writeUnchecked } from './writing.js';

type Write = (drafts: Tokenised[]) => Promise<Outcome[]>;

/** In a pipeline with no `rerank`, the top hit is the template. A readable one takes it only if the post has half its terms. */
function templateOf(
  { text, candidates, template = candidates?.[0] }: Tokenised,
  { form }: Pipeline,
): Template | undefined {
  if (!template || form === 'corpus') return template;
  const own = new Set(termsOf(text));
  const terms = termsOf(template.headline);
  return 2 * terms.filter((term) => own.has(term)).length >= Math.max(1, terms.length) ? template : undefined;
}

function outcomeOf(draft: Tokenised, decision: Decision, model: string, { style }: Pipeline): Outcome {
  const { text, language, traditional } = draft;
  const inScript = (words: string): string => (traditional ? toTraditional(words, text, traditional) : words);
  function styled({ headline, confidence }: Alternative): Alternative {
    return { headline: inScript(inCase(headline, text, language, style.case)), confidence };
  }
  const { headline, confidence } = styled(decision.best);
  const { fallback } = decision;
  const gate = decision.gate?.map(({ word, kept }) => ({ word: inScript(word), kept }));
  const alternatives = draft.alternatives ? { alternatives: decision.alternatives.map(styled) } : {};
  const done = { ...draft, written: { headline, model, confidence, fallback, ...alternatives, ...(gate && { gate }) } };
  if (!decision.passed) return { status: 'filtered', reason: 'needs review', language, withheld: done };
  return { status: 'passed', draft: done, tokens: tokenOffsets(headline).length / 2 };
}

/** The very post that was approved gets the editor's headline to the letter, past every rule and style. */
function asApproved({ candidates: _candidates, ...draft }: Tokenised, { id, template: headline }: Approved): Outcome {
  const alternatives = draft.alternatives ? { alternatives: [] } : {};
  const written = { headline, model: AUTHORS.editor, confidence: 1, fallback: false, ...alternatives };
  const done = { ...draft, template: { id, headline, score: 1 }, written };
  return { status: 'passed', draft: done };
}

async function openWriter(pipeline: Pipeline, bundle: Bundle, engine: Engine, checker?: Checker): Promise<Write> {
  const { language } = bundle;
  const { endpoint, maxLength } = pipeline.languages[language] ?? {};
  const { beam, shortlist, minConfidence } = pipeline.generate;
  const style = { form: pipeline.form, beam, shortlist, maxLength };
  const generator = endpoint
    ? new EndpointWriter(endpoint, language, style)
    : await architectureOf(bundle).open(bundle, engine, style);
  const guided = endpoint !== undefined || takesTemplate(bundle);
  const standard = {
    language,
    pretrained: bundle.base !== undefined,
    maxLength: formOf(language, style).maxLength,
    banned: pipeline.style.banned,
  };

  /** An endpoint's examples show it a style, so they need not be close. */
  function templatesOf(draft: Tokenised): string[] {
    const { candidates = [], template = candidates[0] } = draft;
    if (!template || !(endpoint || templateOf(draft, pipeline))) return [];
    return [template, ...candidates.filter(({ id }) => id !== template.id)].map(({ headline }) => headline);
  }

  const assignmentOf = (draft: Tokenised): Assignment => ({
    ...draft,
    filled: draft.approved?.filled
      ? { headline: draft.approved.filled, confidence: draft.approved.likeness }
      : undefined,
    templates: templatesOf(draft),
    standard: {
      ...standard,
      minConfidence: draft.minConfidence ?? minConfidence,
      alternatives: draft.alternatives ?? 0,
    },
  });

  const decide = checker
    ? remembering(
        (assignments: Assignment[]) => writeChecked(assignments, generator, checker, beam),
        (each) => [each.text, each.offsets, each.templates, each.filled, each.standard, each.explain],
      )
    : (assignments: Assignment[]) => writeUnchecked(assignments, generator);

  async function write(drafts: Tokenised[]): Promise<Outcome[]> {
    const decisions = await decide(drafts.map(assignmentOf));
    return drafts.map(({ candidates, template: _template, ...draft }, i) => {
      if (draft.approved && decisions[i].best.headline === draft.approved.filled) {
        const { id, template: headline, likeness: score } = draft.approved;
        return outcomeOf({ ...draft, template: { id, headline, score } }, decisions[i], AUTHORS.form, pipeline);
      }
      const guides = guided && { template: templateOf(drafts[i], pipeline), ...(draft.explain && { candidates }) };
      return outcomeOf({ ...draft, ...guides }, decisions[i], endpoint?.model ?? bundle.id, pipeline);
    });
  }

  return async (drafts) => {
    const isApproved = ({ approved }: Tokenised): boolean => approved?.filled === null;
    const written = (await write(drafts.filter((draft) => !isApproved(draft)))).values();
    return drafts.map((draft) => (isApproved(draft) ? asApproved(draft, draft.approved!) : written.next().value!));
  };
}

/** With no checker, every headline that the generator writes is passed. */
export async function generateStage(
  pipeline: Pipeline,
  bundles: ByLanguage<Bundle>,
  engine: Engine,
  checker?: Checker,
): Promise<Stage> {
  const writers: ByLanguage<Write> = new Map();
  for (const [language, bundle] of bundles) writers.set(language, await openWriter(pipeline, bundle, engine, checker));
  return { name: 'generate', process: (batch) => byLanguage(batch, writers, (write, drafts) => write(drafts)) };
}
