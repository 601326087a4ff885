import { resolve } from 'node:path';
import type { Dataset, File, Group } from 'h5wasm/node';
import { InputError, messageOf } from '../../../common/text/errors.js';
import { ChargeWeights } from '../charge-weights.js';
import { type HitFormat, type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { isHdf5 } from '../hdf5/hdf5-table.js';
import { openHdf5, SLICE_ROWS } from './column-file.js';

const REMEDY = 'Export the hits again';

async function openIfExported(path: string): Promise<File | undefined> {
  let file: File | undefined;
  try {
    file = await openHdf5(resolve(path), 'r');
    if (file.keys().includes('hits') && 'keys' in file.get('hits')!) return file;
  } catch {
    // The other reader says what is wrong with the file.
  }
  file?.close();
  return undefined;
}

async function readColumns(group: Group, path: string, reading: HitReading): Promise<void> {
  const { planes } = reading.planes;
  const timing = group.keys().includes('event') ? 'triggered' : 'triggerless';
  const datasets = ['plane', 'column', 'row', 'charge', timing === 'triggered' ? 'event' : 'time_ns'].map((name) => {
    if (group.keys().includes(name)) return group.get(name) as Dataset;
    throw new InputError(path, `there is no dataset /hits/${name}`, REMEDY);
  });
  const rowCount = datasets[0].shape?.[0] ?? 0;
  if (datasets.some(({ shape }) => shape?.length !== 1 || shape[0] !== rowCount)) {
    throw new InputError(path, 'the datasets in /hits differ in length', REMEDY);
  }
  const names = (group.attrs.planes?.value as string[] | undefined) ?? planes.map(({ name }) => name);
  const indices = names.map((name) => reading.planes.named(name));
  const { hits } = reading.openSource(path, timing);
  const weights = new ChargeWeights();
  for (let first = 0; first < rowCount; first += SLICE_ROWS) {
    const end = Math.min(rowCount, first + SLICE_ROWS);
    const [plane, column, row, charge, time] = datasets.map((dataset) =>
      Float64Array.from(dataset.slice([[first, end]]) as ArrayLike<number>, Number),
    );
    for (let at = 0; at < end - first; at++) {
      const place = (): string => `${path}, /hits row ${first + at}`;
      const index = indices[plane[at]] ?? -1;
      if (index < 0) {
        const problem = `the geometry has no plane "${names[plane[at]] ?? plane[at]}"`;
        throw new InputError(place(), problem, 'Give the geometry that was exported with the hits');
      }
      const isPixel = (value: number, count: number): boolean => Number.isInteger(value) && value >= 0 && value < count;
      if (!isPixel(column[at], planes[index].columns) || !isPixel(row[at], planes[index].rows)) {
        throw pixelOutsideMatrix(place(), planes[index], column[at], row[at], 0);
      }
      if (!(Math.abs(time[at]) < 2 ** 52) || (timing === 'triggered' && !Number.isInteger(time[at]))) {
        throw new InputError(place(), `${time[at]} is no time or event number`, REMEDY);
      }
      hits.add(index, column[at], row[at], weights.weightOf(charge[at]), time[at]);
    }
    await reading.pause(end / rowCount);
  }
  reading.notes.push(...weights.notesOn(path));
}

/** The HDF5 files of `beamdesk export hits`. */
export const exportedHits: HitFormat = {
  name: 'Beamdesk HDF5',
  async recognises(head, path) {
    const file = isHdf5(head) ? await openIfExported(path) : undefined;
    file?.close();
    return file !== undefined;
  },
  async read(paths, reading) {
    const [path] = paths;
    const file = (await openIfExported(path))!;
    try {
      if (paths.length > 1) throw new InputError(path, 'it holds all planes of a run', 'Give this file alone');
      await readColumns(file.get('hits') as Group, path, reading);
    } catch (error) {
      if (error instanceof InputError || (error as Error).name === 'AbortError') throw error;
      throw new InputError(path, `the file is corrupt (${messageOf(error).split('\n')[0]})`, REMEDY);
    } finally {
      file.close();
    }
  },
};
