import type { ReactNode } from 'react';
import { useTabs } from '../../components/tabs.js';
import type { Shown } from '../../engine/shown.js';
import { StoredTrend, useTrendGroups, useTrendSpan } from '../../trends/stored-trend.js';

const SPANS_S = { '10 min': 600, '1 h': 3600, '24 h': 86_400, '7 d': 7 * 86_400 };

/** The mean residuals over time: a step is a knock or an accepted alignment. */
export function Drift({ shown }: { shown: Shown }): ReactNode {
  const [name, tabs] = useTabs('Time shown for drift', ['10 min', '1 h', '24 h', '7 d'] as const);
  const span = useTrendSpan(shown, SPANS_S[name]);
  const groups = useTrendGroups(span)?.filter(({ series }) => /\.residual_[xy]$/.test(series[0].path)) ?? [];
  if (groups.length === 0 && 'run' in span) return null;
  return (
    <>
      <div className="controls">
        <h2>Drift</h2>
        {'lastS' in span && tabs}
      </div>
      {groups.length === 0 && <p className="remark">No residuals were measured in this time.</p>}
      <div className="plot-row">
        {groups.map((group) => (
          <StoredTrend key={group.title} group={group} span={span} />
        ))}
      </div>
    </>
  );
}
