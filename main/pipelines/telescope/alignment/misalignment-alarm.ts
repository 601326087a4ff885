import type { AnalysisSnapshot } from '../../../../common/review/analysis.js';
import type { Alarm } from '../../../../common/trigger/trigger.js';
import { misalignmentSymptom } from '../../../../common/telescope/misalignment.js';
import type { TelescopeSettings } from '../../../../common/telescope/telescope.js';

export function misalignmentAlarm(
  { alignment, summary, settings, outOfStep = [] }: AnalysisSnapshot,
  sinceMs: number,
): Alarm | undefined {
  if (summary?.isTrackless) return undefined;
  const warning = (cause: string, remedy: string): Alarm => ({
    code: 'not-aligned',
    severity: 'warning',
    what: `${cause}. Efficiencies, residual widths, pulls and χ² are not results yet.`,
    remedy,
    sinceMs,
  });
  if (alignment?.status === 'failed') return warning('Alignment failed', alignment.reason ?? 'Align again.');
  const remedy = 'Align: in the Alignment view, or with --align.';
  const allowanceUm = (settings as TelescopeSettings).misalignmentUm;
  if (allowanceUm) return warning(`Not aligned: cuts allow for planes ${allowanceUm} µm off`, remedy);
  // The residuals of a plane that is out of step are those of strangers, and no alignment mends that.
  if (outOfStep.some(({ isCorrected }) => !isCorrected)) return undefined;
  const symptom = summary && misalignmentSymptom(summary);
  return symptom ? warning(`The geometry looks unaligned: ${symptom}`, remedy) : undefined;
}
