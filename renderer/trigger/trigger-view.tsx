import type { ReactNode } from 'react';
import { ShownPage } from '../components/shown-page.js';
import { EmptyState } from '../components/empty-state.js';
import { Notice } from '../components/notice.js';
import type { Shown } from '../engine/shown.js';
import type { TrendSample } from '../../common/runs/rate-trend.js';
import type { TrendSpec } from '../plots/trend-plot.js';
import { RateTrend } from '../trends/rate-trend.js';
import { LatencyPlot } from './latency-plot.js';
import { SourceTable } from './source-table.js';
import { AccountTable, LatencyTable, QueueTable } from './trigger-tables.js';

const TRENDS: TrendSpec<TrendSample>[] = [
  {
    title: 'Total latency so far',
    yTitle: 'Latency [ms]',
    startsLog: true,
    series: [
      { label: 'p50', valueOf: (sample) => sample.latencyP50Ms },
      { label: 'p99', valueOf: (sample) => sample.latencyP99Ms },
      { label: 'Deadline', valueOf: (sample) => sample.deadlineMs, dashed: true },
    ],
  },
  {
    title: 'Deadline misses',
    yTitle: 'Late events [Hz]',
    series: [{ label: 'Misses', valueOf: (sample) => sample.deadlineMissesHz }],
  },
  {
    title: 'Batch size',
    yTitle: 'Events per batch',
    series: [{ label: 'Events', valueOf: (sample) => sample.eventsPerBatch }],
  },
  {
    title: 'Packet ring',
    yTitle: 'In use [%]',
    series: [{ label: 'In use', valueOf: (sample) => sample.ringFillPercent }],
  },
];

function Trigger({ shown }: { shown: Shown }): ReactNode {
  const { trigger: status, triggerSettings, acquisition } = shown;
  const trends = TRENDS.map((spec) => <RateTrend key={spec.title} shown={shown} spec={spec} />);
  if (shown.record && !acquisition) {
    return (
      <>
        <EmptyState title="This run's counters were not stored" />
        <div className="plot-grid">{trends}</div>
      </>
    );
  }
  if (!status || !triggerSettings) return <EmptyState title="No data has reached the trigger" />;
  return (
    <>
      {shown.analysis?.request.source.kind === 'run' && (
        <Notice tone="warning" title="These are the times of this analysis, not of the run.">
          An analysis reads the raw file as fast as it can, with a deadline of its own. Open the run for its latency and
          its deadline misses.
        </Notice>
      )}
      <div className="columns">
        <LatencyTable status={status} />
        <QueueTable status={status} settings={triggerSettings} shadowCheck={acquisition?.shadowCheck} />
      </div>
      <div className="plot-grid">
        <LatencyPlot status={status} origin={`${shown.title}, ${shown.origin}`} />
        {trends}
      </div>
      <AccountTable accounts={[...(acquisition?.recording.accounts ?? []), ...status.accounts]} />
      {acquisition && <SourceTable acquisition={acquisition} />}
    </>
  );
}

export function TriggerView(): ReactNode {
  return (
    <ShownPage title="Trigger" isWithoutHistograms>
      {(shown) => <Trigger shown={shown} />}
    </ShownPage>
  );
}
