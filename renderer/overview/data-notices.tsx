import type { ReactNode } from 'react';
import { analysedShare, fullCount } from '../../common/sampling.js';
import { Notice } from '../components/notice.js';
import type { Shown } from '../engine/shown.js';
import { formatCount, formatPercent } from '../format.js';

/** Says so if the numbers below come from a sample, or leave out gaps in the data. */
export function DataNotices({ shown: { acquisition, summary } }: { shown: Shown }): ReactNode {
  const share = acquisition ? analysedShare(acquisition) : 1;
  const events = acquisition && fullCount(acquisition, 'events');
  const leftOut = (summary?.planes ?? []).flatMap(({ name, efficiency: { inGaps } }) =>
    inGaps ? `${formatCount(inGaps)} for ${name}` : [],
  );
  if (share < 1) {
    const received =
      events && `${events.isEstimate ? 'About ' : ''}${formatCount(events.count)} events were received. `;
    return (
      <Notice tone="warning" title={`Only ${formatPercent(share)} of the data were analysed.`}>
        Counts and plots are of that sample. {received}
        {!acquisition?.recording.isOff && 'A replay of the run gives the full numbers.'}
      </Notice>
    );
  }
  return (
    leftOut.length > 0 && (
      <Notice tone="warning" title="The data have gaps.">
        Tracks at those times are left out of the efficiencies: {leftOut.join(', ')}.
      </Notice>
    )
  );
}
