import type { ReactNode } from 'react';
import { isSampled } from '../../common/runs/sampling.js';
import { Notice } from '../components/notice.js';
import type { Shown } from '../engine/shown.js';
import { formatCount } from '../format.js';

/** Says so if the numbers below leave out gaps in the data. Those of a sample have their own notice. */
export function DataNotices({ shown: { acquisition, summary } }: { shown: Shown }): ReactNode {
  const leftOut = (summary?.planes ?? []).flatMap(({ name, efficiency: { inGaps } }) =>
    inGaps ? `${formatCount(inGaps)} for ${name}` : [],
  );
  if (acquisition && isSampled(acquisition)) return null;
  return (
    leftOut.length > 0 && (
      <Notice tone="warning" title="The data have gaps.">
        Tracks at those times are left out of the efficiencies: {leftOut.join(', ')}.
      </Notice>
    )
  );
}
