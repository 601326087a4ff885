import type { Pair, Vector3 } from '../geometry/geometry.js';
import type { DutSummary } from './dut-summary.js';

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
  /** Pitch / √12, to compare with the RMS. Older records lack it. */
  binaryRmsUm?: Pair;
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
  /** Of a DUT that tracks probe. Older records lack it. */
  dut?: DutSummary;
}

export const meanClusterSize = ({ hits, maskedHits, clusters }: PlaneSummary): number | null =>
  clusters > 0 ? (hits - maskedHits) / clusters : null;

/** What a pipeline with pixel planes has found in each. */
export interface TrackingSummary {
  tracks: number;
  /** The planes are too few for tracks, so none were sought. Absent otherwise. */
  isTrackless?: true;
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
