import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { type Geometry, geometrySchema } from '../../common/geometry/geometry.js';
import type { Timing } from '../../common/planes/summary.js';
import { scratchFolder } from '../test-data.fixture.js';
import { type Hit, HIT_PACKET_MAGIC, unpackHits } from './hit-packet.js';
import type { SourcePacket } from './hit-source.js';
import { openHitFiles, type OpenOptions } from './open-hit-files.js';

/** Planes of 2000 x 100 pixels. */
export function planesNamed(...names: string[]): Geometry {
  const matrix = { columns: 2000, rows: 100, pitchMm: [0.05, 0.05] };
  return geometrySchema.parse({ planes: names.map((name, z) => ({ name, ...matrix, positionMm: [0, 0, z] })) });
}

/** The files are named 0.csv, 1.csv and so on. */
export function scratchFiles(...contents: (string | Buffer)[]): string[] {
  const folder = scratchFolder();
  return contents.map((content, index) => {
    const path = join(folder, `${index}.csv`);
    writeFileSync(path, content);
    return path;
  });
}

/** All hits, after checking that every watermark holds. Triggered ones come without their time within the event. */
export function hitsOf(packets: Iterable<SourcePacket>, timing?: Timing): Hit[] {
  const hits: Hit[] = [];
  let watermark = -Infinity;
  for (const { bytes } of packets) {
    if (new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true) !== HIT_PACKET_MAGIC) continue;
    const unpacked = unpackHits(bytes).map((hit) =>
      timing === 'triggered' ? { ...hit, time: Math.floor(hit.time) } : hit,
    );
    expect(unpacked.filter(({ time }) => time < watermark)).toEqual([]);
    watermark = new DataView(bytes.buffer, bytes.byteOffset).getFloat64(8, true);
    expect(watermark).toBeGreaterThanOrEqual(unpacked.at(-1)?.time ?? -Infinity);
    hits.push(...unpacked);
  }
  expect(watermark).toBe(Infinity);
  return hits;
}

export async function readHits(paths: string[], geometry: Geometry, options: OpenOptions = {}) {
  const source = await openHitFiles(paths, geometry, options);
  try {
    return { timing: source.timing, notes: source.notes.join('\n'), hits: hitsOf(source.packets(), source.timing) };
  } finally {
    source.close();
  }
}
