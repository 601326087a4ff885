import { memo, type ReactNode, useMemo } from 'react';
import { useTabs } from '../../components/tabs.js';
import { StoredTrend, useTrendGroups } from '../../trends/stored-trend.js';

const SPANS_S = { '10 min': 600, '1 h': 3600, '24 h': 86_400, '7 d': 7 * 86_400 };

/** The mean residuals over time: a step is a knock or an accepted alignment. */
export const Drift = memo(function Drift(): ReactNode {
  const [name, tabs] = useTabs('Time shown for drift', ['10 min', '1 h', '24 h', '7 d'] as const);
  const span = useMemo(() => ({ lastS: SPANS_S[name] }), [name]);
  const groups = useTrendGroups()?.filter(({ series }) => /\.residual_[xy]$/.test(series[0].path)) ?? [];
  if (groups.length === 0) return null;
  return (
    <>
      <div className="controls">
        <h2>Drift</h2>
        {tabs}
      </div>
      <div className="plot-row">
        {groups.map((group) => (
          <StoredTrend key={group.title} group={group} span={span} />
        ))}
      </div>
    </>
  );
});
