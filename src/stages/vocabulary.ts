/** The `vocabulary` stage: normalises a post, finds its language and tokens, and checks that the model can read it. */
import type { Bundle } from '../models/bundle/bundle.js';
import { clean, type Cleaned, openingOf, tidy } from '../text/cleaning/clean.js';
import { languageOf } from '../text/language.js';
import { BLANK, tokenKeys, tokenOffsets } from '../text/tokens/tokens.js';
import { UNKNOWN } from '../text/tokens/vocabulary.js';
import type { Pipeline } from './pipeline.js';
import type { ByLanguage } from './routes.js';
import type { Draft, Outcome, Stage } from './stage.js';

/** Of a corpus text, this many characters are read: far more than any model's limit. */
const MAX_READ = 8192;

export function vocabularyStage(pipeline: Pipeline, bundles: ByLanguage<Bundle>): Stage {
  const [only] = bundles.size === 1 ? bundles.keys() : [];

  function normalise(raw: string): Cleaned {
    if (pipeline.form === 'readable') return clean(raw);
    const text = tidy(raw.trimStart().slice(0, MAX_READ));
    const language = only ?? languageOf(text);
    if (!text) return { reason: 'no text to summarise' };
    return language ? { text, language } : { reason: 'unsupported language' };
  }

  function outcomeOf(draft: Draft): Outcome {
    const normal = normalise(draft.text);
    if ('reason' in normal) return { status: 'filtered', ...normal };
    const { text, language } = normal;
    const bundle = bundles.get(language);
    if (!bundle) return { status: 'filtered', reason: 'unsupported language', language };
    const read = pipeline.form === 'readable' ? openingOf(text, language) : text;
    const offsets = tokenOffsets(read).slice(0, 2 * bundle.limits.post);
    const keys = tokenKeys(text, language, offsets);
    // A corpus's own blank is a word that the model was trained to read.
    const blank = pipeline.form === 'corpus' ? BLANK : undefined;
    const known = keys.filter((key) => key === blank || bundle.vocabulary?.idOf(key) !== UNKNOWN).length;
    if (known < pipeline.vocabulary.minCoverage * keys.length) {
      return { status: 'filtered', reason: `the vocabulary covers only ${known} of ${keys.length} tokens`, language };
    }
    return { status: 'passed', draft: { ...draft, ...normal, offsets } };
  }

  return { name: 'vocabulary', process: async (batch) => batch.map(outcomeOf) };
}
