/** BiSET's entry in the registry of generators. */
import { withShortlist } from '../copying/shortlist.js';
import { CopyingWriter } from '../copying/writer.js';
import type { Architecture } from '../generator.js';
import { Biset } from './decoder.js';
import { type BisetSettings, bisetSettings } from './model.js';
import { type BisetRecipe, bisetRecipe, paper, plan, starter } from './training.js';

export const BISET: Architecture<BisetSettings, BisetRecipe> = {
  settings: bisetSettings,
  takesTemplate: () => true,
  async open(model, engine, style) {
    const { settings, weights } = withShortlist(model.generator, await model.weights('generator'), style.shortlist);
    const loaded = engine.load(weights);
    return new CopyingWriter(model, new Biset(settings, loaded), loaded, style);
  },
  recipe: bisetRecipe,
  presets: { starter, paper },
  continuing: () => ({ passes: 4, batch: 16, rate: 5e-4 }),
  plan,
};
