/** Turns readings of growing totals into their recent rates. */

const WINDOW = 10_000;

export class Rates {
  readonly #readings = new Map<string, { at: number; total: number }[]>();

  /** Notes a total, and gives its growth a second since the last reading that is ten seconds old, or the first. */
  update(name: string, total: number, at = performance.now()): number {
    const readings = this.#readings.get(name) ?? [];
    this.#readings.set(name, readings);
    readings.push({ at, total });
    while (readings.length > 1 && at - readings[1].at >= WINDOW) readings.shift();
    const [first] = readings;
    return at > first.at ? Math.max(0, ((total - first.total) / (at - first.at)) * 1000) : 0;
  }
}
