import type { InputError } from '../../../common/text/errors.js';
import { Hdf5Table, loadHdf5, MissingTable } from '../hdf5/hdf5-table.js';

const SURVEY_WORDS = 2 ** 20;

export async function withTable<Result>(
  path: string,
  names: string[],
  use: (table: Hdf5Table) => Result | Promise<Result>,
): Promise<Result> {
  const table = new Hdf5Table(await loadHdf5(), path, ...names);
  try {
    return await use(table);
  } finally {
    table.close();
  }
}

/** The table that SiLab's programs would read: `/Hits`, or else `/raw_data`. Undefined if `use` cannot have either. */
export async function withSilabTable<Result>(
  path: string,
  use: (table: Hdf5Table) => Result,
): Promise<Result | undefined> {
  try {
    return await withTable(path, ['Hits', 'raw_data'], use);
  } catch (error) {
    // The format that takes any HDF5 file says what it holds.
    if (error instanceof MissingTable) return undefined;
    throw error;
  }
}

/** The words of `/raw_data` in slices, each with the index of its first. */
export function* wordSlices(table: Hdf5Table, damage: InputError[]): Generator<{ first: number; words: Uint32Array }> {
  for (const { first, count, records } of table.slices(damage)) {
    yield { first, words: new Uint32Array(records.buffer, records.byteOffset, count) };
  }
}

/** Enough words to tell which chips and which readout wrote them. None if the table is no `/raw_data` of 32-bit words. */
export function firstWords(table: Hdf5Table): Uint32Array {
  if (table.name !== 'raw_data' || table.recordBytes !== 4) return new Uint32Array(0);
  const survey = new Uint32Array(Math.min(SURVEY_WORDS, table.rowCount));
  let count = 0;
  for (const { words } of wordSlices(table, [])) {
    const taken = words.subarray(0, survey.length - count);
    survey.set(taken, count);
    if ((count += taken.length) === survey.length) break;
  }
  return survey.subarray(0, count);
}

export const placeOfWord = (path: string, index: number): string =>
  `${path}, /raw_data word ${index} (byte ${4 * index})`;
