import { InputError } from '../../../common/text/errors.js';
import { type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import { MIMOSA26 } from '../mimosa26.js';
import type { PlaneFinder } from '../plane-finder.js';
import type { HitStore } from '../sources/hit-store.js';
import type { Hdf5Table } from '../hdf5/hdf5-table.js';
import { FEI4, MIMOSA_PLANES, RawStream } from './raw-stream.js';

const MAX_FAULT_KINDS = 8;

function mimosaPlanes(place: string, finder: PlaneFinder): number[] {
  const planes = finder.ofKind(MIMOSA26, MIMOSA_PLANES);
  if (planes.length > 0) return planes;
  const remedy = `Give its planes number_of_pixels = ${MIMOSA26.columns}, ${MIMOSA26.rows}`;
  throw new InputError(place, 'this is Mimosa26 data, and the geometry has no such plane', remedy);
}

/** Puts the hits of pymosa's sensors on the geometry's planes, and counts those that have none. */
class Placer {
  private readonly planes: (number | undefined)[];
  private readonly homeless = new Array<number>(MIMOSA_PLANES + 1).fill(0);

  constructor(
    private readonly path: string,
    private readonly hits: HitStore,
    private readonly reading: HitReading,
    private readonly placeOf: () => string,
  ) {
    const mimosas = mimosaPlanes(path, reading.planes);
    this.planes = Array.from({ length: MIMOSA_PLANES }, (_, sensor) => mimosas.at(sensor));
    this.planes.push(reading.planes.ofKind(FEI4, 1).at(0));
  }

  /** The FE-I4 is the sensor after the Mimosas. */
  add(sensor: number, column: number, row: number, weight: number, event: number): void {
    const index = this.planes[sensor];
    if (index === undefined) return void this.homeless[sensor]++;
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
}

/** pymosa's `/raw_data`. Its events are numbered from `firstEvent`; returns how many there are. */
export async function readRawData(
  table: Hdf5Table,
  firstEvent: number,
  hits: HitStore,
  reading: HitReading,
): Promise<number> {
  if (table.recordBytes !== 4)
    throw new InputError(table.path, '/raw_data is not of 32-bit words', 'Give a pymosa file');
  let wordIndex = 0;
  const placeOf = (): string => `${table.path}, /raw_data word ${wordIndex} (byte ${4 * wordIndex})`;
  const placer = new Placer(table.path, hits, reading, placeOf);
  const faults = new Map<string, { count: number; first: string }>();
  const stream = new RawStream({
    mimosaHit: (sensor, column, row, event) => placer.add(sensor, column, row, 1, firstEvent + event),
    fei4Hit: (column, row, code, event) => placer.add(MIMOSA_PLANES, column, row, code + 1, firstEvent + event),
    fault(problem) {
      const kind = problem.replace(/\d+/g, '');
      const known = faults.get(kind);
      if (known) known.count++;
      else if (faults.size < MAX_FAULT_KINDS) faults.set(kind, { count: 1, first: `${placeOf()}: ${problem}` });
    },
  });
  for (const { first, count, records } of table.slices(reading.damage)) {
    for (wordIndex = first; wordIndex < first + count; wordIndex++) {
      stream.add(records.getUint32(4 * (wordIndex - first), true));
    }
    await reading.pause(wordIndex / table.rowCount);
  }
  stream.finish();
  reading.notes.push(
    `${table.path}: ${stream.triggerCount} triggers. A Mimosa26 hit belongs to every trigger within its 115 µs.`,
    ...[...faults.values()].map(({ count, first }) => `${first}. This was passed over, ${count} times in all.`),
    ...placer.notes(),
  );
  return stream.eventCount;
}

/** pymosa's `/Hits`: all planes in one table, planes from 1 and pixels from 0. Returns the number of events. */
export async function readHitTable(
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
