import { robustPeak } from '../../../../../common/statistics/median.js';
import { sum } from '../../../../../common/statistics/sum.js';
import { etaAt, type EtaEntry, fitEtaCurve } from './curve.js';

export const MIN_ETA_CLUSTERS = 100;
/** Delta rays and chance matches lie beyond this many widths. */
const TAIL_WIDTHS = 5;
/** In pixels, RMS about zero. Beyond it the planes are off, or the tracks too rough to show anything within a pixel. */
const MAX_RESIDUAL = 0.5;
/** A curve must gain more than chance would give, and enough to matter. */
const LEAST_GAIN = { sigmas: 3, share: 0.005 };

/** One matched cluster along one axis, in pixels. */
export interface AxisMatch {
  /** The cluster less the track. */
  residual: number;
  /** As in `EtaEntry`; undefined unless the cluster is two pixels wide. */
  centre?: number;
}

export type EtaVerdict = { clusters: number } & (
  | { outcome: 'too-few' | 'too-wide' | 'binary' }
  | { outcome: 'no-gain' | 'learnt'; curve: number[]; rmsBefore: number; rmsAfter: number }
);

function withoutTails(matches: AxisMatch[]): AxisMatch[] {
  const { centre, width } = robustPeak(matches.map(({ residual }) => residual));
  // The errors that η corrects reach half a pixel, however narrow the core is.
  return matches.filter(({ residual }) => Math.abs(residual - centre) < Math.max(0.5, TAIL_WIDTHS * width));
}

/** By how much each entry's squared residual falls under a curve that was fitted without that entry. */
function gainsOf(entries: EtaEntry[]): number[] {
  const curves = [1, 0].map((half) => fitEtaCurve(entries.filter((_, at) => at % 2 === half)));
  return entries.map(({ centre, track }, at) => (centre - track) ** 2 - (etaAt(curves[at % 2], centre) - track) ** 2);
}

/** Learns the curve of one axis, and whether it is worth having. The RMS is that of clusters of all widths. */
export function judgeEta(matches: AxisMatch[]): EtaVerdict {
  const core = withoutTails(matches);
  // A common offset is the alignment's to remove, and not the curve's.
  const mean = sum(core.map(({ residual }) => residual)) / core.length;
  const squares = sum(core.map(({ residual }) => (residual - mean) ** 2));
  const entries = core.flatMap(({ residual, centre }) =>
    centre === undefined ? [] : { centre, track: centre - residual + mean },
  );
  const clusters = entries.length;
  if (clusters < MIN_ETA_CLUSTERS) return { outcome: 'too-few', clusters };
  if (squares / core.length + mean ** 2 > MAX_RESIDUAL ** 2) return { outcome: 'too-wide', clusters };
  const gains = gainsOf(entries);
  const gain = sum(gains);
  const error = Math.sqrt(sum(gains.map((each) => (each - gain / clusters) ** 2)));
  const [rmsBefore, rmsAfter] = [squares, squares - gain].map((total) => Math.sqrt(total / core.length));
  const isGain = gain > LEAST_GAIN.sigmas * error && rmsAfter < (1 - LEAST_GAIN.share) * rmsBefore;
  // Even without charges, a cluster with a corner is off the middle.
  const isBinary = 2 * entries.filter(({ centre }) => Math.abs(centre - 0.5) < 1e-6).length > clusters;
  if (isBinary && !isGain) return { outcome: 'binary', clusters };
  return { outcome: isGain ? 'learnt' : 'no-gain', clusters, curve: fitEtaCurve(entries), rmsBefore, rmsAfter };
}
