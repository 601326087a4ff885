export const LAYERS = 26;

/**
 * A χ² compares a hit's distance from a line with what a fast particle would show. Most particles are far slower, so
 * the cuts on it are wide. A cost is the logarithm of that distance squared, with penalties; the lower, the better.
 */
export const PIXEL = {
  hitVarianceMm2: 3.4e-5,
  kinkVariance: 1.6e-8,
  kinkVariancePerSlope2: 1.2e-6,
  /** The two modules of a layer lie this far either side of its middle. */
  halfDepthMm: 7.5,
  outerRadiusMm: 54,
  forwardChi2: 40,
  forwardChi2PerMean: 10,
  maxForwardChi2: 400,
  /** Below this, a smaller χ² is luck. */
  chi2Floor: 0.5,
  /** Penalties of a seed that misses the beam line, meets it far from the collisions, or skips a layer. */
  missMm2: 0.04,
  missCost: 0.25,
  beamZMm2: 45_000,
  beamZCost: 0.5,
  gapCost: 1,
  /** Per hit, for a track that bids against a shorter one. */
  lengthBonus: 0.5,
};

export const SEARCH = { maxSkippedLayers: 1, maxScannedHits: 48 };

/**
 * Each sweep takes the hits that the earlier ones left. A seed reaches over `span` layers beyond its innermost; with
 * `overlaps`, two of its hits may share one. Tracks of three or four hits are kept up to the costs named after them.
 */
// prettier-ignore
export const SWEEPS = [
  // From the beam line.
  { windowRad: 0.03, maxSlope: 0.3, maxChi2: 45, maxCost: 0, overlaps: 0, span: 2, tripletCost: -6, quadrupletCost: 5 },
  // Steep, slow, or with a gap.
  { windowRad: 0.018, maxSlope: 1.2, maxChi2: 200, maxCost: 2, overlaps: 0, span: 3, tripletCost: -2, quadrupletCost: 5 },
  // From decays and from material.
  { windowRad: 0.5, maxSlope: 0.75, maxChi2: 560, maxCost: 3, overlaps: 0, span: 2, tripletCost: -1, quadrupletCost: 2 },
  // Three hits in two layers, where sensors overlap.
  { windowRad: 0.1, maxSlope: 1.6, maxChi2: 200, maxCost: 0, overlaps: 1, span: 1, tripletCost: -2, quadrupletCost: 2 },
];
/** Its fields stand in the order of the WGSL struct's. */
export type Sweep = (typeof SWEEPS)[number];
