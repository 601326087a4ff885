import type { ReactNode } from 'react';
import { unplacedNames } from '../../common/planes/alignment-text.js';
import { planesOutOfStep } from '../../common/planes/synchronisation.js';
import { isSampled } from '../../common/runs/sampling.js';
import { Notice } from '../components/notice.js';
import type { Shown } from '../engine/shown.js';
import { formatCount } from '../format.js';

/** Says so if the numbers below leave out gaps in the data, and why if a plane is out of step. Those of a sample have their own notice. */
export function DataNotices({ shown: { acquisition, analysis, summary } }: { shown: Shown }): ReactNode {
  const leftOut = (summary?.planes ?? []).flatMap(({ name, efficiency: { inGaps } }) =>
    inGaps ? `${formatCount(inGaps)} for ${name}` : [],
  );
  const outOfStep = (analysis?.snapshot.alarms ?? acquisition?.conditions ?? []).filter(
    ({ code }) => code === 'out-of-step',
  );
  const { alignment, outOfStep: findings = [] } = analysis?.snapshot ?? {};
  const corrected = findings.flatMap(({ plane, isCorrected }) => (isCorrected ? plane : []));
  const unplaced = alignment ? unplacedNames(alignment).filter((name) => planesOutOfStep(findings).includes(name)) : [];
  return (
    <>
      {outOfStep.map(({ what, remedy }) => (
        <Notice key={what} tone="error" title="Out of step.">
          {what} {remedy}
          {alignment?.status === 'failed' && ' The alignment has failed, most likely for this reason.'}
          {unplaced.length > 0 && ` The alignment could not place ${unplaced.join(', ')}, most likely for this reason.`}
        </Notice>
      ))}
      {corrected.length > 0 && (
        <Notice tone="warning" title="Resynchronised.">
          The hits of {corrected.join(', ')} were out of step, and have been shifted to fit the others.
        </Notice>
      )}
      {leftOut.length > 0 && !(acquisition && isSampled(acquisition)) && (
        <Notice tone="warning" title="The data have gaps.">
          Tracks at those times are left out of the efficiencies: {leftOut.join(', ')}.
        </Notice>
      )}
    </>
  );
}
