import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import { isChosen } from '../tables/column-choices.js';
import type { HitTable } from '../tables/hit-table.js';
import type { TableClock } from '../tables/table-layout.js';
import { TableRows } from '../tables/table-rows.js';
import type { BinaryTable } from './binary-table.js';
import type { Cells } from './cells.js';

const MAX_BLANK_ROWS = 2 ** 22;
const FLOAT32_FRACTION_BITS = 23;
/** Finer steps than this do not matter to any time window. */
const NOTED_STEP_NS = 4;

/** Rows that were reserved but never written read as zeros, which would pass for hits in the first pixel. */
class BlankRows {
  count = 0;
  firstRow = 0;
  private followsBlank = false;

  /** The stretches of a slice that lie between runs of two or more such rows. */
  *between(cells: Cells[], rows: Cells): Generator<[first: number, end: number]> {
    const [leading] = cells;
    const isBlank = (at: number): boolean => cells.every((column) => column[at] === 0 || column[at] === '');
    let first = 0;
    for (let at = leading.indexOf(0); at >= 0; at = leading.indexOf(0, at + 1)) {
      if (!isBlank(at) || !(isBlank(at + 1) || (at > 0 ? isBlank(at - 1) : this.followsBlank))) continue;
      if (this.count++ === 0) this.firstRow = Number(rows[at]);
      if (first < at) yield [first, at];
      first = at + 1;
    }
    if (first < leading.length) yield [first, leading.length];
    this.followsBlank = isBlank(leading.length - 1);
  }
}

/** Rounds in place, and counts the values that were not whole. */
function roundToPixels(cells: Cells): number {
  let count = 0;
  for (let at = 0; at < cells.length; at++) {
    const rounded = Math.round(cells[at] as number);
    if (rounded !== cells[at]) count++;
    cells[at] = rounded;
  }
  return count;
}

function largestOf(cells: Cells, soFar: number): number {
  let largest = soFar;
  for (const cell of cells) if (Math.abs(Number(cell)) > largest) largest = Math.abs(Number(cell));
  return largest;
}

/** A 32-bit float has seven digits, so late in a run it gives different events the same number or time. */
function checkFloatClock(table: BinaryTable, hits: HitTable, clock: TableClock, largestTicks: number): void {
  const { layout, source } = hits;
  const { names } = layout;
  if (table.columns.at(clock.index)?.type !== 'f32' || source.hits.count === 0) return;
  const step = 2 ** (Math.floor(Math.log2(largestTicks)) - FLOAT32_FRACTION_BITS) * clock.tickNs;
  const problem = `${quoted(names[clock.index])} is a 32-bit float, whose largest values come in steps of ${Number(step.toPrecision(3))}`;
  const remedy = 'Write it as an integer or a 64-bit float';
  if (clock.role === 'event' && step > 1) hits.refuse(new InputError(table.path, problem, remedy));
  else if (step >= NOTED_STEP_NS) hits.reading.notes.push(`${table.path}: ${problem} ns. ${remedy}.`);
}

/** Hands all rows of a binary table to `hits`. `pause` is given the share that has been read. */
export async function fillTable(
  table: BinaryTable,
  hits: HitTable,
  pause: (share: number) => Promise<void>,
): Promise<void> {
  const { layout, reading, source } = hits;
  const { column, row, plane, charge, clock, hitTime, choices, names } = layout;
  const used = [column, row, plane ?? [], charge ?? [], clock?.index ?? [], hitTime?.index ?? []]
    .flat()
    .filter((index) => index in table.columns);
  // A column that is only found by its name, such as x, may hold positions in mm, and is refused if it has fractions.
  const centres = (['column', 'row'] as const).flatMap((role) =>
    isChosen(choices[role]) && !table.convention && table.columns[layout[role]].type.startsWith('f')
      ? layout[role]
      : [],
  );
  const blanks = new BlankRows();
  let [rounded, rowsRead, largestTime] = [0, 0, 0];
  let rows: Cells = [];
  const tableRows = new TableRows(hits, (hit) => table.placeOf(Number(rows[hit])));
  for await (const slice of table.slices(
    used.map((index) => table.columns[index].name),
    reading.damage,
  )) {
    ({ rows, rowsRead } = slice);
    const cellsOf = (index: number): Cells => slice.cells[used.indexOf(index)] ?? rows;
    if (hitTime) largestTime = largestOf(cellsOf(hitTime.index), largestTime);
    for (const index of centres) rounded += roundToPixels(cellsOf(index));
    const needed = hitTime ? slice.cells.slice(0, -1) : slice.cells;
    const stretches = clock ? blanks.between([...needed, cellsOf(clock.index)], rows) : [[0, rows.length]];
    for (const [first, end] of stretches) {
      tableRows.add(first, end - first, (index) => (first === 0 ? cellsOf(index) : cellsOf(index).slice(first, end)));
    }
    if (blanks.count > MAX_BLANK_ROWS) {
      const problem = `from here on, more than ${MAX_BLANK_ROWS} rows hold only zeros`;
      reading.damage.push(
        new InputError(table.placeOf(blanks.firstRow), problem, 'Cut the table to the rows that were written'),
      );
      break;
    }
    await pause(rowsRead / table.rowCount);
  }
  if (blanks.count > 0) {
    reading.notes.push(`${table.placeOf(blanks.firstRow)}: ${blanks.count} rows that hold only zeros are left out.`);
  }
  if (rounded > 0) {
    const columns = centres.map((index) => quoted(names[index])).join(' and ');
    reading.notes.push(
      `${table.path}: ${rounded} values of ${columns} have fractions, and are rounded to the nearest pixel.`,
    );
  }
  if (clock) checkFloatClock(table, hits, clock, Math.abs(Number(source.origin) + source.hits.latest) / clock.tickNs);
  if (hitTime) checkFloatClock(table, hits, hitTime, largestTime);
  // Where entries are the events, those without hits are known too.
  if (clock && !used.includes(clock.index)) [source.eventCount, source.covers] = [rowsRead, [0, rowsRead - 1]];
}
