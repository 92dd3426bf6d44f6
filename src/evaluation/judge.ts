/** Scores one test pair: the pipeline's headline, the lead baseline, and each way of choosing a template. */
import { mapValues } from '../records.js';
import type { Pair } from '../stages/pairs.js';
import type { Language } from '../text/language.js';
import { overlap, type Rouge, rouge, rougeUnits } from '../text/rouge.js';
import type { Passage } from './passage.js';

export const SYSTEMS = {
  headline: 'Headlines',
  lead: 'First 8 words, or 20 characters',
  topHit: 'Template: top hit',
  mostOverlap: 'Template: most overlap with the post',
  reranked: "Template: Fast Rerank's pick",
  bestCandidate: 'Template: best of the candidates',
};
export type System = keyof typeof SYSTEMS;

export interface Judged {
  pair: Pair;
  headline: string;
  template: string;
  scores: Record<System, Rouge>;
}

function leadOf(text: string, language: Language): string {
  return language === 'zh' ? [...text].slice(0, 20).join('') : text.split(' ').slice(0, 8).join(' ');
}

export function judge({ pair, retrieve: retrieved, generate: done }: Passage, language: Language): Judged {
  const candidates = retrieved?.candidates?.map(({ headline }) => headline) ?? [];
  const units = candidates.map((candidate) => rougeUnits(candidate, language));
  const closestTo = (text: string): string => {
    const wanted = rougeUnits(text, language);
    const scores = units.map((candidate) => overlap(candidate, wanted));
    return candidates[scores.indexOf(Math.max(...scores))] ?? '';
  };
  const written: Record<System, string> = {
    headline: done?.written?.headline ?? '',
    lead: leadOf(pair.text, language),
    topHit: candidates[0] ?? '',
    mostOverlap: closestTo(pair.text),
    reranked: done?.template?.headline ?? '',
    bestCandidate: closestTo(pair.headline),
  };
  const scores = mapValues(written, (text) => rouge(text, pair.headline, language));
  return { pair, headline: written.headline, template: written.reranked, scores };
}
