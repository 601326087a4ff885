import type { ReactNode } from 'react';
import type { ChosenPlots } from '../engine/pipeline-entry.js';
import { CutFlow } from './cut-flow.js';
import { EfficiencyTable } from './efficiency-table.js';
import { OrientationPanel } from './orientation-panel.js';
import { TimingPanel } from './timing-panel.js';

export function AbovePlots({ shown, group }: ChosenPlots): ReactNode {
  if (group === 'Correlations') return <OrientationPanel shown={shown} />;
  if (group === 'Timing') return <TimingPanel shown={shown} />;
  return (
    group === 'Residuals' && (
      <p className="remark">
        Unbiased: the plane is left out of finding and fitting the track. Biased: the plane pulls the track towards its
        own cluster, so the peak is narrower than the resolution.
      </p>
    )
  );
}

export function BelowPlots({ shown, group, specs }: ChosenPlots): ReactNode {
  return (
    <>
      {shown.summary && group === 'Tracks' && <CutFlow summary={shown.summary} />}
      {specs.some((spec) => spec.denominatorId) && <EfficiencyTable shown={shown} />}
    </>
  );
}
