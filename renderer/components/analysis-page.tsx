import { Button, NativeSelect } from '@mantine/core';
import { memo, type ReactNode } from 'react';
import { type ShownAnalysis, useAnalysisList, useShownAnalysis } from '../engine/analyses.js';
import { formatDateTime } from '../format.js';
import { hrefTo, navigate, useRoute } from '../frame/route.js';
import { EmptyState } from './empty-state.js';
import { Notice } from './notice.js';
import { Page } from './page.js';
import { describeSource, isUnaligned } from './vocabulary.js';

const REFERENCES_OFFERED = 50;

const ReferenceSelect = memo(function ReferenceSelect({ shownId }: { shownId: number }): ReactNode {
  const { referenceId } = useRoute();
  const options = (useAnalysisList().data ?? [])
    .filter(
      ({ id, tracks }, index) =>
        id !== shownId && tracks !== null && (index < REFERENCES_OFFERED || id === referenceId),
    )
    .map(({ id, startedAtMs }) => ({ value: String(id), label: `Overlay ${id} · ${formatDateTime(startedAtMs)}` }));
  return (
    <NativeSelect
      aria-label="Reference analysis"
      size="xs"
      w="15rem"
      data={[{ value: '', label: 'No reference overlay' }, ...options]}
      value={referenceId ?? ''}
      onChange={(event) => navigate({ referenceId: Number(event.target.value) || null })}
    />
  );
});

interface AnalysisPageProps {
  title: string;
  children: (shown: ShownAnalysis) => ReactNode;
}

/** A view of one analysis: says which, and stands in for the view when there is none. */
export function AnalysisPage({ title, children }: AnalysisPageProps): ReactNode {
  const { shown, isLoading, error } = useShownAnalysis();
  if (shown === null) {
    return (
      <Page title={title}>
        {!isLoading && (
          <EmptyState title={error?.message ?? 'No analysis yet'}>
            <p>Start the simulator or replay files, or open a stored analysis.</p>
            <Button component="a" href={hrefTo({ view: 'start', analysisId: null })}>
              Go to Start
            </Button>
          </EmptyState>
        )}
      </Page>
    );
  }
  const { id, isCurrent, request, snapshot } = shown;
  return (
    <Page
      title={title}
      subtitle={`Analysis ${id} · ${describeSource(request.source)}`}
      tools={<ReferenceSelect shownId={id} />}
    >
      {!isCurrent && (
        <div className="stored-banner">
          <Notice tone="busy" title={`Stored analysis ${id} (${snapshot.mode}).`}>
            The top bar goes on showing the present state.{' '}
            <a href={hrefTo({ analysisId: null })}>Back to the present</a>
            {isUnaligned(snapshot) && (
              <b> It is not aligned: its efficiencies, widths, pulls and χ² are not results.</b>
            )}
          </Notice>
        </div>
      )}
      {snapshot.error && (
        <Notice tone="error" title="The analysis failed.">
          {snapshot.error.message}
        </Notice>
      )}
      {children(shown)}
    </Page>
  );
}
