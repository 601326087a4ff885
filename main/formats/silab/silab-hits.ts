import { InputError } from '../../../common/text/errors.js';
import { ChargeWeights } from '../charge-weights.js';
import { checkOneFilePerPlane, type HitFormat, type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { readHitTable, readRawData } from '../pymosa/pymosa-hits.js';
import { Hdf5Table, isHdf5, loadHdf5 } from '../hdf5/hdf5-table.js';

interface EventRange {
  first: number;
  last: number;
}

function eventRangeOf(table: Hdf5Table): EventRange {
  const event = table.field('event_number');
  return { first: event.read(table.readRows(0, 1), 0), last: event.read(table.readRows(table.rowCount - 1, 1), 0) };
}

/** Hands on one plane's hits within `range`. Yields the number of rows read in each step. */
function* readPlane(table: Hdf5Table, planeIndex: number, range: EventRange, reading: HitReading): Generator<number> {
  const plane = reading.geometry.planes[planeIndex];
  const [eventField, columnField, rowField] = ['event_number', 'column', 'row'].map((name) => table.field(name));
  const chargeName = ['charge', 'tot'].find((name) => table.has(name));
  const chargeField = chargeName === undefined ? undefined : table.field(chargeName);
  // An integer charge is a time-over-threshold code, of which 0 is a real hit.
  const chargeShift = chargeField?.isInteger ? 1 : 0;
  const weights = new ChargeWeights();
  const placeOf = (row: number): string => `${table.path}, /Hits row ${row}`;
  let previousEvent = 0;
  for (const { first, count, records } of table.slices(reading.damage)) {
    for (let index = 0, at = 0; index < count; index++, at += table.recordBytes) {
      const event = eventField.read(records, at);
      const column = columnField.read(records, at);
      const row = rowField.read(records, at);
      if (!Number.isSafeInteger(event) || event < 0) {
        const problem = `event number ${event} is not a whole number from 0 to 2^53`;
        throw new InputError(placeOf(first + index), problem, 'Convert the raw data again');
      }
      if (event < previousEvent) {
        const problem = `the event number goes back from ${previousEvent} to ${event}`;
        throw new InputError(placeOf(first + index), problem, 'Keep one run to a file, sorted by event_number');
      }
      const isPixel = Number.isInteger(column) && Number.isInteger(row);
      if (!isPixel || column < 1 || column > plane.columns || row < 1 || row > plane.rows) {
        throw pixelOutsideMatrix(placeOf(first + index), plane, column, row, 1);
      }
      previousEvent = event;
      if (event < range.first || event > range.last) continue;
      const weight = chargeField ? weights.weightOf(chargeField.read(records, at) + chargeShift) : 1;
      reading.hits.add(planeIndex, column - 1, row - 1, weight, event);
    }
    yield count;
  }
  reading.notes.push(...weights.notesOn(table.path));
}

async function readTables(tables: Hdf5Table[], reading: HitReading): Promise<void> {
  // A damaged table ends early, which must be known before the common events are.
  for (const table of tables)
    for (const slices = table.slices(reading.damage); !slices.next().done;) await reading.pause(0);
  const filled = tables.filter((table) => table.rowCount > 0);
  const ranges = filled.map(eventRangeOf);
  // Outside the events that all files cover, a plane would seem to miss every track.
  const common = {
    first: Math.max(...ranges.map(({ first }) => first)),
    last: Math.min(...ranges.map(({ last }) => last)),
  };
  const totalRows = tables.reduce((sum, table) => sum + table.rowCount, 0);
  let rowsRead = 0;
  for (const [plane, table] of tables.entries()) {
    for (const count of readPlane(table, plane, common, reading)) await reading.pause((rowsRead += count) / totalRows);
  }
  if (common.first > common.last) {
    const early = filled[ranges.findIndex(({ last }) => last === common.last)];
    const late = filled[ranges.findIndex(({ first }) => first === common.first)];
    const problem = `it ends at event ${common.last}, before ${late.path} begins at ${common.first}`;
    throw new InputError(early.path, problem, 'Give files of the same run');
  }
  if (reading.hits.hitCount < totalRows) {
    const leftOut = reading.geometry.planes.map(
      ({ name }, plane) => `${name} ${tables[plane].rowCount - reading.hits.hitsPerPlane[plane]}`,
    );
    reading.notes.push(
      `Only events ${common.first} to ${common.last}, which all files cover, are used. Hits left out: ${leftOut.join(', ')}.`,
    );
  }
}

const isPymosa = (table: Hdf5Table): boolean => table.name === 'raw_data' || table.has('plane');

async function readPymosa(tables: Hdf5Table[], reading: HitReading): Promise<void> {
  let firstEvent = 0;
  for (const [index, table] of tables.entries()) {
    const read = table.name === 'raw_data' ? readRawData : readHitTable;
    const pause = (share: number): Promise<void> => reading.pause((index + share) / tables.length);
    firstEvent += await read(table, firstEvent, { ...reading, pause });
  }
}

/**
 * The `/Hits` tables of testbeam_analysis, beam_telescope_analysis and pyBAR: a file per plane, pixels from 1. And
 * pymosa's files, which hold all planes and follow each other.
 */
export const silabHits: HitFormat = {
  name: 'SiLab HDF5',
  recognises: isHdf5,
  async read(paths, reading) {
    const hdf5 = await loadHdf5();
    const tables: Hdf5Table[] = [];
    try {
      for (const path of paths) tables.push(new Hdf5Table(hdf5, path, 'Hits', 'raw_data'));
      const combined = tables.find(isPymosa);
      if (combined && !tables.every(isPymosa)) {
        const problem = 'it holds several planes, as pymosa writes it, and other files hold one';
        throw new InputError(combined.path, problem, 'Give it alone, or give one table for each plane');
      }
      if (!combined) {
        checkOneFilePerPlane(paths.join(', '), 'an HDF5 hit table holds one plane', paths.length, reading.geometry);
      }
      await (combined ? readPymosa : readTables)(tables, reading);
      return 'triggered';
    } finally {
      for (const table of tables) table.close();
    }
  },
};
