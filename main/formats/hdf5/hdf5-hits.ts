import type { TableFile } from '../binary-tables/binary-table.js';
import { tableReader } from '../binary-tables/table-reader.js';
import type { HitFormat } from '../hit-format.js';
import { readContents } from './contents.js';
import { isHdf5 } from './hdf5-table.js';

export const openTables = async (path: string): Promise<TableFile> => ({
  path,
  word: 'table',
  ...(await readContents(path)),
});

/** Any table of records, or group of equally long columns, by its names and `--columns`. */
export const hdf5Hits = {
  name: 'HDF5 table',
  recognises: isHdf5,
  ...tableReader(openTables),
} satisfies HitFormat;

/** The tables that Corryvreckan's EventLoaderHDF5 reads: a file for each plane, and pixels from 0. */
export const corryvreckanHits: HitFormat = {
  ...hdf5Hits,
  name: 'Corryvreckan HDF5',
  async recognises(head, path) {
    const tables = isHdf5(head) ? (await readContents(path)).tables : [];
    const hasOtherHits = tables.some(({ name, convention }) => name === '/Hits' && !convention);
    return !hasOtherHits && tables.some(({ convention }) => convention);
  },
};
