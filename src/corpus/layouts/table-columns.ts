/** Names the columns of a table that has no header, by what their cells look like. */
import { FieldError, type Role, ROLES } from '../fields.js';
import type { ReadOptions } from '../options.js';

/** How many times longer than the next a column must be, on average, to be taken for the text. */
const CLEARLY = 1.4;
/** Chinese, or two words. It starts from a word's last letter, so that one long word does not take quadratic time. */
const PROSE = /\p{sc=Han}|\p{L}[^\s\p{L}]* +\p{L}/u;

/** Each role's column, counting from 1. A role that the user has spoken for is left out. */
export function guessColumns(sample: readonly string[][], options: ReadOptions): Partial<Record<Role, number>> {
  const taken = ROLES.map((role) => Number(options[`${role}Field`]));
  const isOpen = (role: Role): boolean => options[`${role}Field`] === undefined;
  const columns = (sample[0] ?? [''])
    .map((_, at) => {
      const cells = sample.map((row) => row[at]).filter(Boolean);
      const length = cells.reduce((sum, cell) => sum + cell.length, 0) / sample.length;
      const isProse = cells.filter((cell) => PROSE.test(cell)).length > cells.length / 2;
      return { number: at + 1, cells, length, isProse, unique: new Set(cells).size === sample.length };
    })
    .filter(({ number }) => !taken.includes(number));
  if (columns.length === 1 && isOpen('text')) return { text: columns[0].number };

  const guess: Partial<Record<Role, number>> = {};
  const prose = columns.filter(({ isProse }) => isProse).sort((a, b) => b.length - a.length);
  const doubt = (role: Role, among: typeof columns): FieldError => {
    const numbers = among.map(({ number }) => number).sort((a, b) => a - b);
    const which = `the ${role} could be column ${numbers.join(' or ')}`;
    return new FieldError(`there is no header, and ${which}; pick one with --${role}-field`);
  };
  if (isOpen('text')) {
    if (prose.length === 0) throw doubt('text', columns);
    if (prose[1] && prose[0].length < prose[1].length * CLEARLY) throw doubt('text', prose.slice(0, 2));
    guess.text = prose.shift()!.number;
  }
  if (isOpen('summary') && prose.length === 1) guess.summary = prose[0].number;
  else if (isOpen('summary') && prose.length > 1 && options.needSummary) throw doubt('summary', prose);

  const labels = columns.filter(({ isProse, cells }) => !isProse && cells.length > 0);
  const id = labels.find(({ unique, number }) => unique && number === 1);
  const scores = labels.filter(
    (column) => column !== id && column.cells.every((cell) => /^[1-5](?:[.,]0+)?$/.test(cell)),
  );
  if (isOpen('id') && id) guess.id = id.number;
  if (isOpen('score') && scores.length === 1) guess.score = scores[0].number;
  return guess;
}
