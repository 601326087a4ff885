import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import { DUT_GROUPS } from '../../../common/planes/dut-summary.js';
import type { TrackingSummary } from '../../../common/planes/summary.js';

const OF_TRACKS = ['chi2', 'slope-x', 'slope-y'];
const OF_TRACKING_PLANE = ['hit-map', 'residual-x', 'residual-y'];
/** For a record that lacks the DUT's own histograms of these. */
const OF_OLDER_DUT = [
  'cluster-size',
  'cluster-charge',
  'residual-x',
  'residual-y',
  'time-residual',
  'efficiency-map',
  'in-pixel-efficiency',
];

/** A report shows all of a DUT, and the telescope in brief. Without tracks, there is little to leave out. */
export function isReported({ kind, group, plane }: HistogramSpec, { planes, isTrackless }: TrackingSummary): boolean {
  if (isTrackless) return kind !== 'masked-hit-map';
  const summary = planes.find(({ name }) => name === plane);
  if (!summary?.isDut) return [...OF_TRACKS, ...OF_TRACKING_PLANE].includes(kind);
  return kind === 'hit-map' || (summary.dut ? DUT_GROUPS.some((own) => own === group) : OF_OLDER_DUT.includes(kind));
}
