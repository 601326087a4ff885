import type { PlaneSummary, TrackingSummary } from '../planes/summary.js';

/** With fewer, chance decides. */
export const MIN_ENTRIES = 100;
/** Of the clusters in the emptiest tracking plane. */
const MIN_TRACKED_SHARE = 0.05;
const SIGMAS_OVER_CHANCE = 3;
/** Of the match window. Residuals that all fall into one bin have that bin's centre as their mean. */
const LEAST_OFFSET_SHARE = 0.01;

export function isOffCentre({ residual: { meanUm, rmsUm }, efficiency }: PlaneSummary): boolean {
  if (!meanUm || !rmsUm || efficiency.matched < MIN_ENTRIES) return false;
  return meanUm.some(
    (mean, axis) => Math.abs(mean) > Math.max(rmsUm[axis] / 2, LEAST_OFFSET_SHARE * efficiency.matchUm[axis]),
  );
}

/** Whether the plane's matches are hardly more than those in an off-time window. */
export function matchesByChance({ efficiency: { total, matched, accidental } }: PlaneSummary): boolean {
  const isHardlyMore = matched - accidental < SIGMAS_OVER_CHANCE * Math.sqrt(matched + accidental);
  return total >= MIN_ENTRIES && accidental > 0 && isHardlyMore;
}

/** What suggests that the planes do not stand where the geometry says. A plane without clusters suggests nothing. */
export function misalignmentSymptom({ tracks, planes, isTrackless }: TrackingSummary): string | undefined {
  if (isTrackless) return undefined;
  const clusters = Math.min(...planes.filter(({ isDut }) => !isDut).map((plane) => plane.clusters));
  if (clusters >= MIN_ENTRIES && tracks < MIN_TRACKED_SHARE * clusters) return 'hardly any clusters form tracks';
  if (planes.some(isOffCentre)) return 'residuals are off-centre';
  const unmatched = planes.find(
    ({ clusters: own, efficiency, dut }) =>
      own > 0 && !dut?.missesTimeWindow && efficiency.total >= MIN_ENTRIES && efficiency.matched === 0,
  );
  return unmatched && `no track finds a cluster in "${unmatched.name}"`;
}
