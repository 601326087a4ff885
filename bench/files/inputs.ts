import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { sum } from '../../common/statistics/sum.js';
import { writeGeometry } from '../../main/formats/corryvreckan/geometry.js';
import { encodeEvent, FLAG } from '../../main/formats/eudaq/event.js';
import { MIMOSA26 } from '../../main/formats/mimosa26.js';
import { niBlocks } from '../../main/simulation/eudaq/ni-encoder.js';
import { Random } from '../../main/simulation/random.js';
import { mimosaTelescope, type PoolEvent, simulateEvents } from './event-pool.js';

/**
 * A longer run repeats these under new numbers. They are more than an alignment reads, and a whole number of periods of
 * the 15-bit trigger number in an NI block.
 */
const POOL_EVENTS = 2 ** 16;
const TRIGGER_PERIOD_NS = 250_000n;
const TLU_TICK_NS = 25n;
const NI_PIVOTS = 9216;
/** Bytes from the start of an EUDAQ2 event. */
const HEADER = { counter: 20, trigger: 24, beginNs: 32, endNs: 40 };
const TLU_TAGS = { TRIGGER: '000011', ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((at) => [`FINE_TS${at}`, '100'])) };

export interface Truth {
  hits: number;
  /** Particles that all tracking planes saw. */
  crossingAll: number;
}

export interface Inputs extends Truth {
  csvPath: string;
  rawPath: string;
  trueGeometryPath: string;
  nominalGeometryPath: string;
}

/** Gives the bytes of the pool's first `count` events, numbered from `first`. */
type LapEncoder = (first: number, count: number) => Uint8Array | string;

function csvEncoder(pool: PoolEvent[]): LapEncoder {
  const { columns } = MIMOSA26;
  const rowEnds = pool.map(({ pixels }) => [
    '',
    ...pixels.flatMap((own, plane) => own.map((at) => `,${plane},${at % columns},${Math.floor(at / columns)},1\n`)),
  ]);
  return (first, count) => Array.from({ length: count }, (_, at) => rowEnds[at].join(String(first + at))).join('');
}

/** A collector's containers, each of a TLU event and an NI event. */
function rawEncoder(pool: PoolEvent[], random: Random): LapEncoder {
  const tlu = encodeEvent({ description: 'TluRawDataEvent', trigger: 0, timeNs: [0n, 0n], tags: TLU_TAGS });
  const events = pool.map(({ pixels }, trigger) => {
    const blocks = niBlocks(pixels, trigger, Math.floor(NI_PIVOTS * random.uniform()));
    const ni = encodeEvent({ description: 'NiRawDataEvent', trigger, blocks });
    const subEvents = [tlu, ni];
    const bytes = encodeEvent({ description: 'TriggerIDSyncOnline', flags: FLAG.container, trigger, subEvents });
    // Sub-events stand at the end of their container.
    return { bytes, tluAt: bytes.length - ni.length - tlu.length, niAt: bytes.length - ni.length };
  });
  return (first, count) => {
    const lap = events.slice(0, count).map(({ bytes, tluAt, niAt }, at) => {
      for (const start of [0, tluAt, niAt]) {
        bytes.writeUInt32LE(first + at, start + HEADER.counter);
        bytes.writeUInt32LE(first + at, start + HEADER.trigger);
      }
      const beginNs = BigInt(first + at) * TRIGGER_PERIOD_NS;
      bytes.writeBigUInt64LE(beginNs, tluAt + HEADER.beginNs);
      bytes.writeBigUInt64LE(beginNs + TLU_TICK_NS, tluAt + HEADER.endNs);
      return bytes;
    });
    return Buffer.concat(lap);
  };
}

/** One simulated run as CSV and as an EUDAQ2 file, with its geometries. It is written unless the folder holds it already. */
export async function inputsIn(folder: string, events: number, seed: number, signal: AbortSignal): Promise<Inputs> {
  const stem = join(folder, `seed${seed}-${events}`);
  const truthPath = `${stem}-truth.json`;
  const paths = {
    csvPath: `${stem}.csv`,
    rawPath: `${stem}.raw`,
    trueGeometryPath: `${stem}-true.conf`,
    nominalGeometryPath: `${stem}-nominal.conf`,
  };
  if (existsSync(truthPath)) return { ...paths, ...(JSON.parse(readFileSync(truthPath, 'utf8')) as Truth) };

  const geometries = mimosaTelescope();
  writeGeometry(geometries.truth, paths.trueGeometryPath);
  writeGeometry(geometries.nominal, paths.nominalGeometryPath);
  const pool = simulateEvents(geometries.truth, Math.min(events, POOL_EVENTS), seed);
  const [csvOf, rawOf] = [csvEncoder(pool), rawEncoder(pool, new Random(seed))];
  writeFileSync(paths.csvPath, 'event,plane,column,row,charge\n');
  writeFileSync(paths.rawPath, '');
  const truth: Truth = { hits: 0, crossingAll: 0 };
  for (let first = 0; first < events; first += pool.length) {
    const lap = pool.slice(0, events - first);
    appendFileSync(paths.csvPath, csvOf(first, lap.length));
    appendFileSync(paths.rawPath, rawOf(first, lap.length));
    truth.hits += sum(lap.map(({ pixels }) => sum(pixels.map(({ length }) => length))));
    truth.crossingAll += sum(lap.map(({ crossingAll }) => crossingAll));
    await setImmediate(undefined, { signal });
  }
  // Last, so that an unfinished set is never reused.
  writeFileSync(truthPath, JSON.stringify(truth));
  return { ...paths, ...truth };
}
