/** BERT's entry in the registry of generators. */
import { withShortlist } from '../copying/shortlist.js';
import { CopyingWriter } from '../copying/writer.js';
import type { Architecture } from '../generator.js';
import { withAdaptersMerged } from '../transformer/adapters.js';
import { Pretrained } from '../transformer/pretrained.js';
import { Unilm } from './decoder.js';
import { type UnilmSettings, unilmSettings } from './model.js';
import { adapter, paper, starter, type UnilmRecipe, unilmRecipe } from './recipes.js';
import { plan } from './training.js';
import { baseWeights } from './vocabulary.js';
import { tokenizerFile, WordPieces } from './word-pieces.js';

export const UNILM: Architecture<UnilmSettings, UnilmRecipe> = {
  settings: unilmSettings,
  takesTemplate: ({ template }) => template,
  async open(model, engine, style) {
    const base = model.base && (await baseWeights(new Pretrained(model.base), model, model.generator));
    const whole = withAdaptersMerged({ ...base, ...(await model.weights('generator')) });
    const { settings, weights } = withShortlist(model.generator, whole, style.shortlist);
    const loaded = engine.load(weights, base && model.id);
    const { split } = new WordPieces(tokenizerFile.parse(model.tokenizer), model.language);
    const network = new Unilm(settings, loaded, split, { width: style.beam, maxLength: model.limits.headline });
    return new CopyingWriter(model, network, loaded, style);
  },
  recipe: unilmRecipe,
  presets: { starter, paper, adapter },
  continuing: ({ rate }) => ({ passes: 2, batch: 8, rate: rate / 2 }),
  plan,
};
