import type { OutOfStep } from '../../../common/planes/synchronisation.js';
import { describeOutOfStep, mergedFindings } from '../../formats/sources/sync/findings.js';
import type { AnalysisInput } from '../analysis-input.js';

const IN_CONSOLE = ' (in Open files, under "Event building and masks")';

function remedyFor({ unit, stretches }: OutOfStep, planes: string[]): string {
  const offsets = [...new Set(stretches.flatMap(({ offset }) => offset ?? []))];
  const leftOut = 'The tracks that are out of step do not count for the efficiency.';
  if (stretches.length > 1 && offsets.length === 1 && offsets[0] === 0)
    return `${leftOut} Check its readout at that time.`;
  if (offsets.length > 1) return `${leftOut} Add --resync to correct it${IN_CONSOLE}.`;
  const flags = planes.map((plane) =>
    unit === 'ns' ? `--time-offset ${plane}=${offsets[0]}ns` : `--trigger-offset ${plane}=${offsets[0]}`,
  );
  return `${leftOut} Add ${flags.join(' ')}, or --resync, to correct it${IN_CONSOLE}.`;
}

/** What an analysis says of planes that are, or were, out of step. */
export function stepReport(outOfStep: OutOfStep[]): Required<Pick<AnalysisInput, 'notes' | 'alarms' | 'marks'>> {
  const [corrected, left] = [true, false].map((wanted) =>
    mergedFindings(outOfStep.filter(({ isCorrected }) => isCorrected === wanted)),
  );
  return {
    notes: corrected.map(({ finding, planes }) => `${describeOutOfStep(finding, planes)} This has been corrected.`),
    alarms: left.map(({ finding, planes }) => ({
      code: 'out-of-step',
      severity: 'warning',
      what: describeOutOfStep(finding, planes),
      remedy: remedyFor(finding, planes),
      sinceMs: Date.now(),
    })),
    marks: [...(left.length > 0 ? ['out of step'] : []), ...(corrected.length > 0 ? ['resynchronised'] : [])],
  };
}
