import { PLANE_BITS } from '../hit-packet.js';
import type { HitTable } from '../tables/hit-table.js';
import { LEFT_OUT } from '../tables/plane-lookup.js';
import type { CsvHeader } from './csv-header.js';
import type { CsvHitTimes } from './csv-hit-times.js';
import type { ExactClock } from './exact-clock.js';
import { CHARGE, CLOCK, COLUMN, HIT_TIME, PLANE, ROW, type RowPlan, UNUSED } from './row-plan.js';

/** These bound the table of labels. Rows with further spellings are read as text. */
const MAX_LABELS = 64;
const MAX_LABEL_CHARACTERS = 64;
/** Nothing in it can be taken for a quote, a comment or a line end. */
const PLAIN_LABEL = /^[\p{L}\d_][\p{L}\d_ .:+-]*$/u;

/** Keeps the plan for a file's plain rows up to date. */
export class RowPlanner {
  private readonly labels: RowPlan['labels'] = [];
  private readonly cellsSeen = new Set<string>();
  private current: RowPlan | undefined;

  constructor(
    private readonly table: HitTable,
    private readonly header: CsvHeader,
    private readonly encoding: string,
  ) {}

  noteLabel(cell: string, plane: number): void {
    if (plane === LEFT_OUT || this.cellsSeen.size === MAX_LABELS || this.cellsSeen.has(cell)) return;
    this.cellsSeen.add(cell);
    const label = cell.trim();
    // Labels are sought as UTF-8, and a record has four bits for its plane.
    const isSpeltAlike = this.encoding === 'utf-8' || Buffer.byteLength(label) === label.length;
    const isPlain = PLAIN_LABEL.test(label) && !label.includes(this.header.delimiter);
    if (isPlain && isSpeltAlike && label.length <= MAX_LABEL_CHARACTERS && plane <= PLANE_BITS)
      this.labels.push([label, plane]);
  }

  /** The same object for as long as nothing has been learnt. */
  plan(
    decimalMark: string | undefined,
    { exponent, factor, originBillions = 0 }: ExactClock,
    times: CsvHitTimes,
  ): RowPlan | undefined {
    const { table, header, labels } = this;
    const version =
      labels.length +
      [decimalMark, times.numbers.mark, times.clock.originBillions].filter((learnt) => learnt !== undefined).length;
    if (this.current?.version === version) return this.current;
    const filePlane = header.plane === undefined ? table.reading.planes.ofFile(table.path) : 0;
    if (filePlane > PLANE_BITS) return undefined;
    const roles = new Map([
      [header.plane, PLANE],
      [header.column, COLUMN],
      [header.row, ROW],
      [header.charge, CHARGE],
      [header.clock?.index, CLOCK],
      [header.hitTime?.index, HIT_TIME],
    ]);
    const byteOf = (mark?: string): number => (mark && mark !== header.delimiter ? mark.charCodeAt(0) : -1);
    return (this.current = {
      version,
      cells: header.names.map((_, index) => roles.get(index) ?? UNUSED),
      delimiter: header.delimiter.charCodeAt(0),
      mark: byteOf(decimalMark),
      labels: [...labels],
      filePlane,
      matrices: table.reading.planes.planes.flatMap(({ columns, rows }) => [columns, rows]),
      firstColumn: table.firstColumn,
      firstRow: table.firstRow,
      clock: { isEvent: header.clock?.role === 'event', exponent, factor, originBillions },
      hitTime: {
        isEvent: false,
        exponent: times.clock.exponent,
        factor: times.clock.factor,
        originBillions: times.clock.originBillions ?? NaN,
        mark: byteOf(times.numbers.mark),
      },
    });
  }
}
