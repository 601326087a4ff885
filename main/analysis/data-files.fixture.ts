import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodePixelEvent } from '../formats/velo/packet.js';
import { circleHits } from '../pipelines/rich/rich.fixture.js';
import { pixelLines, star } from '../pipelines/velo/velo.fixture.js';
import { scratchFolder } from '../test-data.fixture.js';

/** Under a name that says nothing of the contents. */
export function saved(contents, name = 'data.dat') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, contents);
  return path;
}

/** An event for each radius, with one ring around (30, −20) mm. */
export function ringsCsv(radiiMm, header = 'event,x_mm,y_mm') {
  const rows = radiiMm.flatMap((radiusMm, event) => {
    const xy = circleHits(30, -20, radiusMm, 14);
    return xy.flatMap((x, at) => (at % 2 ? [] : `${event},${x},${xy[at + 1]}\n`));
  });
  return `${header}\n${rows.join('')}`;
}

/** Straight tracks from one point at z = 130 mm. */
export function veloJson(tracks) {
  const { moduleEnds, xMm, yMm, zMm } = decodePixelEvent(pixelLines(star(tracks, [0, 0, 130], 0.1, 1)).packet);
  return JSON.stringify({ module_prefix_sum: [0, ...moduleEnds], x: xMm, y: yMm, z: zMm });
}
