import { InputError } from '../../../common/text/errors.js';
import { shortDigits } from '../csv/csv-numbers.js';
import { BadCell } from '../tables/bad-cell.js';
import { coordinateNames, CsvTable } from './csv-table.js';

const EVENT_NAMES = ['event', 'evt', 'ev'].flatMap((word) =>
  ['', 'id', 'number', 'no', 'nr', 'num', 'index', 'idx'].map((end) => word + end),
);
const COLUMNS = {
  event: { name: 'event', spellings: EVENT_NAMES },
  x: { name: 'x_mm', spellings: coordinateNames('x') },
  y: { name: 'y_mm', spellings: coordinateNames('y') },
};
const NO_VALUE = /^\s*(|na|nan|n\/a|null|none)\s*$/i;
/** How a spreadsheet saves a long number after rounding it to six digits. */
const ROUNDED_BY_SPREADSHEET = /^\d(\.\d{1,5})?E\+(1[1-9]|2\d)$/;

export interface CsvEvent {
  /** A bigint only where a number would lose digits. */
  id: number | bigint;
  /** x and y by turns. */
  positionsMm: number[];
}

function eventIdOf(table: CsvTable<keyof typeof COLUMNS>): number | bigint {
  const short = shortDigits(table.text('event'));
  if (short >= 0) return short;
  const digits = table.digits('event');
  if (ROUNDED_BY_SPREADSHEET.test(digits)) {
    throw new BadCell(
      'has lost its last digits',
      'Use the original file: a spreadsheet rounds long numbers when it saves',
    );
  }
  if (Number.isSafeInteger(Number(digits))) return Number(digits);
  if (/^\d+$/.test(digits)) return BigInt(digits);
  throw new BadCell('is not a whole number', 'Correct or remove the line');
}

export function checkRichCsvHeader(path: string): void {
  new CsvTable(path, COLUMNS);
}

/**
 * Rows of `event,x_mm,y_mm`; a row without a position stands for an event without hits. Events keep the file's order,
 * unless their rows are scattered: then they are gathered and sorted by number.
 */
export function readRichCsv(path: string): { events: CsvEvent[]; notes: string[] } {
  const table = new CsvTable(path, COLUMNS);
  const byId = new Map<number | bigint, CsvEvent>();
  let last: CsvEvent | undefined;
  let scattered: string | undefined;
  table.forEachRow(() => {
    const id = eventIdOf(table);
    if (id !== last?.id) {
      last = byId.get(id);
      if (last) scattered ??= `${table.place}: event ${id} returns; rows are gathered by event, and events sorted.`;
      else byId.set(id, (last = { id, positionsMm: [] }));
    }
    if (NO_VALUE.test(table.text('x')) && NO_VALUE.test(table.text('y'))) return;
    last.positionsMm.push(table.positionMm('x'), table.positionMm('y'));
  });
  const events = [...byId.values()];
  if (events.length === 0)
    throw new InputError(path, 'there is a header but no hit', 'Check that it was copied in full');
  if (scattered === undefined) return { events, notes: table.notes };
  return { events: events.sort((a, b) => (a.id < b.id ? -1 : 1)), notes: [...table.notes, scattered] };
}
