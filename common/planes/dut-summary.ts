import type { Pair } from '../geometry/geometry.js';
import type { LandauGauss } from '../histograms/landau-gauss.js';

/** With its standard error. */
export interface Measured {
  value: number;
  error: number;
}

export interface SpectrumSummary {
  mean: number;
  /** Null if the entries are too few, or have no such peak. */
  fit: LandauGauss | null;
}

export interface ChargeSummary {
  /** `e` with a calibration; otherwise empty, since the data do not say what their numbers mean. */
  unit: string;
  cluster: SpectrumSummary;
  /** Of each cluster's pixel with the most charge. */
  seed: SpectrumSummary;
}

/** Along one local axis, in µm. */
export interface AxisResolution {
  /** RMS of the residuals, without those beyond five times that. */
  residualUm: Measured;
  /** The track's error at the DUT, scaled to the residuals that the tracking planes show. */
  pointingUm: Measured;
  /** The same from the stated resolutions, material and momentum alone. */
  expectedPointingUm: number;
  /** The residual less the pointing error, in quadrature. Null if that leaves nothing. */
  intrinsicUm: Measured | null;
  /** For clusters 1, 2, 3, and 4 or more pixels wide along this axis. */
  byWidth: { clusters: number; residualUm: number | null }[];
}

export interface TimingSummary {
  /** Of the residuals, cluster minus track. */
  meanNs: number;
  rmsNs: number;
  /** σ of their Gaussian core, as it is and with the time walk taken out. Null without a fit. */
  sigmaNs: number | null;
  correctedSigmaNs: number | null;
  /** The error of a track's time; null if it is not known, and then it is not taken out of the resolutions. */
  referenceNs: number | null;
  /** σ less the reference's error, in quadrature. Null without a fit, or if that leaves nothing. */
  resolutionNs: Measured | null;
  /** Likewise, after the delay that depends on the seed's charge is taken out. */
  correctedResolutionNs: Measured | null;
  /** RMS of the delay that depends on the row, which both resolutions still hold. Null for a region. */
  rowSpreadNs: number | null;
}

/** Of the tracks that count for the efficiency, and of the clusters that match them. */
export interface DutResults {
  matched: number;
  total: number;
  /** Null, like those below, without matched clusters. */
  clusterSize: Measured | null;
  /** Null also for a binary readout. */
  charge: ChargeSummary | null;
  /** Local x and y. */
  resolution: [AxisResolution, AxisResolution] | null;
  /** Null also if the hits have no times. */
  timing: TimingSummary | null;
}

/** Hits that no particle explains, for each pixel and second, or each pixel and event. */
export interface FakeHits {
  hits: number;
  /** Those that are neither masked nor outside the `roi`, and which the telescope covers. */
  pixels: number;
  /** In seconds or events, less the share in which a fake hit would have been taken for a particle's. */
  exposure: number;
  per: 'second' | 'event';
  /** The 95 % upper limit if there are no hits, or if the tracking planes miss enough particles to explain them. */
  value: number;
  /** 68.3 %. */
  interval: Pair;
  isUpperLimit: boolean;
}

/** What a device under test gives beside the residuals and the efficiency that every plane has. */
export interface DutSummary extends DutResults {
  regions: (DutResults & { name: string })[];
  fakeHits: FakeHits | null;
  /** Only tracks that are matched on this plane count. */
  requiredPlane: string | null;
  /** Those that would have counted, but are not matched there. */
  unconfirmedTracks: number;
  /** Many tracks seem to be out of time for this DUT, so that its efficiency reads low. A hint says more. */
  looksOutOfTime: boolean;
  /** That is because its own hits come too early or too late for the time window. */
  missesTimeWindow: boolean;
  hasEtaCorrection: boolean;
  /** Sentences about results that are likely to mislead, with what to do. */
  hints: string[];
}

export const DUT_GROUPS = ['DUT charge', 'DUT efficiency', 'DUT in-pixel', 'DUT resolution', 'DUT timing'] as const;
export type DutGroup = (typeof DUT_GROUPS)[number];

export const dutHistogramId = (kind: string, plane: string, region?: string): string =>
  `${kind}/${plane}${region === undefined ? '' : `@${region}`}`;
