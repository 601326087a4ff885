import { InputError } from '../../../common/text/errors.js';
import { ChargeWeights } from '../charge-weights.js';
import { type HitFormat, type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { Hdf5Table, isHdf5, loadHdf5 } from '../hdf5/hdf5-table.js';
import { hdf5Hits } from '../hdf5/hdf5-hits.js';
import { EventOrder } from './event-order.js';
import { isOverruled, notesOnColumns, silabTableIn } from './silab-layout.js';

/** Hands on one plane's hits. Yields the number of rows read in each step. */
function* readPlane(table: Hdf5Table, reading: HitReading): Generator<number> {
  const planeIndex = reading.planes.ofFile(table.path);
  const plane = reading.planes.planes[planeIndex];
  const source = reading.openSource(table.path, 'triggered');
  // Outside the events that all files cover, a plane would seem to miss every track.
  source.isCutToCommon = true;
  const [eventField, columnField, rowField] = ['event_number', 'column', 'row'].map((name) => table.field(name));
  const chargeName = ['charge', 'tot'].find((name) => table.has(name));
  const chargeField = chargeName === undefined ? undefined : table.field(chargeName);
  // An integer charge is a time-over-threshold code, of which 0 is a real hit.
  const chargeShift = chargeField?.isInteger ? 1 : 0;
  const weights = new ChargeWeights();
  const placeOf = (row: number): string => `${table.path}, /${table.name} row ${row}`;
  const order = new EventOrder(placeOf);
  for (const { first, count, records } of table.slices(reading.damage)) {
    for (let index = 0, at = 0; index < count; index++, at += table.recordBytes) {
      const event = eventField.read(records, at);
      const column = columnField.read(records, at);
      const row = rowField.read(records, at);
      if (!Number.isSafeInteger(event) || event < 0) {
        const problem = `event number ${event} is not a whole number from 0 to 2^53`;
        throw new InputError(placeOf(first + index), problem, 'Convert the raw data again');
      }
      order.check(event, first + index);
      const isPixel = Number.isInteger(column) && Number.isInteger(row);
      if (!isPixel || column < 1 || column > plane.columns || row < 1 || row > plane.rows) {
        throw pixelOutsideMatrix(placeOf(first + index), plane, column, row, 1);
      }
      const weight = chargeField ? weights.weightOf(chargeField.read(records, at) + chargeShift) : 1;
      source.hits.add(planeIndex, column - 1, row - 1, weight, event);
    }
    yield count;
  }
  reading.notes.push(...weights.notesOn(table.path));
}

async function readTables(paths: string[], reading: HitReading): Promise<void> {
  const hdf5 = await loadHdf5();
  const tables: Hdf5Table[] = [];
  try {
    for (const path of paths) tables.push(new Hdf5Table(hdf5, path, (await silabTableIn(path))!));
    const totalRows = tables.reduce((sum, table) => sum + table.rowCount, 0);
    let rowsRead = 0;
    for (const table of tables) {
      for (const count of readPlane(table, reading)) await reading.pause((rowsRead += count) / totalRows);
    }
  } finally {
    for (const table of tables) table.close();
  }
}

/** The `/Hits` tables of testbeam_analysis, beam_telescope_analysis and pyBAR: a file per plane, pixels from 1. */
export const silabHits: HitFormat = {
  name: 'SiLab HDF5',
  recognises: async (head, path) => isHdf5(head) && (await silabTableIn(path)) !== undefined,
  async holdsOnePlane(path, options, input) {
    if (await isOverruled(path, options)) return hdf5Hits.holdsOnePlane(path, options, input);
    return true;
  },
  async read(paths, reading) {
    const own: string[] = [];
    for (const path of paths) if (!(await isOverruled(path, reading))) own.push(path);
    const overruled = paths.filter((path) => !own.includes(path));
    reading.notes.push(...notesOnColumns(own, overruled, reading.columns));
    await hdf5Hits.read(overruled, reading);
    if (own.length > 0) await readTables(own, reading);
  },
};
