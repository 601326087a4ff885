import type { ReactNode } from 'react';
import { settingsOf, useAnalysisListing } from '../engine/analyses.js';
import { ActionButton } from './action-button.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { usePipelineEntry } from '../engine/pipeline-entry.js';
import { type Shown, useShown } from '../engine/shown.js';
import { formatDateTime } from '../format.js';
import { hrefTo } from '../engine/route.js';
import { ClearPlots } from './clear-plots.js';
import { EmptyState } from './empty-state.js';
import { Notice } from './notice.js';
import { Page } from './page.js';
import { ReferenceSelect } from './reference-select.js';
import { SampleNotice } from './sample-notice.js';
import { describeSource, PHASES } from './vocabulary.js';

function describe({ title, number, isFilling, clearedAtMs, record, analysis }: Shown, settings?: string): string {
  if (clearedAtMs !== null) return `${title}, since the plots were cleared at ${formatDateTime(clearedAtMs).slice(11)}`;
  if (analysis) return [title, describeSource(analysis.request.source), settings].filter(Boolean).join(' · ');
  if (record) return `${title} · ${record.setupName} · ${formatDateTime(record.startedAtMs)}`;
  return number === null || isFilling ? title : `${title}, which has ended`;
}

function NotLiveBanner({ shown }: { shown: Shown }): ReactNode {
  const { title, mode, modeText, isFilling, record, analysis } = shown;
  const { caveatOf } = usePipelineEntry(shown.pipeline);
  const stop = useAction('Stop analysis', (id: number) => api.analysis.stop.mutate({ id }));
  const progress = analysis && isFilling ? ` ${Math.floor(100 * analysis.snapshot.progress)} %` : '';
  return (
    <div className="not-live" data-tone="busy">
      <b>{record ? `STORED${mode === 'SIMULATION' ? ' SIMULATION' : ''}` : modeText}</b>
      <span>
        {title}:{' '}
        <span role="status" aria-label="Progress">
          {analysis ? PHASES[analysis.snapshot.phase].word + progress : record?.status}
        </span>
        . {caveatOf?.(shown) ?? 'The bar above goes on showing the detector.'}
      </span>
      {analysis && isFilling && (
        <ActionButton size="compact-xs" variant="default" onClick={() => stop.run(analysis.id)}>
          Stop analysis
        </ActionButton>
      )}
      <a href={hrefTo({ source: null })}>Back to live</a>
    </div>
  );
}

interface ShownPageProps {
  title: string;
  /** Nothing in it can be cleared or overlaid. */
  isWithoutHistograms?: boolean;
  tools?: (shown: Shown) => ReactNode;
  children: (shown: Shown) => ReactNode;
}

/** A view of the live run, a stored run or an analysis: says which, and offers a reference to overlay. */
export function ShownPage({ title, isWithoutHistograms, tools, children }: ShownPageProps): ReactNode {
  const { shown, error } = useShown();
  const listing = useAnalysisListing(shown?.analysis?.id);
  if (shown === null) {
    return (
      <Page title={title}>
        {error && (
          <EmptyState title={error.message}>
            <a href={hrefTo({ source: null })}>Back to live</a>
          </EmptyState>
        )}
      </Page>
    );
  }
  const { kind, source, record, analysis } = shown;
  return (
    <Page
      title={title}
      subtitle={describe(isWithoutHistograms ? { ...shown, clearedAtMs: null } : shown, listing && settingsOf(listing))}
      tools={
        <>
          {tools?.(shown)}
          {!isWithoutHistograms && <ClearPlots shown={shown} />}
          {!isWithoutHistograms && <ReferenceSelect shown={source} />}
        </>
      }
    >
      {kind !== 'live' && <NotLiveBanner shown={shown} />}
      {analysis?.snapshot.error && (
        <Notice tone="error" title="The analysis failed.">
          {analysis.snapshot.error.message}
        </Notice>
      )}
      {record?.problem && (
        <Notice tone="warning" title={`This run is ${record.status}.`}>
          {record.problem}
        </Notice>
      )}
      <SampleNotice shown={shown} />
      {children(shown)}
    </Page>
  );
}
