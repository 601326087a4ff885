import type { ReactNode } from 'react';
import type { AnalysisSnapshot } from '../../common/analysis.js';
import { ShownPage } from '../components/shown-page.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { EfficiencyTable } from '../components/efficiency-table.js';
import { EmptyState } from '../components/empty-state.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { alarmsOf } from '../components/vocabulary.js';
import type { Shown } from '../engine/shown.js';
import type { TrendSample } from '../engine/trend.js';
import { capitalised, formatCount, formatDateTime, formatNumber, formatRate } from '../format.js';
import { TrendPlot, type TrendSpec } from '../plots/trend-plot.js';
import { CutFlow } from './cut-flow.js';
import { PlaneTiles } from './plane-tiles.js';

const RATES: TrendSpec<TrendSample> = {
  title: 'Rates analysed, in real time',
  yTitle: 'Rate [Hz]',
  series: [
    { label: 'Tracks', valueOf: (sample) => sample.tracksHz },
    { label: 'Frames', valueOf: (sample) => sample.framesHz },
  ],
};

function AlarmsAndNotes({ snapshot }: { snapshot: AnalysisSnapshot }): ReactNode {
  const { summary, notes, alignment } = snapshot;
  return (
    <Panel title="Alarms and notes">
      <div className="stack">
        {alarmsOf(snapshot).map(({ code, severity, what, remedy, sinceMs }) => (
          <Notice key={code} tone={severity} title={`${capitalised(severity)} since ${formatDateTime(sinceMs)}`}>
            {`\n${what}\n${remedy}`}
          </Notice>
        ))}
        <ul className="notes">
          {summary && (
            <li>
              {formatCount(summary.tracks)} tracks in {formatCount(summary.frames)} frames
              {summary.detectorTimeS
                ? `: ${formatRate(summary.tracks / summary.detectorTimeS)} over ${formatNumber(summary.detectorTimeS)} s of detector time.`
                : '.'}
            </li>
          )}
          <li>{alignment?.status === 'converged' ? 'Geometry: aligned on these data.' : 'Geometry: as given.'}</li>
          {notes.map((note, index) => (
            <li key={index}>{note}</li>
          ))}
        </ul>
      </div>
    </Panel>
  );
}

function Overview({ shown }: { shown: Shown }): ReactNode {
  const { summary, specs, trend, analysis } = shown;
  if (summary === null) {
    return (
      <>
        <EmptyState title={shown.isFilling ? 'Waiting for the first tracks…' : 'No results'} />
        {analysis && <AlarmsAndNotes snapshot={analysis.snapshot} />}
      </>
    );
  }
  const keyPlane = summary.planes.find((plane) => plane.isDut) ?? summary.planes[summary.planes.length >> 1];
  const keySpecs = specs.filter(({ plane, kind }) => plane === keyPlane.name && /^residual-[xy]$/.test(kind));
  return (
    <>
      <PlaneTiles planes={summary.planes} isUnaligned={shown.isUnaligned} />
      <div className="plot-row">
        <DeclaredPlots shown={shown} specs={keySpecs} />
        {trend.length > 0 && <TrendPlot spec={RATES} samples={trend} />}
      </div>
      <div className="columns">
        <CutFlow summary={summary} />
        {analysis && <AlarmsAndNotes snapshot={analysis.snapshot} />}
      </div>
      <EfficiencyTable shown={shown} />
    </>
  );
}

export function OverviewView(): ReactNode {
  return <ShownPage title="Overview">{(shown) => <Overview shown={shown} />}</ShownPage>;
}
