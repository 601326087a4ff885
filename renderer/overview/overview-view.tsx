import type { ReactNode } from 'react';
import { unplacedNotes } from '../../common/planes/alignment-text.js';
import type { AnalysisSnapshot } from '../../common/review/analysis.js';
import { AlarmList } from '../alarms/alarm-list.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { NoResults } from '../components/no-results.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { ShownPage } from '../components/shown-page.js';
import { alarmsOf } from '../components/vocabulary.js';
import { usePipelineEntry } from '../engine/pipeline-entry.js';
import type { Shown } from '../engine/shown.js';
import { capitalised, formatDateTime } from '../format.js';
import { RateTrend } from '../trends/rate-trend.js';
import { EVENT_RATE } from './event-rate.js';
import { FigureTiles } from './figure-tiles.js';
import { InputNotes } from './input-notes.js';
import { Welcome } from './welcome.js';

const KEY_PLOTS = 5;

function alignmentNotes({ alignment }: AnalysisSnapshot): string[] {
  if (alignment?.status !== 'converged') return [];
  if (alignment.onlyMasks || alignment.onlyEta) return alignment.notes;
  return ['The geometry was aligned on these data.', ...unplacedNotes(alignment.planes ?? [])];
}

function AnalysisNotes({ snapshot, notes }: { snapshot: AnalysisSnapshot; notes: string[] }): ReactNode {
  if (snapshot.alarms.length + notes.length === 0) return null;
  return (
    <Panel title="Alarms and notes">
      <div className="stack">
        {alarmsOf(snapshot).map(({ code, severity, what, remedy, sinceMs }) => (
          <Notice key={code + what} tone={severity} title={`${capitalised(severity)} since ${formatDateTime(sinceMs)}`}>
            {`\n${what}\n${remedy}`}
          </Notice>
        ))}
        <ul className="notes">
          {notes.map((note, index) => (
            <li key={index}>{note}</li>
          ))}
        </ul>
      </div>
    </Panel>
  );
}

/** What can be shown of any pipeline, from its declarations alone. */
function DeclaredResults({ shown }: { shown: Shown }): ReactNode {
  const { specs, figures } = shown;
  if (figures.length + specs.length === 0) return <NoResults shown={shown} />;
  return (
    <>
      <FigureTiles figures={figures} isOfWholeRun={shown.clearedAtMs !== null} />
      <div className="key-plots">
        <DeclaredPlots shown={shown} specs={specs.slice(0, KEY_PLOTS)} />
        <RateTrend shown={shown} spec={EVENT_RATE} />
      </div>
    </>
  );
}

function Overview({ shown }: { shown: Shown }): ReactNode {
  const { kind, number, pipeline, analysis } = shown;
  const { Overview: Results = DeclaredResults } = usePipelineEntry(pipeline);
  // Declared figures cannot mark themselves as doubtful, so what casts doubt on them comes first.
  const areNotesFirst = Results === DeclaredResults;
  const texts = analysis ? [...alignmentNotes(analysis.snapshot), ...analysis.snapshot.notes] : [];
  const hasInputNotes = !areNotesFirst && analysis?.request.source.kind === 'files';
  const notes = analysis && <AnalysisNotes snapshot={analysis.snapshot} notes={hasInputNotes ? [] : texts} />;
  return (
    <>
      {areNotesFirst && notes}
      {hasInputNotes && <InputNotes notes={texts} />}
      {number === null ? <Welcome shown={shown} /> : <Results shown={shown} />}
      {!areNotesFirst && notes}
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
