import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import { BadCell } from './bad-cell.js';
import { type HitTable, originOf } from './hit-table.js';
import { type TableLayout, timeFlag } from './table-layout.js';

/** Up to here a float64 resolves 2 ps; a clock that starts later gets an origin. */
export const LARGEST_WITHOUT_ORIGIN = 1e13;

/** Half the exact range, so that the distance between any two values is exact too. Throws a `BadCell`. */
export function checkedClock(value: number): number {
  if (Math.abs(value) < 2 ** 52) return value;
  throw new BadCell('is more than 2^52 away from the first value', 'Check that all rows use the same clock');
}

export const notAnEvent = ({ fileName }: TableLayout): BadCell =>
  new BadCell('is not a whole number from 0 up', `Correct it, or name a time with ${timeFlag(fileName)}`);

export const notAnIndex = (): BadCell =>
  new BadCell('is not a whole number', 'Give the index, not a position or a cluster centre');

type Cell = number | bigint | string;

/** Reads times or event numbers without loss, by counting from near the first. */
class CellClock {
  private origin: bigint | undefined;
  private originAsNumber = 0;

  /** `onOrigin` is given what is taken off all values, in ns. */
  constructor(
    private readonly tickNs: number,
    private readonly onOrigin: (originNs: bigint) => void,
  ) {}

  read(cell: Cell): number {
    const { tickNs } = this;
    const value = Number(cell);
    if (!Number.isFinite(value)) throw new BadCell('is not a number', 'Correct or remove the row');
    if (this.origin === undefined) {
      // Whole billions of short ticks are a whole number of ns.
      const step = tickNs < 1e3 ? 1e9 : 1;
      const isLarge = Math.abs(value) * Math.max(1, tickNs) >= LARGEST_WITHOUT_ORIGIN;
      this.originAsNumber = isLarge ? Math.trunc(value / step) * step : 0;
      this.origin = BigInt(this.originAsNumber);
      this.onOrigin(originOf(this.origin, tickNs));
    }
    const needsBigInt = typeof cell === 'bigint' && !Number.isSafeInteger(value);
    return checkedClock((needsBigInt ? Number(cell - this.origin) : value - this.originAsNumber) * tickNs);
  }
}

/** Turns the rows of a binary table, whose cells are numbers already, into hits. */
export class TableRows {
  private readonly clock: CellClock;
  private readonly hitClock: CellClock;

  /** `placeOf` names a row in a message. */
  constructor(
    private readonly table: HitTable,
    private readonly placeOf: (row: number) => string,
  ) {
    const { layout, source } = table;
    this.clock = new CellClock(layout.clock?.tickNs ?? 1, (originNs) => (source.origin = originNs));
    this.hitClock = new CellClock(layout.hitTime?.tickNs ?? 1, (originNs) => (source.hitTimeOriginNs = originNs));
  }

  /** Adds `count` rows, of which the first is the table's row `firstRow`. `cellsOf` gives these rows of one column. */
  add(firstRow: number, count: number, cellsOf: (column: number) => ArrayLike<Cell>): void {
    const { table } = this;
    const { layout } = table;
    const used = [layout.plane, layout.column, layout.row, layout.charge, layout.clock?.index, layout.hitTime?.index];
    const cells = used.map((index) => (index === undefined ? undefined : cellsOf(index)));
    const [planes, columns = [], rows = [], charges, clocks, hitTimes] = cells;
    const filePlane = planes ? 0 : table.reading.planes.ofFile(table.path);
    // The cell in hand, for the message if it is bad.
    let [at, role] = [0, 0];
    try {
      for (; at < count; at++) {
        role = 0;
        const label = planes?.[at];
        const plane =
          label === undefined ? filePlane : table.planes.indexOf(typeof label === 'bigint' ? Number(label) : label);
        const column = Number(columns[at]);
        const row = Number(rows[at]);
        role = Number.isInteger(column) ? 2 : 1;
        if (role === 1 || !Number.isInteger(row)) throw notAnIndex();
        const weight = charges ? table.weights.weightOf(Number(charges[at])) : 1;
        role = 4;
        if (
          !table.add(
            plane,
            column,
            row,
            weight,
            clocks ? this.clockOf(clocks[at]) : 0,
            hitTimes && this.hitTimeOf(hitTimes[at]),
          )
        )
          throw table.outsideMatrix(this.placeOf(firstRow + at), plane, column, row);
      }
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      const problem = `${layout.names[used[role]!]} ${quoted(String(cells[role]![at]))} ${error.message}`;
      throw new InputError(this.placeOf(firstRow + at), problem, error.remedy);
    }
  }

  private clockOf(cell: Cell): number {
    const { layout } = this.table;
    const value = Number(cell);
    if (layout.clock!.role === 'event' && !(Number.isInteger(value) && value >= 0)) throw notAnEvent(layout);
    return this.clock.read(cell);
  }

  private hitTimeOf(cell: Cell): number {
    if (Number.isNaN(cell)) return NaN;
    try {
      return this.hitClock.read(cell);
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      this.table.badHitTimes++;
      return NaN;
    }
  }
}
