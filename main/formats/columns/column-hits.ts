import { InputError } from '../../../common/text/errors.js';
import type { BinaryTable } from '../binary-tables/binary-table.js';
import { ChargeWeights } from '../charge-weights.js';
import { readContents, readTexts } from '../hdf5/contents.js';
import { isHdf5 } from '../hdf5/hdf5-table.js';
import { type HitFormat, type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { MAX_FOUND_PLANES } from '../plane-finder.js';

const REMEDY = 'Export the hits again';
const GROUP = '/hits';

/** With the names that its plane numbers refer to. */
interface ExportedTable {
  table: BinaryTable;
  names: string[];
}

/** Another program's group of that name lacks the planes' names, and is read like any other table. */
async function exportedIn(path: string): Promise<ExportedTable | undefined> {
  const table = (await readContents(path)).tables.find(({ name }) => name === GROUP);
  const names = table && (await readTexts(path, GROUP, 'planes', MAX_FOUND_PLANES));
  return names && { table, names };
}

const isPixel = (value: number, count: number): boolean => Number.isInteger(value) && value >= 0 && value < count;

export async function readExportedHits(
  { table, names }: ExportedTable,
  reading: HitReading,
  pause: HitReading['pause'],
): Promise<void> {
  const { path } = table;
  const has = (column: string): boolean => table.columns.some(({ name }) => name === column);
  const { planes } = reading.planes;
  const timing = has('event') ? 'triggered' : 'triggerless';
  const clocks = timing === 'triggerless' ? ['time_ns'] : has('time_ns') ? ['event', 'time_ns'] : ['event'];
  const columns = ['plane', 'column', 'row', 'charge', ...clocks];
  const missing = columns.find((name) => !has(name));
  if (missing) throw new InputError(path, `${table.name} has no column ${missing}`, REMEDY);
  const indices = names.map((name) => reading.planes.named(name));
  const source = reading.openSource(path, timing);
  const { hits } = source;
  const keepsHitTimes = clocks.length === 2 && reading.planes.geometry !== undefined;
  const weights = new ChargeWeights();
  for await (const { cells, rows, rowsRead } of table.slices(columns, reading.damage)) {
    const [plane, column, row, charge, time, hitTimeNs] = cells.map((values) =>
      Array.isArray(values) ? Float64Array.from(values, Number) : values,
    );
    const placeOf = (at: number): string => table.placeOf(Number(rows[at]));
    for (let at = 0; at < rows.length; at++) {
      const index = indices[plane[at]] ?? -1;
      if (index < 0) {
        const problem = `the geometry has no plane "${names[plane[at]] ?? plane[at]}"`;
        throw new InputError(placeOf(at), problem, 'Give the geometry that was exported with the hits');
      }
      if (!isPixel(column[at], planes[index].columns) || !isPixel(row[at], planes[index].rows)) {
        throw pixelOutsideMatrix(placeOf(at), planes[index], column[at], row[at], 0);
      }
      if (!(Math.abs(time[at]) < 2 ** 52) || (timing === 'triggered' && !Number.isInteger(time[at]))) {
        throw new InputError(placeOf(at), `${time[at]} is no time or event number`, REMEDY);
      }
      if (keepsHitTimes && Math.abs(hitTimeNs[at]) < 2 ** 52) source.addHitTime(hits.count, index, hitTimeNs[at]);
      hits.add(index, column[at], row[at], weights.weightOf(charge[at]), time[at]);
    }
    await pause(rowsRead / table.rowCount);
  }
  reading.notes.push(...weights.notesOn(path));
}

/** The HDF5 files of `beamdesk export hits`. */
export const exportedHits: HitFormat = {
  name: 'Beamdesk HDF5',
  recognises: async (head, path) => isHdf5(head) && (await exportedIn(path)) !== undefined,
  async read(paths, reading) {
    for (const [index, path] of paths.entries()) {
      await readExportedHits((await exportedIn(path))!, reading, (share) =>
        reading.pause((index + share) / paths.length),
      );
    }
  },
};
