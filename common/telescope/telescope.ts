import { z } from 'zod';
import { count, quantity } from '../parameters/parameters.js';
import type { Setup } from '../setup/setup.js';

/** Cuts left out follow from pitch, material and momentum. */
export const telescopeSettingsSchema = z.strictObject({
  momentumGeV: quantity('GeV', 0.001, 10_000, 'Beam momentum, which sets the multiple scattering').default(5),
  massGeV: quantity('GeV', 0, 1000, 'Mass of the beam particle').default(0.000511),
  timeWindowNs: quantity('ns', 0.1, 2e6, "Largest spread of one track's hit times, in triggerless data").default(100),
  finder: z
    .enum(['road', 'exhaustive'])
    .describe('Follow roads from pairs of clusters, or try every combination')
    .default('road'),
  fit: z
    .enum(['broken-lines', 'straight'])
    .describe('Fit with multiple scattering, or a straight line')
    .default('broken-lines'),
  maxMissingPlanes: count(0, 3, 'Tracking planes that a track may lack').default(0),
  maxChi2PerNdf: quantity(undefined, 0.1, 1e6, 'Largest χ² per degree of freedom of a track').default(10),
  maxSlopeMrad: quantity('mrad', 0.01, 2000, 'Largest slope of a track against the beam axis').optional(),
  misalignmentUm: quantity('um', 0, 1e4, 'Widens roads and windows for planes that may be this far off').optional(),
  clusterReachColumns: count(0, 16, 'Hits this many columns apart join one cluster').optional(),
  clusterReachRows: count(0, 16, 'Hits this many rows apart join one cluster').optional(),
  matchXUm: quantity('um', 0.1, 1e5, 'A cluster this close to a track along local x is a match').optional(),
  matchYUm: quantity('um', 0.1, 1e5, 'A cluster this close to a track along local y is a match').optional(),
  edgeUm: quantity('um', 0, 1e5, "Tracks this close to a plane's edge do not count for its efficiency").optional(),
  residualArea: z
    .enum(['roi', 'matrix'])
    .describe("Take a plane's residuals in its roi only, or on its whole matrix")
    .default('roi'),
  require: z
    .string()
    .describe('DUTs count only tracks that are matched on this plane, their timing reference')
    .optional(),
  inPixelCell: count(1, 2, 'In-pixel maps span this many pixels along each side').default(1),
  inPixelBinsX: count(1, 100, 'Bins of the in-pixel maps along local x').default(16),
  inPixelBinsY: count(1, 100, 'Bins of the in-pixel maps along local y').default(16),
  timeRangeNs: quantity('ns', 1, 2e6, "A DUT's time residuals are plotted this far to either side").optional(),
  showerHits: count(16, 200_000, 'A frame with more hits is counted as a shower').default(20_000),
  showerCombinations: count(16, 2 ** 24, 'A frame with more combinations to try is counted as a shower').default(
    2 ** 18,
  ),
});
export type TelescopeSettings = z.output<typeof telescopeSettingsSchema>;

/** Only for a setup whose pipeline is the telescope. */
export function telescopeSettingsOf(setup: Setup): TelescopeSettings {
  return setup.pipeline.settings as TelescopeSettings;
}
