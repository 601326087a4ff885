import { InputError } from '../../../common/text/errors.js';
import { Faults } from '../faults.js';
import { firstWords, placeOfWord, withSilabTable, withTable, wordSlices } from '../fei4/raw-table.js';
import { FEI4 } from '../fei4/words.js';
import { type Hdf5Table, isHdf5 } from '../hdf5/hdf5-table.js';
import { type HitFormat, type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { MIMOSA26 } from '../mimosa26.js';
import type { HitStore } from '../sources/hit-store.js';
import { isFrameEnd, MIMOSA_PLANES, RawStream } from './raw-stream.js';

/** Puts the hits of pymosa's sensors on the geometry's planes, and counts those that have none. */
class Placer {
  private readonly planes: number[] = [];
  private readonly homeless = new Array<number>(MIMOSA_PLANES + 1).fill(0);

  constructor(
    private readonly path: string,
    private readonly hits: HitStore,
    private readonly reading: HitReading,
    private readonly placeOf: () => string,
  ) {
    if (!reading.planes.geometry || this.planeOf(0) >= 0) return;
    const remedy = `Give its planes number_of_pixels = ${MIMOSA26.columns}, ${MIMOSA26.rows}`;
    throw new InputError(path, 'this is Mimosa26 data, and the geometry has no such plane', remedy);
  }

  /** The FE-I4 is the sensor after the Mimosas. */
  add(sensor: number, column: number, row: number, weight: number, event: number): void {
    const index = (this.planes[sensor] ??= this.planeOf(sensor));
    if (index < 0) return void this.homeless[sensor]++;
    const plane = this.reading.planes.planes[index];
    if (column >>> 0 !== column || row >>> 0 !== row || column >= plane.columns || row >= plane.rows) {
      throw pixelOutsideMatrix(this.placeOf(), plane, column, row, 0);
    }
    this.hits.add(index, column, row, weight, event);
  }

  notes(): string[] {
    return this.homeless.flatMap((hits, sensor) => {
      const name = sensor === MIMOSA_PLANES ? 'an FE-I4' : `Mimosa26 plane ${sensor + 1}`;
      return hits > 0
        ? `${this.path}: ${hits} hits of ${name} are left out, since the geometry has no plane for it.`
        : [];
    });
  }

  /** Without a geometry, a sensor gets a plane only once it has a hit. */
  private planeOf(sensor: number): number {
    const { planes } = this.reading;
    const [kind, number] = sensor === MIMOSA_PLANES ? [FEI4, 0] : [MIMOSA26, sensor];
    return planes.geometry ? (planes.ofKind(kind, MIMOSA_PLANES).at(number) ?? -1) : planes.ofSensor(kind, number);
  }
}

/** pymosa's `/raw_data`. Its events are numbered from `firstEvent`; returns how many there are. */
async function readRawData(table: Hdf5Table, firstEvent: number, hits: HitStore, reading: HitReading): Promise<number> {
  let wordIndex = 0;
  const placeOf = (): string => placeOfWord(table.path, wordIndex);
  const placer = new Placer(table.path, hits, reading, placeOf);
  const faults = new Faults(placeOf);
  const stream = new RawStream({
    mimosaHit: (sensor, column, row, event) => placer.add(sensor, column, row, 1, firstEvent + event),
    fei4Hit: (column, row, tot, event) => placer.add(MIMOSA_PLANES, column, row, tot, firstEvent + event),
    fault: faults.add,
  });
  for (const { first, words } of wordSlices(table, reading.damage)) {
    for (wordIndex = first; wordIndex < first + words.length; wordIndex++) stream.add(words[wordIndex - first]);
    await reading.pause(wordIndex / table.rowCount);
  }
  stream.finish();
  const start = stream.triggerCount > 0 ? `, of which number ${stream.firstTriggerNumber} is event ${firstEvent}` : '';
  reading.notes.push(
    `${table.path}: ${stream.triggerCount} triggers${start}. A Mimosa26 hit belongs to every trigger within its 115 µs.`,
    ...faults.notes(),
    ...placer.notes(),
  );
  return stream.eventCount;
}

/** pymosa's `/Hits`: all planes in one table, planes from 1 and pixels from 0. Returns the number of events. */
async function readHitTable(
  table: Hdf5Table,
  firstEvent: number,
  hits: HitStore,
  reading: HitReading,
): Promise<number> {
  const fields = ['plane', 'event_number', 'column', 'row'].map((name) => table.field(name));
  let [rowIndex, eventCount] = [0, 0];
  const placeOf = (): string => `${table.path}, /Hits row ${rowIndex} (byte ${rowIndex * table.recordBytes})`;
  const placer = new Placer(table.path, hits, reading, placeOf);
  for (const { first, count, records } of table.slices(reading.damage)) {
    for (rowIndex = first; rowIndex < first + count; rowIndex++) {
      const at = (rowIndex - first) * table.recordBytes;
      const [plane, event] = [fields[0].read(records, at), fields[1].read(records, at)];
      if (!Number.isInteger(plane) || plane < 1 || plane > MIMOSA_PLANES || !Number.isSafeInteger(event) || event < 0) {
        const problem = `plane ${plane}, event ${event} cannot be: planes go from 1 to ${MIMOSA_PLANES}, events from 0`;
        throw new InputError(placeOf(), problem, 'Interpret the raw data again');
      }
      placer.add(plane - 1, fields[2].read(records, at), fields[3].read(records, at), 1, firstEvent + event);
      eventCount = Math.max(eventCount, event + 1);
    }
    await reading.pause(rowIndex / table.rowCount);
  }
  reading.notes.push(...placer.notes());
  return eventCount;
}

const isPymosa = (table: Hdf5Table): boolean =>
  ['plane', 'event_number', 'frame_id'].every((name) => table.has(name)) || firstWords(table).some(isFrameEnd);

/** pymosa's files, raw or interpreted. Each holds all planes, and several follow each other. */
export const pymosaHits: HitFormat = {
  name: 'pymosa HDF5',
  recognises: async (head, path) => isHdf5(head) && (await withSilabTable(path, isPymosa)) === true,
  async read(paths, reading) {
    const source = reading.openSource(paths[0], 'triggered');
    let eventCount = 0;
    for (const [index, path] of paths.entries()) {
      const pause = (share: number): Promise<void> => reading.pause((index + share) / paths.length);
      eventCount += await withTable(path, ['Hits', 'raw_data'], (table) =>
        (table.name === 'raw_data' ? readRawData : readHitTable)(table, eventCount, source.hits, { ...reading, pause }),
      );
    }
    source.eventCount = eventCount;
  },
};
