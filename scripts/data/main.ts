/** Writes one of the shipped models' training sets, as JSON Lines: `tsx scripts/data/main.ts SET [LANGUAGE]`. */
import type { Language } from '../../dist/text/language.js';
import { calibrationExamples, checkerExamples, laterCheckerExamples } from './checker-examples.ts';
import { corpusPairs } from './corpus-pairs.ts';
import { firstWritten, framedWritten, lastWritten, leadPairs } from './written-pairs.ts';

const SETS: Record<string, (language: Language) => object[]> = {
  checker: () => checkerExamples(),
  'checker-again': laterCheckerExamples,
  calibration: calibrationExamples,
  corpora: corpusPairs,
  written: firstWritten,
  leads: leadPairs,
  framed: framedWritten,
  last: lastWritten,
};

const [name, language] = process.argv.slice(2);
if (!Object.hasOwn(SETS, name)) throw new Error(`give one of ${Object.keys(SETS).join(', ')}`);
for (const row of SETS[name](language as Language)) console.log(JSON.stringify(row));
