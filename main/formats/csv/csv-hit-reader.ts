import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import { BadCell } from '../tables/bad-cell.js';
import { simplified, tickNsOfUnit } from '../tables/column-names.js';
import { type HitTable, originOf } from '../tables/hit-table.js';
import { checkedClock, notAnEvent } from '../tables/table-rows.js';
import type { CsvHeader } from './csv-header.js';
import { CsvHitTimes } from './csv-hit-times.js';
import { bareCell, CsvNumbers, NO_VALUE, shortDigits } from './csv-numbers.js';
import type { RowBlock } from './csv-rows.js';
import { ExactClock } from './exact-clock.js';
import type { RowPlan } from './row-plan.js';
import type { RowPlanner } from './row-planner.js';

/** How a spreadsheet saves a long number after rounding it to six digits. */
const ROUNDED_BY_SPREADSHEET = /^\d(\.\d{1,5})?E\+(1[1-9]|2\d)$/;
/** After this many rows in order, a last time that is a digit short is no accident. */
const ROWS_THAT_PROVE_ORDER = 20;

const isBlank = (cell: string): boolean => cell.trim() === '';

/** Turns the rows of one CSV file into hits. */
export class CsvHitReader {
  private readonly numbers: CsvNumbers;
  private readonly clock: ExactClock;
  private readonly hitTimes: CsvHitTimes;
  private readonly notes: string[];
  /** A row may leave out unnamed cells at its end, but no others. */
  private readonly namedCells: number;
  /** The cell in hand, for the message if it is bad. */
  private cellIndex = 0;
  private roundedTimes = 0;

  constructor(
    private readonly table: HitTable,
    private readonly header: CsvHeader,
    private readonly planner: RowPlanner,
  ) {
    this.numbers = new CsvNumbers(header.delimiter);
    this.clock = new ExactClock(header.clock?.tickNs ?? 1);
    this.hitTimes = new CsvHitTimes(table, header);
    this.notes = table.reading.notes;
    this.namedCells = header.names.findLastIndex((name) => name !== '') + 1;
  }

  /** Looks for the decimal mark. False if the rows are all blank. */
  learnFrom(rows: string[][]): boolean {
    const { column, row, charge = column, clock, hitTime } = this.header;
    for (const cells of rows) {
      for (const index of [column, row, charge, clock?.index ?? column]) this.numbers.learnFrom(cells[index] ?? '');
      if (hitTime) this.hitTimes.numbers.learnFrom(cells[hitTime.index] ?? '');
    }
    return !rows.every((cells) => cells.every(isBlank));
  }

  /** Undefined until the first hit has settled the clock's origin. */
  plan(): RowPlan | undefined {
    return this.table.source.hits.count > 0
      ? this.planner.plan(this.numbers.mark, this.clock, this.hitTimes)
      : undefined;
  }

  read({ rows, lines, endsOpen }: RowBlock): void {
    for (let index = 0; index < rows.length; index++) {
      const cells = rows[index];
      if (cells.every(isBlank)) continue;
      try {
        this.readRow(cells, lines[index], endsOpen && index === rows.length - 1);
      } catch (error) {
        if (!(error instanceof BadCell)) throw error;
        if (this.repeatsHeader(cells) || this.isUnitsRow(cells, lines[index])) continue;
        const problem = `${this.header.names[this.cellIndex]} ${quoted(cells[this.cellIndex].trim())} ${error.message}`;
        throw new InputError(this.placeOf(lines[index]), problem, error.remedy);
      }
    }
  }

  finish(): void {
    const { table, header, clock, hitTimes } = this;
    table.source.origin = originOf(clock.origin, clock.factor);
    table.source.hitTimeOriginNs = originOf(hitTimes.clock.origin, hitTimes.clock.factor);
    if (this.roundedTimes > table.source.hits.count / 2) {
      const name = header.names[header.clock!.index];
      this.notes.push(`${table.path}: most values of ${name} seem rounded by exponent notation.`);
    }
  }

  private placeOf(line: number): string {
    return `${this.table.path}, line ${line}`;
  }

  /** As in files that were joined end to end. */
  private repeatsHeader(cells: string[]): boolean {
    return this.header.names.every((name, index) => simplified(name) === simplified(cells[index] ?? ''));
  }

  /** Whether these are units, right below the header. They must not contradict the time column's name. */
  private isUnitsRow(cells: string[], line: number): boolean {
    const { header } = this;
    if (line !== header.line + 1 || cells.some((cell) => /\d/.test(cell))) return false;
    const isPosition = (index: number): boolean => /^[numc]?m$/.test(simplified(cells[index]));
    const { clock, choices } = header;
    const isNamedTime = clock?.role === 'time' && choices.time?.tickNs === undefined;
    const isOtherUnit = isNamedTime && (tickNsOfUnit(cells[clock.index]) ?? clock.tickNs) !== clock.tickNs;
    if (isPosition(header.column) || isPosition(header.row) || isOtherUnit) {
      const problem = `the units ${quoted(cells.join(header.delimiter))} contradict the header`;
      throw new InputError(
        this.placeOf(line),
        problem,
        'Give columns and rows in pixels, and name the time after its unit',
      );
    }
    this.notes.push(`${this.placeOf(line)}: skipped as a row of units.`);
    return true;
  }

  private readRow(cells: string[], line: number, endsOpen: boolean): void {
    const { header, numbers, table } = this;
    if (cells.length !== header.names.length) this.checkCellCount(cells, line);
    const planeIndex =
      header.plane === undefined
        ? table.reading.planes.ofFile(table.path)
        : this.planeOf(cells[(this.cellIndex = header.plane)]);
    const column = numbers.integer(cells[(this.cellIndex = header.column)]);
    const row = numbers.integer(cells[(this.cellIndex = header.row)]);
    const weight = header.charge === undefined ? 1 : this.weightOf(cells[(this.cellIndex = header.charge)]);
    const time = header.clock ? this.timeOf(cells[(this.cellIndex = header.clock.index)]) : 0;
    if (endsOpen) this.checkOpenEnd(cells, line, time);
    if (!table.add(planeIndex, column, row, weight, time, header.hitTime && this.hitTimes.of(cells)))
      throw table.outsideMatrix(this.placeOf(line), planeIndex, column, row);
  }

  private checkCellCount(cells: string[], line: number): void {
    const { names, delimiter } = this.header;
    const isShort = cells.length < this.namedCells;
    if (!isShort && cells.slice(names.length).every(isBlank)) return;
    throw new InputError(
      this.placeOf(line),
      `${quoted(cells.join(delimiter))} has ${cells.length} of the header's ${isShort ? this.namedCells : names.length} cells`,
      isShort
        ? 'Complete or remove the line; if the file is truncated, copy it again'
        : 'Name every column, and put quotes around cells that hold the delimiter',
    );
  }

  /** Many programs leave out the last line break, but so does a copy that stops inside the last cell. */
  private checkOpenEnd(cells: string[], line: number, time: number): void {
    const last = cells.length - 1;
    const { plane, column, row, charge } = this.header;
    const clock = this.header.clock?.index;
    const { isInOrder, count, latest } = this.table.source.hits;
    const lostDigits = isInOrder && count >= ROWS_THAT_PROVE_ORDER && time >= 0 && time < latest / 5;
    if ((last === clock && lostDigits) || (last === charge && isBlank(cells[last]))) {
      const problem = `the file seems truncated: it stops at ${this.header.names[last]} ${quoted(cells[last])}`;
      throw new InputError(
        this.placeOf(line),
        problem,
        'Copy it again, or end the line with a line break if it is right',
      );
    }
    if ([plane, column, row, charge, clock].includes(last)) {
      this.notes.push(`${this.placeOf(line)}: the last line has no line break and is taken as complete.`);
    }
  }

  private planeOf(cell: string): number {
    const plane = this.table.planes.indexOf(bareCell(cell));
    this.planner.noteLabel(cell, plane);
    return plane;
  }

  private weightOf(cell: string): number {
    const digits = shortDigits(cell);
    return digits >= 0 ? digits : this.table.weights.weightOf(NO_VALUE.test(cell) ? NaN : this.numbers.number(cell));
  }

  private timeOf(cell: string): number {
    const { clock } = this;
    const digits = shortDigits(cell);
    if (digits >= 0 && clock.isDirect) return checkedClock(digits * clock.factor);
    const plain = this.numbers.plain(cell);
    const scientific = /(?:\.(\d*))?e(.*)/i.exec(plain);
    if (scientific) {
      if (ROUNDED_BY_SPREADSHEET.test(plain)) {
        throw new BadCell(
          'has lost its last digits',
          'Use the original file: a spreadsheet rounds long numbers when it saves',
        );
      }
      if (Number(scientific[2]) + clock.exponent > (scientific[1]?.length ?? 0)) this.roundedTimes++;
    }
    const time = clock.read(plain);
    if (this.header.clock!.role === 'event' && (!Number.isInteger(time) || Number(plain) < 0))
      throw notAnEvent(this.header);
    return time;
  }
}
