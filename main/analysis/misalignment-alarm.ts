import type { AnalysisSnapshot } from '../../common/analysis.js';
import type { PlaneSummary, TelescopeSummary } from '../../common/telescope.js';
import type { Alarm } from '../../common/trigger.js';

/** With fewer, chance decides. */
const MIN_ENTRIES = 100;
/** Of the clusters in the emptiest tracking plane. */
const MIN_TRACKED_SHARE = 0.05;

function isOffCentre({ residual: { meanUm, rmsUm }, efficiency }: PlaneSummary): boolean {
  if (!meanUm || !rmsUm || efficiency.matched < MIN_ENTRIES) return false;
  return meanUm.some((mean, axis) => Math.abs(mean) > rmsUm[axis] / 2);
}

function symptomOf({ tracks, planes }: TelescopeSummary): string | undefined {
  const clusters = Math.min(...planes.filter(({ isDut }) => !isDut).map((plane) => plane.clusters));
  if (clusters >= MIN_ENTRIES && tracks < MIN_TRACKED_SHARE * clusters) return 'hardly any clusters form tracks';
  if (planes.some(isOffCentre)) return 'residuals are off-centre';
  const unmatched = planes.find(({ efficiency }) => efficiency.total >= MIN_ENTRIES && efficiency.matched === 0);
  return unmatched && `no track finds a cluster in "${unmatched.name}"`;
}

/** Warns while the numbers describe the geometry's errors rather than the detector. */
export function misalignmentAlarm(
  { alignment, summary }: Pick<AnalysisSnapshot, 'alignment' | 'summary'>,
  allowanceUm: number | undefined,
  sinceMs: number,
): Alarm | undefined {
  const warning = (cause: string, remedy: string): Alarm => ({
    code: 'not-aligned',
    severity: 'warning',
    what: `${cause}. Efficiencies, residual widths, pulls and χ² are not results yet.`,
    remedy,
    sinceMs,
  });
  if (alignment?.status === 'converged') return undefined;
  if (alignment?.status === 'failed') return warning('Alignment failed', alignment.reason ?? 'Align again.');
  const remedy = 'Align: in the Alignment view, or with --align.';
  if (allowanceUm) return warning(`Not aligned: cuts allow for planes ${allowanceUm} µm off`, remedy);
  const symptom = summary && symptomOf(summary);
  return symptom ? warning(`The geometry looks unaligned: ${symptom}`, remedy) : undefined;
}
