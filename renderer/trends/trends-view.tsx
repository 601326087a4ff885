import { type ReactNode, useMemo } from 'react';
import { EmptyState } from '../components/empty-state.js';
import { Page } from '../components/page.js';
import { useTabs } from '../components/tabs.js';
import { api } from '../engine/api.js';
import { usePolled } from '../engine/polled.js';
import { hrefTo, useRoute } from '../frame/route.js';
import { StoredTrend, type TrendSpan, useTrendGroups } from './stored-trend.js';

const SPANS_S = { '10 min': 600, '1 h': 3600, '8 h': 8 * 3600, '24 h': 86_400, '7 d': 7 * 86_400 };
const SPAN_NAMES = Object.keys(SPANS_S) as (keyof typeof SPANS_S)[];

export function TrendsView(): ReactNode {
  const [name, tabs] = useTabs('Time shown', SPAN_NAMES);
  const groups = useTrendGroups();
  const run = Number(/^run\/(\d+)$/.exec(useRoute().source ?? '')?.[1]);
  const { data: record } = usePolled(['trend-run', run], async () => (run ? api.runs.get.query({ run }) : null), false);
  const [fromMs, toMs] = [record?.startedAtMs, record?.endedAtMs];
  const span = useMemo(
    (): TrendSpan => (fromMs && toMs ? { fromMs, toMs } : { lastS: SPANS_S[name] }),
    [fromMs, toMs, name],
  );
  const isOfRun = !('lastS' in span);
  return (
    <Page
      title="Trends"
      tabs={!isOfRun && tabs}
      subtitle={
        isOfRun
          ? `During stored run ${run}`
          : 'Stored with the campaign. Lines pass through the extremes, so that a brief trip shows.'
      }
      tools={isOfRun && <a href={hrefTo({ source: null })}>Back to live</a>}
    >
      {groups?.length === 0 && (
        <EmptyState title="No trends yet">
          <p>Every read-back is recorded while the devices are connected.</p>
        </EmptyState>
      )}
      <div className="plot-grid">
        {groups?.map((group) => (
          <StoredTrend key={`${group.title}/${group.unit}`} group={group} span={span} />
        ))}
      </div>
    </Page>
  );
}
