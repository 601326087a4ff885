import { NO_TRACKS_REASON } from '../../../../common/geometry/geometry.js';
import type { AlignmentMethod, AlignmentReport } from '../../../../common/planes/alignment.js';
import { sum } from '../../../../common/statistics/sum.js';
import { counted } from '../../../../common/text/format.js';
import { findHotPixelsOutsideSpots } from '../../hot-pixels.js';
import type { HitInput } from '../building/frame-builder.js';
import { TelescopeModel, type TelescopeSetup } from '../model.js';
import { countHits } from './hit-counts.js';
import { buildBatches } from './sample.js';

/** What is left of an alignment where the planes are too few for tracks: their hot pixels are masked. */
export function maskOnly(
  setup: TelescopeSetup,
  input: HitInput,
  packets: Iterable<Uint8Array>,
  method: AlignmentMethod,
): AlignmentReport {
  const before = setup.geometry;
  const model = new TelescopeModel(setup);
  const counts = countHits(model, buildBatches(model, input, packets));
  const notes = [`There is nothing to align, since ${NO_TRACKS_REASON}.`];
  const planes = before.planes.map((plane, index) => {
    const hits = counts[model.layers.findIndex(({ planeIndex }) => planeIndex === index)];
    const masked = new Set(plane.maskedPixels);
    const hot = findHotPixelsOutsideSpots(plane, hits).filter((pixel) => !masked.has(pixel));
    const share = `${sum(hot.map((pixel) => hits[pixel]))} of ${sum(hits)} hits`;
    notes.push(
      hot.length > 0
        ? `Masked in "${plane.name}": ${counted(hot.length, 'hot pixel')}, with ${share}.`
        : `No further pixel of "${plane.name}" is hot.`,
    );
    return { ...plane, maskedPixels: [...masked, ...hot].sort((a, b) => a - b) };
  });
  const hotPixels = planes.map(
    ({ maskedPixels }, index) => maskedPixels.length - before.planes[index].maskedPixels.length,
  );
  const after = { ...before, planes };
  return { status: 'converged', onlyMasks: true, method, notes, hotPixels, iterations: [], before, after };
}
