import { Button, Checkbox, MultiSelect, SegmentedControl, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import type { ResultsChoice } from '../../common/review/review.js';
import { TABLE_FORMATS } from '../../common/text/table.js';
import { EmptyState } from '../components/empty-state.js';
import { Notice } from '../components/notice.js';
import { Page } from '../components/page.js';
import { wordFilter } from '../components/word-filter.js';
import { api } from '../engine/api.js';
import { formatCount } from '../format.js';
import { CompareTab } from './compare-tab.js';
import { ExportMenu } from './export-menu.js';
import { quantityGroups } from './quantity-text.js';
import { useCatalogue, useQuantities } from '../engine/run-queries.js';
import { QueueNotice } from './queue-notice.js';
import { ReanalyseButton } from './reanalyse-dialog.js';
import { ResultsTab } from './results-tab.js';
import { isRun, numberOf, review, useReview } from './review-state.js';
import { PAGE_ROWS, RunTable } from './run-table.js';
import './runs.css';
import { TagButtons } from './tagging.js';

const TYPING_PAUSE_MS = 120;
const MAX_COLUMNS = 12;
const SEARCH_HELP = 'For example: 10-20 good -test "beam off" dut.threshold>=0.72V dut.efficiency<99';
const NO_MATCH_HELP =
  'Every term must hold. To find a number, a tag or a status in a comment, put it in quotes: "700", "test", "-85V".';

/** The runs that a search finds, on all pages; undefined until they are known. */
function useFound(search: string | null, results: ResultsChoice): ReadonlySet<number> | undefined {
  const { data } = useCatalogue(['found', search, results], async () => {
    if (search === null) return null;
    const { points } = await api.runs.series.query({ search, results, y: 'run' });
    return { search, results, runs: new Set(points.map(({ run }) => run)) };
  });
  return data?.search === search && data.results === results ? data.runs : undefined;
}

/** Its buttons leave alone the ticked runs that the search hides. */
function ChoiceBar({ search }: { search: string }): ReactNode {
  const { chosen, columns, results, search: typed } = useReview();
  const quantities = useQuantities();
  const groups = useMemo(() => quantityGroups(quantities).slice(1), [quantities]);
  const ticked = chosen.filter(isRun).map(numberOf);
  const isFiltered = ticked.length > 0 && typed.trim() !== '';
  const found = useFound(isFiltered && typed === search ? search : null, results);
  const runs = isFiltered ? ticked.filter((run) => found?.has(run)) : ticked;
  const hidden = found ? ticked.length - runs.length : 0;
  return (
    <div className="controls">
      <span className="remark chosen-count" role="status" aria-label="Chosen">
        {formatCount(runs.length)} chosen{hidden > 0 && `, and ${formatCount(hidden)} hidden by the search`}
      </span>
      <TagButtons runs={runs} />
      <ReanalyseButton runs={runs} />
      <Button size="xs" variant="default" disabled={chosen.length === 0} onClick={() => review.update({ chosen: [] })}>
        Choose none
      </Button>
      <MultiSelect
        aria-label="More columns"
        placeholder="Add a result or setting as a column"
        size="xs"
        flex={1}
        miw="16rem"
        searchable
        filter={wordFilter}
        maxValues={MAX_COLUMNS}
        comboboxProps={{ keepMounted: false }}
        data={groups}
        value={columns}
        onChange={(names) => {
          const losesSorting = columns.includes(review.state.sortBy) && !names.includes(review.state.sortBy);
          review.update({ columns: names, ...(losesSorting && { sortBy: 'run', descending: true }) });
        }}
      />
    </div>
  );
}

export function RunsView(): ReactNode {
  const { tab, search: typed, sortBy, descending, page, columns, results, chosen } = useReview();
  const [search] = useDebouncedValue(typed, TYPING_PAUSE_MS);
  const known = useQuantities();
  const quantities = columns.filter((column) => known.some(({ name }) => name === column));
  const query = { search, sortBy, descending, results, quantities, offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS };
  const { data, error } = useCatalogue(['search', query], () =>
    api.runs.search.query({ ...query, pipelineColumns: true }),
  );
  const { data: lacking } = useCatalogue(['uncatalogued'], () => api.runs.uncatalogued.query());
  const isPastEnd = data?.rows.length === 0 && page > 1;
  useEffect(() => void (isPastEnd && review.update({ page: 1 })), [isPastEnd]);

  const exports = TABLE_FORMATS.map((format) => ({
    what: 'runs' as const,
    format,
    search,
    results,
    label: `Table as ${format.toUpperCase()}`,
  }));
  return (
    <Page
      title="Runs"
      subtitle={data && `${formatCount(data.matching)} of ${formatCount(data.total)} match`}
      tools={
        <>
          <SegmentedControl
            aria-label="Show"
            size="xs"
            color="blue"
            data={[
              { value: 'table', label: 'Table' },
              { value: 'plot', label: 'Plot results' },
              { value: 'compare', label: `Compare (${chosen.length})` },
            ]}
            value={tab}
            onChange={(value) => review.update({ tab: value })}
          />
          <ExportMenu label="Export table" choices={exports} disabled={!data?.matching} />
        </>
      }
    >
      {tab !== 'compare' && (
        <div className="controls run-search">
          <TextInput
            type="search"
            aria-label="Search runs"
            placeholder="Search by number, tag, word, setting or result"
            leftSection={<Search size="1rem" aria-hidden />}
            description={error ? undefined : SEARCH_HELP}
            error={error?.message}
            inputWrapperOrder={['input', 'error', 'description']}
            flex={1}
            spellCheck={false}
            maxLength={500}
            value={typed}
            onChange={(event) => review.update({ search: event.target.value, page: 1 })}
          />
          <Checkbox
            label="Results of the newest re-analysis"
            checked={results === 'reanalysed'}
            onChange={(event) => review.update({ results: event.target.checked ? 'reanalysed' : 'online' })}
          />
        </div>
      )}
      {tab === 'table' && <ChoiceBar search={search} />}
      <QueueNotice />
      {lacking && (
        <Notice tone="warning" title={lacking.what}>
          {lacking.remedy}
        </Notice>
      )}
      {tab !== 'compare' && data?.matching === 0 && !(lacking && data.total === 0) && (
        <EmptyState title={data.total > 0 ? 'No run matches' : 'No runs yet'}>
          <p>{data.total > 0 ? NO_MATCH_HELP : 'Each run is listed here as soon as it starts.'}</p>
        </EmptyState>
      )}
      {tab === 'table' && data && data.matching > 0 && <RunTable {...data} />}
      {tab === 'plot' && data && data.matching > 0 && <ResultsTab search={search} />}
      {tab === 'compare' && <CompareTab />}
    </Page>
  );
}
