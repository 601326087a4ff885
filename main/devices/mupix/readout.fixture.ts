import { planeSchema } from '../../../common/geometry/geometry.js';
import { runSettingsSchema, type Setup } from '../../../common/setup/setup.js';
import { loadChip } from '../../formats/planes/chips.js';

/** Planes p0, p1, ... of these chips at their defaults, with as much of a setup as the readout looks at. */
export function setupOfChips(chipNames: string[]): Setup {
  const chips = Object.fromEntries(chipNames.map((name) => [name, loadChip(name)]));
  const planes = chipNames.map((chip, index) => {
    const { columns, rows, pitchMm, threshold, baseline, injection, dacs } = chips[chip];
    return {
      geometry: planeSchema.parse({ name: `p${index}`, columns, rows, pitchMm, positionMm: [0, 0, 50 * index] }),
      chip,
      thresholdV: threshold.defaultV,
      baselineV: baseline.defaultV,
      injectionV: injection.defaultV,
      dacs: Object.fromEntries(dacs.map((dac) => [dac.name, dac.default])),
      chipMask: [],
      trims: [],
    };
  });
  return { planes, chips, devices: [], files: {}, run: runSettingsSchema.parse({}) } as unknown as Setup;
}
