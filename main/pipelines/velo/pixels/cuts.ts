export const LAYERS = 26;

export const PIXEL = {
  hitVarianceMm2: 2.4e-5,
  kinkVariance: 1.6e-8,
  kinkVariancePerSlope2: 1.2e-6,
  /** The two modules of a layer lie this far either side of its middle. */
  halfDepthMm: 7.5,
  outerRadiusMm: 54,
  forwardChi2: 40,
  forwardChi2PerMean: 10,
  maxForwardChi2: 400,
  chi2Floor: 0.5,
  missMm2: 0.04,
  missCost: 0.25,
  beamZMm2: 45000,
  beamZCost: 0.5,
  gapCost: 1,
  lengthBonus: 0.5,
};

export const SEARCH = { maxSkippedLayers: 1, maxScannedHits: 48 };

export const SWEEPS = [
  {
    windowRad: 0.03,
    maxSlope: 0.29,
    maxChi2: 43,
    maxCost: 0,
    overlaps: 0,
    span: 2,
    tripletCost: -6,
    quadrupletCost: 5,
  },
  {
    windowRad: 0.018,
    maxSlope: 1.2,
    maxChi2: 200,
    maxCost: 2,
    overlaps: 0,
    span: 3,
    tripletCost: -2,
    quadrupletCost: 5,
  },
  {
    windowRad: 0.5,
    maxSlope: 0.75,
    maxChi2: 560,
    maxCost: 3,
    overlaps: 0,
    span: 2,
    tripletCost: -1,
    quadrupletCost: 2,
  },
  { windowRad: 0.1, maxSlope: 1.6, maxChi2: 200, maxCost: 0, overlaps: 1, span: 1, tripletCost: -2, quadrupletCost: 2 },
];
export type Sweep = (typeof SWEEPS)[number];
