import { BadCell } from '../tables/bad-cell.js';
import type { HitTable } from '../tables/hit-table.js';
import type { CsvHeader } from './csv-header.js';
import { CsvNumbers, NO_VALUE } from './csv-numbers.js';
import { ExactClock } from './exact-clock.js';

/** Reads the times of hits that are grouped by their event. Nothing in that column stops the reading, or bears on another. */
export class CsvHitTimes {
  readonly numbers: CsvNumbers;
  readonly clock: ExactClock;

  constructor(
    private readonly table: HitTable,
    private readonly header: CsvHeader,
  ) {
    this.numbers = new CsvNumbers(header.delimiter);
    this.clock = new ExactClock(header.hitTime?.tickNs ?? 1);
  }

  /** In ns less the origin; NaN if the row has none. */
  of(cells: string[]): number {
    const cell = cells[this.header.hitTime?.index ?? -1] ?? '';
    if (NO_VALUE.test(cell)) return NaN;
    try {
      return this.clock.read(this.numbers.plain(cell));
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      this.table.badHitTimes++;
      return NaN;
    }
  }
}
