import { Pagination } from '@mantine/core';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Quantity, RunRow } from '../../common/review/review.js';
import { flagsText, SIMULATED_LABEL } from '../../common/runs/run-labels.js';
import { formatWithInterval } from '../../common/text/measured.js';
import type { Tone } from '../components/vocabulary.js';
import { capitalised, formatCount, formatDateTime, formatDuration, formatQuantity, NO_VALUE } from '../format.js';
import { hrefTo } from '../engine/route.js';
import { axisTitle, valueText } from './quantity-text.js';
import { choose, review, useReview } from './review-state.js';
import { TagWord } from './tagging.js';

export const PAGE_ROWS = 50;

interface SortedColumn {
  /** What it sorts by. */
  name?: string;
  title: string;
  isText?: boolean;
  cell: (row: RunRow) => ReactNode;
}

const STATUS_TONES: Record<RunRow['status'], Tone> = {
  running: 'good',
  complete: 'neutral',
  incomplete: 'warning',
  interrupted: 'warning',
};

const OWN_COLUMNS: SortedColumn[] = [
  {
    name: 'run',
    title: 'Run',
    cell: ({ run }) => (
      <a aria-label={`Open run ${run}`} href={hrefTo({ view: 'record', source: `run/${run}` })}>
        {run}
      </a>
    ),
  },
  { name: 'tag', title: 'Tag', isText: true, cell: ({ tag }) => <TagWord tag={tag} /> },
  { name: 'started', title: 'Started', isText: true, cell: ({ startedAtMs }) => formatDateTime(startedAtMs) },
  {
    name: 'duration',
    title: 'Duration',
    cell: ({ startedAtMs, endedAtMs }) => (endedAtMs ? formatDuration((endedAtMs - startedAtMs) / 1000) : NO_VALUE),
  },
  {
    name: 'status',
    title: 'Status',
    isText: true,
    cell: ({ status, problem }) => (
      <span className="toned" data-tone={STATUS_TONES[status]} title={problem ?? undefined}>
        {capitalised(status)}
      </span>
    ),
  },
  {
    name: 'setup',
    title: 'Setup',
    isText: true,
    cell: ({ setupName, mode }) => (mode === 'LIVE' ? setupName : `${setupName} ${SIMULATED_LABEL}`),
  },
  { name: 'size', title: 'Size', cell: ({ bytes }) => formatQuantity(bytes, 'B') },
];

/** What the results and settings to its right were made from. */
const RESULTS_COLUMN: SortedColumn = {
  title: 'Results',
  isText: true,
  cell({ reanalysis, flags }) {
    if (!reanalysis) {
      return flags.includes('sampled') ? (
        <span className="toned" data-tone="warning">
          Of a sample
        </span>
      ) : (
        'Online'
      );
    }
    return (
      <a href={hrefTo({ view: 'record', source: `analysis/${reanalysis.id}` })} title={reanalysis.description}>
        Analysis {reanalysis.id}
      </a>
    );
  },
};

const COMMENT_COLUMN: SortedColumn = {
  name: 'comment',
  title: 'Comment',
  isText: true,
  cell: ({ comment, flags }) => (
    <div className="run-comment" title={[comment, flagsText(flags)].filter(Boolean).join(' · ')}>
      {comment} <span className="remark">{flagsText(flags)}</span>
    </div>
  ),
};

function Heading({ name, title, isText }: SortedColumn): ReactNode {
  const { sortBy, descending } = useReview();
  if (name === undefined)
    return (
      <th scope="col" data-text={isText}>
        {title}
      </th>
    );
  const isSorted = sortBy === name;
  const Arrow = descending ? ArrowDown : ArrowUp;
  return (
    <th scope="col" data-text={isText} aria-sort={isSorted ? (descending ? 'descending' : 'ascending') : undefined}>
      <button onClick={() => review.update({ sortBy: name, descending: isSorted ? !descending : !isText, page: 1 })}>
        {title}
        <Arrow size="0.8rem" visibility={isSorted ? 'visible' : 'hidden'} aria-hidden />
      </button>
    </th>
  );
}

interface RunTableProps {
  rows: readonly RunRow[];
  matching: number;
  /** Of the rows' `values`. */
  quantities: readonly Quantity[];
}

export const RunTable = memo(function RunTable({ rows, matching, quantities }: RunTableProps): ReactNode {
  const { chosen, page } = useReview();
  const columns = [
    ...OWN_COLUMNS,
    ...(rows.some(({ reanalysis, flags }) => reanalysis || flags.includes('sampled')) ? [RESULTS_COLUMN] : []),
    ...quantities.map((quantity, position): SortedColumn => ({
      name: quantity.name,
      title: axisTitle(quantity),
      cell({ values, intervals }) {
        const [value, interval] = [values[position], intervals[position]];
        return typeof value === 'number' && interval ? formatWithInterval(value, interval) : valueText(value, quantity);
      },
    })),
    COMMENT_COLUMN,
  ];
  const sources = rows.map(({ run }) => `run/${run}`);
  const box = (label: string, meant: string[]): ReactNode => (
    <input
      type="checkbox"
      aria-label={label}
      checked={meant.every((source) => chosen.includes(source))}
      onChange={(event) => choose(meant, event.target.checked)}
    />
  );
  const first = (page - 1) * PAGE_ROWS;
  return (
    <div className="panel stack">
      <div className="run-table">
        <table className="data-table" aria-label="Runs">
          <thead>
            <tr>
              <td>{box('Choose all on this page', sources)}</td>
              {columns.map((column, position) => (
                <Heading key={position} {...column} />
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={row.run} data-chosen={chosen.includes(sources[index])}>
                <td>{box(`Choose run ${row.run}`, [sources[index]])}</td>
                {columns.map(({ isText, cell }, position) => (
                  <td key={position} data-text={isText}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {matching > PAGE_ROWS && (
        <div className="controls">
          <Pagination
            size="sm"
            total={Math.ceil(matching / PAGE_ROWS)}
            value={page}
            getControlProps={(control) => ({ 'aria-label': `${capitalised(control)} page` })}
            onChange={(wanted) => review.update({ page: wanted })}
          />
          <span className="remark">
            {formatCount(first + 1)} to {formatCount(first + rows.length)} of {formatCount(matching)}
          </span>
        </div>
      )}
    </div>
  );
});
