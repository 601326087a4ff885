import { Button, Pagination, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { inputPathsOf } from '../../common/review/origin.js';
import { GPU_API_NAMES } from '../../common/trigger/backend-names.js';
import { type Column, DataTable } from '../components/data-table.js';
import { EmptyState } from '../components/empty-state.js';
import { Notice } from '../components/notice.js';
import { Page } from '../components/page.js';
import { describeSource, PHASES } from '../components/vocabulary.js';
import { type AnalysisListing, settingsOf, useAnalysisList } from '../engine/analyses.js';
import { sourceOf } from '../engine/live.js';
import { usePipelineInfo } from '../engine/pipeline-info.js';
import { countText, formatCount, formatDateTime, formatDuration, NO_VALUE } from '../format.js';
import { hrefTo } from '../engine/route.js';
import { choose, compare, useReview } from '../runs/review-state.js';
import { RemoveButton } from './remove-button.js';

const PAGE_ROWS = 50;

function ChoiceBox({ id }: { id: number }): ReactNode {
  const source = sourceOf(id);
  const isChosen = useReview().chosen.includes(source);
  return (
    <input
      type="checkbox"
      aria-label={`Choose analysis ${id}`}
      checked={isChosen}
      onChange={() => choose([source], !isChosen)}
    />
  );
}

function PipelineTitle({ kind }: { kind: string | null }): ReactNode {
  return usePipelineInfo(kind ?? undefined)?.title ?? (kind || NO_VALUE);
}

function Description({ listing }: { listing: AnalysisListing }): ReactNode {
  const { source, problem, marks } = listing;
  return (
    <div>
      {describeSource(source)}
      <p className="remark">{settingsOf(listing)}</p>
      {marks.length > 0 && (
        <p className="toned" data-tone="warning">
          {marks.join(', ')}
        </p>
      )}
      {problem && (
        <p className="toned" data-tone="error">
          {problem}
        </p>
      )}
    </div>
  );
}

const COLUMNS: Column<AnalysisListing>[] = [
  { title: 'No.', width: '2.5rem', cell: ({ id }) => id },
  { title: 'Compare', width: '5rem', cell: ({ id }) => <ChoiceBox id={id} /> },
  { title: 'Started', isText: true, width: '6.6rem', cell: ({ startedAtMs }) => formatDateTime(startedAtMs) },
  {
    title: 'Status',
    isText: true,
    width: '6rem',
    cell: ({ status }) => (
      <span className="toned" data-tone={PHASES[status].tone}>
        {PHASES[status].word}
      </span>
    ),
  },
  { title: 'Pipeline', isText: true, width: '7.5rem', cell: ({ pipeline }) => <PipelineTitle kind={pipeline} /> },
  { title: 'Source and settings', isText: true, cell: (listing) => <Description listing={listing} /> },
  { title: 'Events', width: '5rem', cell: ({ events }) => countText(events) },
  { title: 'Tracks', width: '5rem', cell: ({ tracks }) => countText(tracks) },
  {
    title: 'Duration',
    width: '4.5rem',
    cell: ({ startedAtMs, endedAtMs }) => (endedAtMs ? formatDuration((endedAtMs - startedAtMs) / 1000) : NO_VALUE),
  },
  {
    title: 'Back end',
    width: '4.5rem',
    cell: ({ backend, gpuApi }) => (gpuApi ? GPU_API_NAMES[gpuApi] : (backend?.toUpperCase() ?? NO_VALUE)),
  },
  {
    title: 'Results',
    width: '4.5rem',
    cell: ({ id }) => (
      <Button
        component="a"
        size="compact-sm"
        variant="default"
        aria-label={`Open analysis ${id}`}
        href={hrefTo({ view: 'overview', source: `analysis/${id}` })}
      >
        Open
      </Button>
    ),
  },
  { title: 'Remove', width: '4.5rem', cell: ({ id, status }) => <RemoveButton id={id} status={status} /> },
];

function searchText({ id, status, pipeline, settings, source, startedAtMs, marks }: AnalysisListing): string {
  const words = [id, status, pipeline, settings, describeSource(source), formatDateTime(startedAtMs)];
  return [...words, ...marks, ...inputPathsOf(source)].join(' ').toLowerCase();
}

export function AnalysesView(): ReactNode {
  const { data: analyses, error } = useAnalysisList();
  const [search, setSearch] = useState('');
  const { chosen } = useReview();
  const [page, setPage] = useState(1);
  const wanted = search.trim().toLowerCase();
  const found = (analyses ?? []).filter((analysis) => wanted === '' || searchText(analysis).includes(wanted));

  return (
    <Page
      title="Analyses"
      subtitle={analyses && `${formatCount(analyses.length)} in this campaign`}
      tools={
        <>
          <Button size="xs" variant="default" disabled={chosen.length < 2} onClick={() => compare(chosen)}>
            Compare ({chosen.length})
          </Button>
          <TextInput
            type="search"
            aria-label="Search"
            placeholder="Search by file, pipeline, setting or date"
            size="xs"
            w="18rem"
            value={search}
            onChange={(event) => {
              setSearch(event.target.value);
              setPage(1);
            }}
          />
        </>
      }
    >
      {error && (
        <Notice tone="error" title="The list could not be read.">
          {error.message}
        </Notice>
      )}
      {analyses && found.length === 0 && (
        <EmptyState title={wanted ? 'No analysis matches' : 'No analyses yet'}>
          <p>Every analysis is stored here with its settings, results and histograms.</p>
        </EmptyState>
      )}
      {found.length > 0 && (
        <div className="panel stack">
          <DataTable columns={COLUMNS} rows={found.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)} />
          <Pagination
            total={Math.ceil(found.length / PAGE_ROWS)}
            value={page}
            onChange={setPage}
            getControlProps={(control) => ({ 'aria-label': `${control} page` })}
            hideWithOnePage
          />
        </div>
      )}
    </Page>
  );
}
