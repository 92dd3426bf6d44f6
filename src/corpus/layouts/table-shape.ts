/** Tells from a file's first lines whether it is a table, what separates its cells, and where its header is. */
import { candidates, ROLES } from '../fields.js';
import type { ReadOptions } from '../options.js';
import { CellSplitter, NO_DELIMITER } from './table-cells.js';

interface Named {
  line: number;
  names: string[];
}

export interface Shape {
  delimiter: string;
  /** The first rows that are as wide as most. */
  sample: string[][];
  header?: Named;
  /** The first row that is no title. */
  first?: Named;
}

interface Trial extends Shape {
  width: number;
  /** The share of rows that have that width. */
  evenness: number;
}

/** A longer cell is neither a column's name nor a title. */
export const LONGEST_NAME = 40;
const DEEPEST_HEADER = 30;

function filled(cells: readonly string[]): number {
  return cells.filter((cell) => cell.trim() !== '').length;
}

function isLabel(cell: string): boolean {
  return cell.length <= LONGEST_NAME && !/[.!?。！？]$|，|(?:\S+ ){4}/.test(cell);
}

/** The row that names the most fields, the text among them. A title above it may happen to be a field's name too. */
function headerAmong(rows: readonly Named[], isWide: boolean, options: ReadOptions): Named | undefined {
  const known = ({ names }: Named): number => {
    if (candidates('text', names, options).length === 0 || (isWide && filled(names) === 1)) return 0;
    const count = ROLES.filter((role) => candidates(role, names, options).length > 0).length;
    // A record may have a cell that says "article", and a sentence may have "text" between two commas.
    return count > 1 || options.textField || names.every(isLabel) ? count : 0;
  };
  const named = rows.filter((row) => known(row) > 0).sort((a, b) => known(b) - known(a));
  const variants = new Set(named.map(({ names }) => names.join()));
  return variants.size > 2 ? undefined : named[0];
}

function trial(lines: readonly string[], delimiter: string, options: ReadOptions): Trial {
  const rows = new CellSplitter(delimiter)
    .split(lines, true)
    .flatMap((row) =>
      row.fault === undefined ? [{ line: row.line, names: row.cells.map((cell) => cell.trim()) }] : [],
    );
  const widths = rows.map(({ names }) => names.length);
  const count = (width: number): number => widths.filter((each) => each === width).length;
  const width = [...new Set(widths)].sort((a, b) => count(b) - count(a) || b - a)[0] ?? 0;
  const sample = rows.map(({ names }) => names).filter((cells) => cells.length === width);
  const first = rows.find(({ names }) => names.length === width && filled(names) > 1);
  const header = headerAmong(rows.slice(0, DEEPEST_HEADER), first !== undefined, options);
  return { delimiter, sample, header, first, width, evenness: sample.length / rows.length };
}

function namesOtherField(names: readonly string[]): boolean {
  return ROLES.some((role) => role !== 'text' && candidates(role, names, {}).length > 0);
}

/** Whether a row of names that nobody knows is still plainly a header: short labels above a column of prose. */
function looksLikeHeader(names: readonly string[], sample: readonly string[][]): boolean {
  if (names.every(isLabel) && namesOtherField(names)) return true;
  if (!names.every(isLabel) || names.some((name) => /^[\d.]+$/.test(name))) return false;
  const below = sample.slice(sample.findIndex((cells) => cells === names) + 1);
  const longest = Math.max(...names.map((name) => name.length));
  return (
    below.length > 0 &&
    below.filter((cells) => cells.some((cell) => cell.length > longest * 2.5)).length > below.length * 0.8
  );
}

/** `declared` is what the file's name or `--format` says. With neither, a file that is no table gives undefined. */
export function shapeOf(
  lines: readonly string[],
  declared: 'csv' | 'tsv' | undefined,
  options: ReadOptions,
): Shape | undefined {
  const trials = ['\t', ',', ';', '|'].map((delimiter) => trial(lines, delimiter, options));
  const headed = trials.filter(({ header }) => header && filled(header.names) > 1);
  const fitting = headed.find(({ header, width }) => header!.names.length === width) ?? (declared && headed[0]);
  if (fitting) return fitting;

  const single = trial(lines, NO_DELIMITER, options);
  if (single.header && (declared || single.header.names === single.sample[0])) return single;

  const even = trials.filter(({ delimiter, width, evenness, sample }) => {
    if (width < 2 || !sample.some((cells) => filled(cells) > 1)) return false;
    if (delimiter === '\t') return evenness >= 0.5;
    // Prose has a space after its commas.
    const prose = lines.filter(
      (line) => !line.includes('"') && line.split(delimiter).length === line.split(`${delimiter} `).length,
    );
    return evenness >= 0.7 && prose.filter((line) => line.includes(delimiter)).length < sample.length / 2;
  });
  const [best] = even[0]?.delimiter === '\t' ? even : even.sort((a, b) => b.evenness - a.evenness);
  if (!best) {
    const [names = []] = single.sample;
    return declared && { ...single, header: namesOtherField(names) ? { line: 1, names } : undefined };
  }
  if (!declared && best.delimiter !== '\t') {
    if (best.evenness < 1 || best.sample.length < 5) return undefined;
    throw new Error(
      `every line has ${best.width} parts between "${best.delimiter}"; say which it is with --format csv or --format lines`,
    );
  }
  if (best.header) return best;
  const namesField = /\D/.test(options.textField ?? '');
  const firstIsHeader = best.first && (namesField || looksLikeHeader(best.first.names, best.sample));
  return { ...best, header: firstIsHeader ? best.first : undefined };
}
