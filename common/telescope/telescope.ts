import { z } from 'zod';
import type { Geometry, Pair, Vector3 } from '../geometry/geometry.js';
import { count, quantity } from '../parameters/parameters.js';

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
  showerHits: count(16, 200_000, 'A frame with more hits is counted as a shower').default(20_000),
  showerCombinations: count(16, 2 ** 24, 'A frame with more combinations to try is counted as a shower').default(
    2 ** 18,
  ),
});
export type TelescopeSettings = z.output<typeof telescopeSettingsSchema>;

/** Hits carry an event number, or a time and no trigger. */
export type Timing = 'triggered' | 'triggerless';

export interface ResidualSummary {
  /** Local x and y, in µm, of matched clusters; null without entries. */
  meanUm: Pair | null;
  rmsUm: Pair | null;
  coreMeanUm: Pair | null;
  coreSigmaUm: Pair | null;
  /** The peak is clearly no Gaussian, so that its σ is no resolution. Absent without a fit. */
  coreIsMisfit?: [boolean, boolean];
}

export interface EfficiencySummary {
  matched: number;
  total: number;
  /** 68.3 % Clopper-Pearson interval; null without tracks. */
  interval: Pair | null;
  /** Of `total`, tracks that also find a cluster in an off-time window. */
  accidental: number;
  /** Tracks left out of all these, since the plane's data have a known gap at their time. Older records lack it. */
  inGaps?: number;
  matchUm: Pair;
  edgeUm: Pair;
}

export interface PlaneSummary {
  name: string;
  isDut: boolean;
  isReference: boolean;
  /** Masked ones included. */
  hits: number;
  maskedHits: number;
  maskedPixels: number;
  clusters: number;
  positionMm: Vector3;
  orientationDeg: Vector3;
  /** Unbiased: the plane is left out of finding and fitting. So is the efficiency. */
  residual: ResidualSummary;
  efficiency: EfficiencySummary;
}

export interface TelescopeSummary {
  tracks: number;
  frames: number;
  showers: number;
  /** Detector time covered by the frames; null for triggered data. */
  detectorTimeS: number | null;
  /** Measured outside the tracking planes' gaps, and scaled up if the run is sampled. Older records lack it. */
  trackRateHz?: number | null;
  /** The frames in a known gap of any plane's data, and their hits. Older records lack it. */
  inGaps?: { frames: number; hits: number };
  /** Likewise, with the tracking planes' gaps and hits alone. */
  inTrackingGaps?: { frames: number; hits: number; tracks: number };
  /** Only if the counts come from a sample: its share of the data received, 0 to 1. */
  analysedShare?: number;
  /** Frames that survive each step, in order. */
  cutFlow: { step: string; frames: number }[];
  planes: PlaneSummary[];
}

export const alignmentMethodSchema = z.enum(['least-squares', 'residual-means']);
export type AlignmentMethod = z.output<typeof alignmentMethodSchema>;

/** Which planes may move. With `dut` the telescope is frozen. */
export const alignmentScopeSchema = z.enum(['all', 'telescope', 'dut']);
export type AlignmentScope = z.output<typeof alignmentScopeSchema>;

export interface AlignmentIteration {
  step: 'coarse' | 'telescope' | 'dut';
  /** Tracks used; for the coarse step, correlated cluster pairs of the weakest plane. */
  tracks: number;
  chi2PerNdf: number | null;
  /** What this iteration moved, per plane in the geometry's order. */
  shifts: { xUm: number; yUm: number; rotationMrad: number }[];
}

export interface AlignmentReport {
  status: 'running' | 'converged' | 'failed';
  method: AlignmentMethod;
  /** Why it failed, and what to try. */
  reason?: string;
  /** Things a user should know: turned planes, what was held fixed. */
  notes: string[];
  /** Newly masked pixels per plane. */
  hotPixels: number[];
  iterations: AlignmentIteration[];
  before: Geometry;
  /** Equals `before` unless it converged: a failed fit never replaces constants. */
  after: Geometry;
}
