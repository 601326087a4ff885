import type { ReactNode } from 'react';
import type { AnalysisSnapshot } from '../../common/review/analysis.js';
import { AlarmList } from '../alarms/alarm-list.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { EfficiencyTable } from '../components/efficiency-table.js';
import { EmptyState } from '../components/empty-state.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { ShownPage } from '../components/shown-page.js';
import { alarmsOf } from '../components/vocabulary.js';
import type { Shown } from '../engine/shown.js';
import type { TrendSample } from '../engine/trend.js';
import { capitalised, formatDateTime } from '../format.js';
import { EventDisplay } from '../monitoring/event-display.js';
import { TrendPlot, type TrendSpec } from '../plots/trend-plot.js';
import { CutFlow } from './cut-flow.js';
import { DataNotices } from './data-notices.js';
import { FigureTiles } from './figure-tiles.js';
import { PlaneTiles } from './plane-tiles.js';
import { Welcome } from './welcome.js';

const KEY_KINDS = ['hit-map', 'residual-x', 'residual-y'];
const KEY_PLOTS = 5;

const EVENTS = { label: 'Events', valueOf: (sample: TrendSample) => sample.framesHz };
const EVENT_RATE: TrendSpec<TrendSample> = {
  title: 'Rates analysed, in real time',
  yTitle: 'Rate [Hz]',
  series: [EVENTS],
};
const RATES = {
  ...EVENT_RATE,
  series: [
    { label: 'Tracks', valueOf: (sample: TrendSample) => sample.tracksHz },
    { ...EVENTS, label: 'Frames' },
  ],
};

function AnalysisNotes({ snapshot }: { snapshot: AnalysisSnapshot }): ReactNode {
  return (
    <Panel title="Alarms and notes">
      <div className="stack">
        {alarmsOf(snapshot).map(({ code, severity, what, remedy, sinceMs }) => (
          <Notice key={code} tone={severity} title={`${capitalised(severity)} since ${formatDateTime(sinceMs)}`}>
            {`\n${what}\n${remedy}`}
          </Notice>
        ))}
        <ul className="notes">
          {snapshot.alignment?.status === 'converged' && <li>The geometry was aligned on these data.</li>}
          {snapshot.notes.map((note, index) => (
            <li key={index}>{note}</li>
          ))}
        </ul>
      </div>
    </Panel>
  );
}

function NoResults({ shown, awaited }: { shown: Shown; awaited: string }): ReactNode {
  if (shown.isFilling) return <EmptyState title={`Waiting for the first ${awaited}…`} />;
  const remedy = shown.kind === 'run' && <p>Re-analyse, under Record, makes them from the raw data.</p>;
  return <EmptyState title="No results">{remedy}</EmptyState>;
}

function Telescope({ shown }: { shown: Shown }): ReactNode {
  const { summary, specs, trend, kind } = shown;
  if (summary === null) return <NoResults shown={shown} awaited="tracks" />;
  const keyPlane = summary.planes.find((plane) => plane.isDut) ?? summary.planes[summary.planes.length >> 1];
  const hasTrend = kind === 'live' || trend.length > 0;
  return (
    <>
      <PlaneTiles shown={shown} summary={summary} />
      <div className="key-plots">
        <DeclaredPlots
          shown={shown}
          specs={specs.filter((spec) => spec.plane === keyPlane.name && KEY_KINDS.includes(spec.kind))}
        />
        {kind === 'live' && <EventDisplay shown={shown} />}
        {hasTrend && <TrendPlot spec={RATES} samples={trend} />}
      </div>
      <EfficiencyTable shown={shown} />
      <CutFlow summary={summary} />
    </>
  );
}

/** What can be shown of any pipeline, from its declarations alone. */
function OtherPipeline({ shown }: { shown: Shown }): ReactNode {
  const { specs, trend, kind, acquisition, analysis } = shown;
  const figures = (analysis?.snapshot ?? acquisition)?.figures ?? [];
  if (figures.length + specs.length === 0) return <NoResults shown={shown} awaited="events" />;
  return (
    <>
      <FigureTiles figures={figures} isOfWholeRun={shown.clearedAtMs !== null} />
      <div className="key-plots">
        <DeclaredPlots shown={shown} specs={specs.slice(0, KEY_PLOTS)} />
        {kind === 'live' && <TrendPlot spec={EVENT_RATE} samples={trend} />}
      </div>
    </>
  );
}

function Overview({ shown }: { shown: Shown }): ReactNode {
  const { kind, number, pipeline, analysis } = shown;
  const Results = number === null ? Welcome : pipeline === 'telescope' ? Telescope : OtherPipeline;
  return (
    <>
      <DataNotices shown={shown} />
      <Results shown={shown} />
      {analysis && <AnalysisNotes snapshot={analysis.snapshot} />}
      {kind === 'live' && (
        <Panel title="Alarms">
          <AlarmList />
        </Panel>
      )}
    </>
  );
}

export function OverviewView(): ReactNode {
  return <ShownPage title="Overview">{(shown) => <Overview shown={shown} />}</ShownPage>;
}
