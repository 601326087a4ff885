import type { ReactNode } from 'react';
import { EmptyState } from '../components/empty-state.js';
import { Page } from '../components/page.js';
import { ShownPage } from '../components/shown-page.js';
import { useTabs } from '../components/tabs.js';
import { useShown } from '../engine/shown.js';
import { useRoute } from '../engine/route.js';
import { StoredTrend, type TrendSpan, useTrendGroups, useTrendSpan } from './stored-trend.js';

const SPANS_S = { '10 min': 600, '1 h': 3600, '8 h': 8 * 3600, '24 h': 86_400, '7 d': 7 * 86_400 };
const SPAN_NAMES = Object.keys(SPANS_S) as (keyof typeof SPANS_S)[];

function Trends({ span }: { span: TrendSpan }): ReactNode {
  const groups = useTrendGroups(span);
  return (
    <>
      {groups?.length === 0 && (
        <EmptyState title={`No trends were recorded ${'run' in span ? 'during this run' : 'in this time'}`}>
          <p>Every read-back is recorded every two seconds while the devices are connected.</p>
        </EmptyState>
      )}
      <div className="plot-grid">
        {groups?.map((group) => (
          <StoredTrend key={`${group.title}/${group.unit}`} group={group} span={span} />
        ))}
      </div>
    </>
  );
}

export function TrendsView(): ReactNode {
  const [name, tabs] = useTabs('Time shown', SPAN_NAMES);
  const { source } = useRoute();
  const { shown } = useShown();
  const span = useTrendSpan(shown, SPANS_S[name]);
  if (source?.startsWith('analysis/')) {
    return (
      <ShownPage title="Trends" isWithoutHistograms>
        {() => (
          <EmptyState title="An analysis has no trends">
            <p>
              Trends are recorded while the devices are connected. Open a run for its own, or go back to live for the
              campaign’s.
            </p>
          </EmptyState>
        )}
      </ShownPage>
    );
  }
  if (source?.startsWith('run/') && shown?.kind !== 'live') {
    return (
      <ShownPage title="Trends" isWithoutHistograms>
        {() => <Trends key={source} span={span} />}
      </ShownPage>
    );
  }
  return (
    <Page
      title="Trends"
      tabs={tabs}
      subtitle="Stored with the campaign. Lines pass through the extremes, so that a brief trip shows."
    >
      <Trends span={span} />
    </Page>
  );
}
