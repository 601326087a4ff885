import { planesOutOfStep } from '../../../../common/planes/synchronisation.js';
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
  const allowanceUm = (settings as TelescopeSettings).misalignmentUm;
  const strangers = planesOutOfStep(outOfStep);
  if (alignment?.status === 'failed') {
    // Where a plane that is out of step has stopped the fit, the others may well stand right.
    const others = summary && { ...summary, planes: summary.planes.filter(({ name }) => !strangers.includes(name)) };
    const areOthersRight = strangers.length > 0 && !allowanceUm && others && !misalignmentSymptom(others);
    return areOthersRight ? undefined : warning('Alignment failed', alignment.reason ?? 'Align again.');
  }
  const remedy = 'Align: in the Alignment view, or with --align.';
  if (allowanceUm) return warning(`Not aligned: cuts allow for planes ${allowanceUm} µm off`, remedy);
  // The residuals of a plane that is out of step are those of strangers, and no alignment mends that.
  if (strangers.length > 0) return undefined;
  const symptom = summary && misalignmentSymptom(summary);
  return symptom ? warning(`The geometry looks unaligned: ${symptom}`, remedy) : undefined;
}
