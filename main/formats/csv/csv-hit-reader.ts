import { InputError } from '../../../common/text/errors.js';
import { ChargeWeights } from '../charge-weights.js';
import { type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { quoted } from '../input-file.js';
import type { HitStore } from '../sources/hit-store.js';
import { type CsvHeader, simplified, timeExponentOf } from './csv-header.js';
import { BadCell, CsvNumbers, shortDigits } from './csv-numbers.js';
import type { RowBlock } from './csv-rows.js';
import type { ExactClock } from './exact-clock.js';
import { PlaneLookup } from './plane-lookup.js';

const NO_CHARGE = /^\s*(|-|na|nan|n\/a|#n\/a|null|none)\s*$/i;
/** How a spreadsheet saves a long number after rounding it to six digits. */
const ROUNDED_BY_SPREADSHEET = /^\d(\.\d{1,5})?E\+(1[1-9]|2\d)$/;
/** After this many rows in order, a last time that is a digit short is no accident. */
const ROWS_THAT_PROVE_ORDER = 20;

const isBlank = (cell: string): boolean => cell.trim() === '';

/** Turns the rows of one CSV file into hits. */
export class CsvHitReader {
  private readonly numbers: CsvNumbers;
  private readonly planes: PlaneLookup;
  private readonly weights = new ChargeWeights();
  /** A row may leave out unnamed cells at its end, but no others. */
  private readonly namedCells: number;
  /** The cell in hand, for the message if it is bad. */
  private cellIndex = 0;
  private rowCount = 0;
  private previousTime = -Infinity;
  private isInOrder = true;
  private roundedTimes = 0;

  constructor(
    private readonly path: string,
    private readonly header: CsvHeader,
    private readonly hits: HitStore,
    private readonly clock: ExactClock,
    private readonly reading: HitReading,
  ) {
    this.numbers = new CsvNumbers(header.delimiter);
    this.planes = new PlaneLookup(reading.planes.planes);
    this.namedCells = header.names.findLastIndex((name) => name !== '') + 1;
  }

  read({ rows, lines, endsOpen }: RowBlock): void {
    const { column, row, charge = column, clock } = this.header;
    // A later row may show how to take a 1.234 in an earlier one.
    if (this.rowCount === 0) {
      for (const cells of rows)
        for (const index of [column, row, charge, clock]) this.numbers.learnFrom(cells[index] ?? '');
    }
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
    const { notes } = this.reading;
    notes.push(...this.weights.notesOn(this.path));
    if (this.roundedTimes > this.rowCount / 2) {
      notes.push(
        `${this.path}: most values of ${this.header.names[this.header.clock]} seem rounded by exponent notation.`,
      );
    }
  }

  private placeOf(line: number): string {
    return `${this.path}, line ${line}`;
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
    const timeExponent = timeExponentOf(`time${cells[header.clock]}`) ?? header.clockExponent;
    if (
      isPosition(header.column) ||
      isPosition(header.row) ||
      (!header.hasEvents && timeExponent !== header.clockExponent)
    ) {
      const problem = `the units ${quoted(cells.join(header.delimiter))} contradict the header`;
      throw new InputError(
        this.placeOf(line),
        problem,
        'Give columns and rows in pixels, and name the time after its unit',
      );
    }
    this.reading.notes.push(`${this.placeOf(line)}: skipped as a row of units.`);
    return true;
  }

  private readRow(cells: string[], line: number, endsOpen: boolean): void {
    const { header, numbers } = this;
    if (cells.length !== header.names.length) this.checkCellCount(cells, line);
    const planeIndex =
      header.plane === undefined
        ? this.reading.planes.ofFile(this.path)
        : this.planes.indexOf(cells[(this.cellIndex = header.plane)]);
    const column = numbers.integer(cells[(this.cellIndex = header.column)]);
    const row = numbers.integer(cells[(this.cellIndex = header.row)]);
    const weight = header.charge === undefined ? 1 : this.weightOf(cells[(this.cellIndex = header.charge)]);
    const time = this.timeOf(cells[(this.cellIndex = header.clock)]);
    const plane = this.reading.planes.planes[planeIndex];
    if (column < 0 || column >= plane.columns || row < 0 || row >= plane.rows) {
      throw pixelOutsideMatrix(this.placeOf(line), plane, column, row, 0);
    }
    if (endsOpen) this.checkOpenEnd(cells, line, time);
    this.isInOrder &&= time >= this.previousTime;
    this.previousTime = time;
    this.rowCount++;
    this.hits.add(planeIndex, column, row, weight, time);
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
    const { plane, column, row, charge, clock } = this.header;
    const lostDigits =
      this.isInOrder && this.rowCount >= ROWS_THAT_PROVE_ORDER && time >= 0 && time < this.previousTime / 5;
    if ((last === clock && lostDigits) || (last === charge && isBlank(cells[last]))) {
      const problem = `the file seems truncated: it stops at ${this.header.names[last]} ${quoted(cells[last])}`;
      throw new InputError(
        this.placeOf(line),
        problem,
        'Copy it again, or end the line with a line break if it is right',
      );
    }
    if ([plane, column, row, charge, clock].includes(last)) {
      this.reading.notes.push(`${this.placeOf(line)}: the last line has no line break and is taken as complete.`);
    }
  }

  private weightOf(cell: string): number {
    const digits = shortDigits(cell);
    return digits >= 0 ? digits : this.weights.weightOf(NO_CHARGE.test(cell) ? NaN : this.numbers.number(cell));
  }

  private timeOf(cell: string): number {
    const { hasEvents, clockExponent } = this.header;
    const digits = shortDigits(cell);
    if (digits >= 0 && clockExponent === 0 && this.clock.countsFromZero) return digits;
    const plain = this.numbers.plain(cell);
    const scientific = /(?:\.(\d*))?e(.*)/i.exec(plain);
    if (scientific) {
      if (ROUNDED_BY_SPREADSHEET.test(plain)) {
        throw new BadCell(
          'has lost its last digits',
          'Use the original file: a spreadsheet rounds long numbers when it saves',
        );
      }
      if (Number(scientific[2]) + clockExponent > (scientific[1]?.length ?? 0)) this.roundedTimes++;
    }
    const time = this.clock.read(plain, clockExponent);
    if (hasEvents && (!Number.isInteger(time) || Number(plain) < 0)) {
      throw new BadCell(
        'is not a whole number from 0 up',
        'Correct the line, or name the column time_ns if it is a time',
      );
    }
    return time;
  }
}
