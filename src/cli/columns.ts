/** Prints rows of short ASCII cells as columns, with numbers to the right. The first row is the heading. */

export function printRows(rows: readonly (readonly (string | number)[])[]): void {
  const cells = rows.map((row) => row.map((cell) => cell.toLocaleString('en')));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const pad = (cell: string, column: number) =>
    typeof rows[1][column] === 'number' ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  for (const row of cells) console.log(row.map(pad).join('  ').trimEnd());
}
