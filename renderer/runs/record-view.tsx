import { Button, SegmentedControl } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { inputPathsOf } from '../../common/review/origin.js';
import { flagsText } from '../../common/runs/run-labels.js';
import { EmptyState } from '../components/empty-state.js';
import { Panel } from '../components/panel.js';
import { ShownPage } from '../components/shown-page.js';
import { api } from '../engine/api.js';
import type { Analysis } from '../engine/live.js';
import { usePipelineEntry } from '../engine/pipeline-entry.js';
import { usePipelineInfo } from '../engine/pipeline-info.js';
import type { Shown } from '../engine/shown.js';
import { formatCount, formatDuration, formatQuantity } from '../format.js';
import { hrefTo, navigate } from '../engine/route.js';
import { CommentField } from './comment-field.js';
import { ExportMenu, exportsOf } from './export-menu.js';
import { FiguresTable } from './figures-table.js';
import { useCatalogue } from '../engine/run-queries.js';
import { QueueNotice } from './queue-notice.js';
import { ReanalyseButton } from './reanalyse-dialog.js';
import { ReportButton } from './report-button.js';
import { RunHistory } from './run-history.js';
import { RunReadings } from './run-readings.js';
import { RunResults } from './run-results.js';
import { RunSettings } from './run-settings.js';
import './runs.css';
import { SettingsList } from './settings-list.js';
import { TagButtons } from './tagging.js';

const TABS = ['Results', 'Settings', 'Alarms and notes', 'Read-backs'];
const MAX_LISTED_PATHS = 10;

function Actions({ shown, source }: { shown: Shown; source: string }): ReactNode {
  const info = usePipelineInfo(shown.pipeline);
  const more = usePipelineEntry(shown.pipeline).moreExportsOf?.(shown) ?? [];
  const { data: refused = [] } = useCatalogue(['refused-tables', source, shown.isFilling], async () =>
    shown.isFilling ? [] : api.runs.refusedTables.query({ source }),
  );
  const choices = exportsOf(source, info, more).filter(({ what }) => !refused.some((table) => table.what === what));
  return (
    <>
      <Button component="a" size="xs" variant="default" href={hrefTo({ view: 'monitoring' })}>
        Plots
      </Button>
      <Button
        size="xs"
        variant="default"
        disabled={shown.isFilling}
        onClick={() => navigate({ view: 'monitoring', source: null, reference: source })}
      >
        Overlay on the live run
      </Button>
      <ReportButton source={source} disabled={shown.isFilling} />
      <ExportMenu label="Export" choices={choices} disabled={shown.isFilling} />
    </>
  );
}

function RunRecord({ shown, run }: { shown: Shown; run: number }): ReactNode {
  const [tab, setTab] = useSessionStorage({
    key: 'beamdesk-record',
    defaultValue: TABS[0],
    getInitialValueInEffect: false,
  });
  const { data } = useCatalogue(['record', run], async () => {
    const [record, { rows }] = await Promise.all([
      api.runs.get.query({ run }),
      api.runs.search.query({ search: String(run) }),
    ]);
    return { record, row: rows[0] };
  });
  if (!data) return null;
  const { record, row } = data;
  const facts = [
    record.endedAtMs !== null && `Lasted ${formatDuration((record.endedAtMs - record.startedAtMs) / 1000)}`,
    record.endReason && `ended by ${record.endReason}`,
    record.bytes !== null && `${formatQuantity(record.bytes, 'B')} in ${record.files.join(', ')}`,
    flagsText(record.flags),
  ];
  return (
    <>
      <div className="controls">
        <TagButtons runs={[run]} present={row.tag} />
        <CommentField run={run} />
        <ReanalyseButton runs={shown.isFilling ? [] : [run]} />
        <Actions shown={shown} source={`run/${run}`} />
      </div>
      <div className="controls">
        <SegmentedControl aria-label="Part" size="xs" color="blue" data={TABS} value={tab} onChange={setTab} />
        <p className="remark">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <QueueNotice />
      {tab === TABS[0] && <RunResults run={run} online={shown.acquisition?.figures ?? []} />}
      {tab === TABS[1] && <RunSettings record={record} />}
      {tab === TABS[2] && <RunHistory record={record} />}
      {tab === TABS[3] && <RunReadings shown={shown} />}
    </>
  );
}

function AnalysisRecord({
  shown,
  analysis: { id, request, snapshot },
}: {
  shown: Shown;
  analysis: Analysis;
}): ReactNode {
  const { source } = request;
  const run = source.kind === 'run' ? source.run : undefined;
  const { data: own } = useCatalogue(['reanalysis', id], async () =>
    run ? ((await api.runs.reanalyses.query({ run })).find((entry) => entry.id === id) ?? null) : null,
  );
  const { data: settings = [] } = useCatalogue(['settings', id], () => api.analysis.settings.query({ id }));
  const paths = inputPathsOf(source);
  const unlisted = paths.length - MAX_LISTED_PATHS;
  const inputs =
    unlisted > 1 ? [...paths.slice(0, MAX_LISTED_PATHS), `and ${formatCount(unlisted)} more files`] : paths;
  const lines = [...inputs, ...snapshot.notes, ...snapshot.alarms.map(({ what }) => what)];
  return (
    <>
      <div className="controls">
        <Actions shown={shown} source={shown.source} />
        {own && (
          <p className="remark">
            <a href={hrefTo({ source: `run/${run}` })}>Run {run}</a>, re-analysed: {own.description}
          </p>
        )}
      </div>
      {lines.length > 0 && (
        <Panel title="Input, notes and alarms">
          <ul className="notes">
            {lines.map((line, index) => (
              <li key={index}>{line}</li>
            ))}
          </ul>
        </Panel>
      )}
      <Panel title="Results" remark="With 68 % intervals.">
        <FiguresTable results={[{ title: shown.title, figures: snapshot.figures }]} />
      </Panel>
      {settings.length > 0 && (
        <Panel title="Settings">
          <SettingsList parameters={settings} />
        </Panel>
      )}
    </>
  );
}

/** All that is kept of the run or analysis shown, besides its plots. */
export function RecordView(): ReactNode {
  return (
    <ShownPage title="Record">
      {(shown) => {
        if (shown.analysis) return <AnalysisRecord key={shown.source} shown={shown} analysis={shown.analysis} />;
        if (shown.number !== null) return <RunRecord key={shown.number} shown={shown} run={shown.number} />;
        return (
          <EmptyState title="No run is open">
            <a href={hrefTo({ view: 'runs' })}>Choose one from the table</a>
          </EmptyState>
        );
      }}
    </ShownPage>
  );
}
