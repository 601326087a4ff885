import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import type { RunFigure } from '../../common/runs/figures.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { api, type ApiOutputs } from '../engine/api.js';
import { capitalised, formatDateTime } from '../format.js';
import { hrefTo } from '../engine/route.js';
import { FiguresTable } from './figures-table.js';
import { useCatalogue } from '../engine/run-queries.js';
import { compare } from './review-state.js';

type Reanalysis = ApiOutputs['runs']['reanalyses'][number];

const SIDE_BY_SIDE = 3;

/** A run's online numbers beside those of its re-analyses. */
export function RunResults({ run, online }: { run: number; online: readonly RunFigure[] }): ReactNode {
  const { data: reanalyses = [] } = useCatalogue(['reanalyses', run], () => api.runs.reanalyses.query({ run }));
  const columns: Column<Reanalysis>[] = [
    {
      title: 'Re-analysis',
      isText: true,
      width: '7.5rem',
      cell: ({ id }) => <a href={hrefTo({ source: `analysis/${id}` })}>Analysis {id}</a>,
    },
    { title: 'Started', isText: true, width: '11rem', cell: ({ startedAtMs }) => formatDateTime(startedAtMs) },
    { title: 'With', isText: true, cell: ({ description }) => description },
    {
      title: 'Outcome',
      isText: true,
      cell: ({ status, problem }) =>
        problem ? (
          <span className="toned" data-tone="error">
            {problem}
          </span>
        ) : (
          capitalised(status)
        ),
    },
    {
      title: 'Plots',
      width: '11rem',
      cell: ({ id, figures }) => (
        <Button
          size="compact-xs"
          variant="default"
          disabled={figures.length === 0}
          onClick={() => compare([`run/${run}`, `analysis/${id}`])}
        >
          Compare with online
        </Button>
      ),
    },
  ];
  const newest = reanalyses.filter(({ status, problem }) => status === 'complete' && !problem).slice(-SIDE_BY_SIDE);
  return (
    <>
      {reanalyses.length > 0 && (
        <Panel title="Re-analyses">
          <DataTable columns={columns} rows={reanalyses} />
        </Panel>
      )}
      <Panel title="Results" remark="With 68 % intervals.">
        <FiguresTable
          results={[
            { title: 'Online', figures: online },
            ...newest.map(({ id, figures }) => ({ title: `Analysis ${id}`, figures })),
          ]}
        />
      </Panel>
    </>
  );
}
