import { InputError } from '../../../common/text/errors.js';
import { ChargeWeights } from '../charge-weights.js';
import { type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { PLANE_BITS } from '../hit-packet.js';
import type { DataSource } from '../sources/data-source.js';
import type { Records } from '../sources/record-store.js';
import { LEFT_OUT, PlaneLookup } from './plane-lookup.js';
import { columnsFlag, type TableLayout } from './table-layout.js';

const TICK_FRACTION_BITS = 64;

/** `count` steps of `stepNs`, to the nearest ns. */
export function originOf(count: bigint, stepNs: number): bigint {
  const bits = BigInt(TICK_FRACTION_BITS);
  const step = BigInt(Math.round(stepNs * 2 ** TICK_FRACTION_BITS));
  return (count * step + (1n << (bits - 1n))) >> bits;
}

/** One table on its way into a source. When all tables of a format are filled, they go to `finishTables`. */
export class HitTable {
  readonly source: DataSource;
  readonly planes: PlaneLookup;
  readonly weights = new ChargeWeights();
  readonly firstColumn: 0 | 1;
  readonly firstRow: 0 | 1;
  /** Of the planes that `only=` does not list. */
  hitsLeftOut = 0;
  /** Cells of the `hitTime` column that are neither empty nor a time. */
  badHitTimes = 0;

  constructor(
    readonly path: string,
    readonly layout: TableLayout,
    readonly reading: HitReading,
  ) {
    const { choices, clock, clockProblem } = layout;
    reading.notes.push(...layout.notes);
    if (clockProblem) this.refuse(clockProblem);
    this.source = reading.openSource(path, clock?.role === 'event' ? 'triggered' : 'triggerless');
    this.planes = new PlaneLookup(reading.planes, path, choices.plane ?? {}, (detail) => this.planeFlag(detail));
    this.firstColumn = choices.column?.firstIndex ?? 0;
    this.firstRow = choices.row?.firstIndex ?? 0;
  }

  /** For what would spoil an analysis. Without a geometry the hits are only counted, so a note will do. */
  refuse(error: InputError): void {
    if (this.reading.planes.geometry) throw error;
    this.reading.notes.push(
      `${error.place}: the hits are counted, but ${error.problem}. For an analysis: ${error.remedy}.`,
    );
  }

  /** `column` and `row` are as the file has them, and `clock` is in ns less the origin, as is `timeNs`. False if there is no such pixel. */
  add(plane: number, column: number, row: number, weight: number, clock: number, timeNs = NaN): boolean {
    if (plane === LEFT_OUT) {
      this.hitsLeftOut++;
      return true;
    }
    const { columns, rows } = this.reading.planes.planes[plane];
    const x = column - this.firstColumn;
    const y = row - this.firstRow;
    if (!(x >= 0 && x < columns && y >= 0 && y < rows)) return false;
    this.addHitTime(this.source.hits.count, plane, timeNs);
    this.source.hits.add(plane, x, y, weight, clock);
    return true;
  }

  /** Adds hits that are laid out and checked already, with their times if the table has a `hitTime`. */
  append(records: Records, timesNs: Float64Array): void {
    const { hits } = this.source;
    for (let at = 0; this.layout.hitTime && at < records.count; at++) {
      this.addHitTime(hits.count + at, records.words[4 * at + 3] & PLANE_BITS, timesNs[at]);
    }
    hits.append(records);
  }

  /** Why `add` gave false. */
  outsideMatrix(place: string, planeIndex: number, column: number, row: number): InputError {
    const plane = this.reading.planes.planes[planeIndex];
    const { firstColumn, firstRow } = this;
    const isColumnInside = column >= firstColumn && column < plane.columns + firstColumn;
    const error = pixelOutsideMatrix(place, plane, column, row, isColumnInside ? firstRow : firstColumn);
    const fitsFromOne = column >= 1 && column <= plane.columns && row >= 1 && row <= plane.rows;
    const remedy = `${fitsFromOne ? `If pixels count from 1, add ${this.pixelFlag(1)}. ` : ''}${error.remedy}`;
    const index = this.planes.indexed.get(planeIndex);
    if (index === undefined) return new InputError(place, error.problem, remedy);
    const ofOtherFile = `If another file holds ${plane.name}, add --plane ${plane.name}=FILE; the indices then pass over that plane`;
    return new InputError(
      place,
      `${error.problem}, and the plane index ${index} was read as that plane`,
      `${remedy}. ${this.planes.fromOneAdvice()}${ofOtherFile}`,
    );
  }

  /** The flag that adds this detail to the plane's column. */
  planeFlag(detail: string): string {
    const { fileName, names, plane } = this.layout;
    return columnsFlag(fileName, ['plane', names[plane!], detail]);
  }

  /** The flag that says how pixels are counted. */
  pixelFlag(firstIndex: 0 | 1): string {
    const { fileName, names, column, row } = this.layout;
    return columnsFlag(
      fileName,
      ['column', names[column], `from${firstIndex}`],
      ['row', names[row], `from${firstIndex}`],
    );
  }

  private addHitTime(hit: number, plane: number, timeNs: number): void {
    if (!Number.isNaN(timeNs) && this.reading.planes.geometry) this.source.addHitTime(hit, plane, timeNs);
  }
}
