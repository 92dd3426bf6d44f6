/**
 * The `retrieve` stage: candidate templates from the index, and the approval that fits a post. A post with none goes on.
 * A corpus pipeline has no such fitting: as in the paper, an approved pair is one more candidate there.
 */
import { Approvals } from '../retrieval/approvals.js';
import { ApprovedPairs } from '../retrieval/approved.js';
import type { TemplateSearch } from '../retrieval/search.js';
import { clean, openingOf, tidyHeadline } from '../text/cleaning/clean.js';
import { languageOf } from '../text/language.js';
import { toSimplified } from '../text/script.js';
import { termsOf } from '../text/tokens/terms.js';
import { byLanguage } from './by-language.js';
import { pairOf } from './pairs.js';
import type { Pipeline } from './pipeline.js';
import type { ByLanguage } from './routes.js';
import type { Stage, Template } from './stage.js';

interface Sources {
  corpus: TemplateSearch;
  approved: ApprovedPairs;
  approvals: Approvals;
}

export function retrieveStage(
  { form, retrieve: { candidates: count } }: Pick<Pipeline, 'form' | 'retrieve'>,
  templates: ByLanguage<TemplateSearch>,
): Stage {
  const sources: ByLanguage<Sources> = new Map();
  for (const [language, corpus] of templates) {
    sources.set(language, { corpus, approved: new ApprovedPairs(corpus), approvals: new Approvals(language) });
  }

  function candidatesFor(text: string, { corpus, approved }: Sources): Template[] {
    const terms = termsOf(text);
    return [...corpus.search(terms, count), ...approved.search(terms).toSorted((a, b) => (a.id < b.id ? -1 : 1))]
      .toSorted((a, b) => b.score - a.score)
      .slice(0, count)
      .map(({ id, headline, score }) => ({ id, headline, score: Math.round(score * 1000) / 1000 }));
  }

  return {
    name: 'retrieve',
    process: (batch) =>
      byLanguage(batch, sources, (own, drafts) =>
        drafts.map((draft) => {
          const read = form === 'readable' ? openingOf(draft.text, draft.language) : draft.text;
          const candidates = candidatesFor(read, own);
          const approved = own.approvals.closestTo(draft);
          return { ...draft, candidates, ...(approved && { approved }) };
        }),
      ),
    learn(changes) {
      for (const { id, pair } of changes) {
        for (const { approved, approvals } of sources.values()) {
          approved.delete(id);
          approvals.delete(id);
        }
        if (!pair) continue;
        const cleaned = clean(pair.text);
        if (form === 'readable') {
          if (!('text' in cleaned)) continue;
          const simplified = tidyHeadline(cleaned.traditional ? toSimplified(pair.headline) : pair.headline);
          sources.get(cleaned.language)?.approvals.set(id, cleaned, pair.headline.trim(), simplified);
          continue;
        }
        const read = 'text' in cleaned ? openingOf(cleaned.text, cleaned.language) : pair.text;
        const { text, headline } = pairOf(id, read, pair.headline);
        const language = cleaned.language ?? languageOf(text);
        if (language) sources.get(language)?.approved.set(id, text, headline);
      }
    },
  };
}
