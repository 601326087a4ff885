/** Tracks in r and z. A score is a sum over hits of a bonus less the hit's χ², so longer and straighter is better. */
export const RZ = {
  maxSlope: 0.45,
  /** A hit's variance, in pitches squared. */
  hitVariance: 0.06,
  kinkVariance: 2e-8,
  kinkVariancePerSlope2: 4e-6,
  seedChi2: 34,
  extensionChi2: 50,
  hitBonus: 10,
  missPenalty: 11,
  /** A track that scores this keeps later seeds off its hits. */
  tagScore: 40,
  cloneShare: 0.88,
};

/** Tracks in space. */
export const SPACE = {
  hitVarianceMm2: 3e-4,
  kinkVariance: 2.8e-8,
  kinkVariancePerSlope2: 8e-6,
  maxChi2: 25,
  hitBonus: 10,
  missPenalty: 7,
  usedPenalty: 12,
  zoneMarginRad: 0.01,
  /** The penalty for missing the beam line is `missCost` times the logarithm of 1 + distance² / `missMm2`. */
  missMm2: 0.001,
  missCost: 2,
  rzWeight: 0.5,
  radialCloneShare: 0.6,
  azimuthalCloneShare: 0.5,
};

/** The first two bound the work that a crowded event can cause. */
export const LIMIT = { partners: 64, seedStations: 4, minAzimuthalHits: 3 };

/**
 * First quadruplets from the interaction region, then on the hits left over triplets too, from anywhere. A seed's ends
 * are `minSpan` to `maxSpan` stations apart, and it has `minHits` hits, of which `maxTagged` may be other tracks'.
 */
export const PASSES = [
  { minSpan: 3, maxSpan: 4, minHits: 4, maxTagged: 1, maxVertexZMm: 250, windowRad: 0.03, minScore: 32 },
  { minSpan: 2, maxSpan: 3, minHits: 3, maxTagged: 1, maxVertexZMm: 250, windowRad: 0.06, minScore: 30 },
  { minSpan: 2, maxSpan: 3, minHits: 3, maxTagged: 0, maxVertexZMm: 1400, windowRad: 0.25, minScore: 21 },
];
/** Its fields stand in the order of the WGSL struct's. */
export type Pass = (typeof PASSES)[number];
