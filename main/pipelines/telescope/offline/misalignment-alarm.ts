import type { AnalysisSnapshot } from '../../../../common/review/analysis.js';
import { misalignmentSymptom } from '../../../../common/telescope/misalignment.js';
import type { Alarm } from '../../../../common/runs/trigger.js';

/** For a geometry that no alignment has replaced. Warns while the numbers describe the geometry's errors rather than the detector. */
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
  if (alignment?.status === 'failed') return warning('Alignment failed', alignment.reason ?? 'Align again.');
  const remedy = 'Align: in the Alignment view, or with --align.';
  if (allowanceUm) return warning(`Not aligned: cuts allow for planes ${allowanceUm} µm off`, remedy);
  const symptom = summary && misalignmentSymptom(summary);
  return symptom ? warning(`The geometry looks unaligned: ${symptom}`, remedy) : undefined;
}
