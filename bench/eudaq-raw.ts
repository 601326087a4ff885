import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { geometrySchema } from '../common/geometry/geometry.js';
import { encodeEvent, FLAG } from '../main/formats/eudaq/event.js';
import { EventDecoder } from '../main/formats/eudaq/event-decoder.js';
import { EventFile } from '../main/formats/eudaq/event-file.js';
import { Splitter } from '../main/formats/eudaq/splitter.js';
import { MIMOSA26 } from '../main/formats/mimosa26.js';
import { niBlocks } from '../main/simulation/eudaq/ni-encoder.js';
import { Random } from '../main/simulation/random.js';
import { nowMs } from '../main/runtime/clock.js';
import type { Benchmark } from './measure.js';

const SENSORS = [0, 1, 2, 3, 4, 5];
const DISTINCT_EVENTS = 1000;
const REPEATS = 50;
const MEAN_CLUSTERS = 3;
const TIMED_RUNS = 5;

/** Events as a collector writes them for a TLU and six Mimosa26 planes, and the number of their pixels. */
function telescopeFile(): { bytes: Buffer; pixels: number } {
  const random = new Random(1);
  const below = (limit: number): number => Math.floor(limit * random.uniform());
  const cluster = (): number[] => {
    const corner = below(MIMOSA26.rows - 1) * MIMOSA26.columns + below(MIMOSA26.columns - 1);
    return [corner, corner + 1, corner + MIMOSA26.columns].slice(0, 1 + below(3));
  };
  let pixels = 0;
  const events = Array.from({ length: DISTINCT_EVENTS }, (_, trigger) => {
    const hits = SENSORS.map(() => [...new Set(Array.from({ length: random.poisson(MEAN_CLUSTERS) }, cluster).flat())]);
    pixels += hits.flat().length;
    const tags = { TRIGGER: '000011', ...Object.fromEntries(SENSORS.map((input) => [`FINE_TS${input}`, '100'])) };
    const subEvents = [
      encodeEvent({ description: 'TluRawDataEvent', trigger, tags }),
      encodeEvent({ description: 'NiRawDataEvent', trigger, blocks: niBlocks(hits, trigger, below(9216)) }),
    ];
    return encodeEvent({ description: 'TriggerIDSyncOnline', flags: FLAG.container, trigger, subEvents });
  });
  return { bytes: Buffer.concat(new Array<Buffer>(REPEATS).fill(Buffer.concat(events))), pixels: REPEATS * pixels };
}

/** Reads and decodes a file of six Mimosa26 planes. */
function decodeFile(path: string): { events: number; pixels: number } {
  const planes = SENSORS.map((z) => {
    const { columns, rows } = MIMOSA26;
    return { name: `plane${z}`, columns, rows, pitchMm: [0.0184, 0.0184], positionMm: [0, 0, z] };
  });
  const decoder = new EventDecoder({ planes: geometrySchema.parse({ planes }), building: { buildBy: 'trigger' } });
  const file = new EventFile(path);
  let pixels = 0;
  const splitter = new Splitter(decoder.keepsWhole, (event, part) => {
    decoder.collector.hits.count = 0;
    decoder.decode(event, part);
    pixels += part.endHit;
  });
  for (let event = file.next(); event; event = file.next()) splitter.split(event);
  file.close();
  return { events: file.eventCount, pixels };
}

export const eudaqRawBenchmark: Benchmark = {
  description: 'An EUDAQ2 file of a TLU and six Mimosa26 planes, read and decoded to pixels on one CPU thread',
  needs: 'cpu',
  run() {
    const folder = mkdtempSync(join(tmpdir(), 'beamdesk-bench-'));
    try {
      const path = join(folder, 'run.raw');
      const written = telescopeFile();
      writeFileSync(path, written.bytes);
      const rates = Array.from({ length: 1 + TIMED_RUNS }, () => {
        const startMs = nowMs();
        const { events, pixels } = decodeFile(path);
        if (pixels !== written.pixels) throw new Error(`${pixels} pixels were read, and ${written.pixels} written`);
        return (1000 * events) / (nowMs() - startMs);
      });
      return Promise.resolve({
        unit: 'events/s',
        rates: rates.slice(1),
        check: `${written.pixels} pixels, as written`,
      });
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
};
