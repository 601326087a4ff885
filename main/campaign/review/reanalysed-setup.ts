import type { RunSource } from '../../../common/review/analysis.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { Setup } from '../../../common/setup/setup.js';

/** A run's setup with the cuts, planes and masks that a re-analysis used. Its values are right, but not its text. */
export function reanalysedSetup(recorded: Setup, source: RunSource, geometry: Geometry | null): Setup {
  const planes = recorded.planes.map((plane) => {
    const used = geometry?.planes.find(({ name }) => name === plane.geometry.name);
    if (!used) return plane;
    // An analysis does not tell the chip's mask from its own.
    const onChipAlone = new Set(plane.chipMask);
    for (const pixel of plane.geometry.maskedPixels) onChipAlone.delete(pixel);
    return {
      ...plane,
      geometry: { ...used, maskedPixels: used.maskedPixels.filter((pixel) => !onChipAlone.has(pixel)) },
    };
  });
  const { kind, settings } = recorded.pipeline;
  return { ...recorded, planes, pipeline: { kind, settings: { ...settings, ...source.settings } } };
}
