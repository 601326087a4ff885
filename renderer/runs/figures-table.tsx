import type { ReactNode } from 'react';
import type { RunFigure } from '../../common/runs/figures.js';
import { type Column, DataTable } from '../components/data-table.js';
import { axisTitle, figureText } from './quantity-text.js';

export interface FiguresColumn {
  title: string;
  figures: readonly RunFigure[];
}

/** The key numbers of several results, side by side. Those that none has a value of are left out. */
export function FiguresTable({ results }: { results: readonly FiguresColumn[] }): ReactNode {
  const all = results.flatMap(({ figures }) => figures);
  const measured = new Set(all.filter(({ value }) => value !== null).map(({ id }) => id));
  const rows = [...new Map(all.map((figure) => [figure.id, figure])).values()].filter(({ id }) => measured.has(id));
  if (rows.length === 0)
    return <p className="remark">No results were stored. A re-analysis makes them from the raw data.</p>;
  const columns = results.map(({ title, figures }): Column<RunFigure> => ({
    title,
    cell: ({ id }) => figureText(figures.find((figure) => figure.id === id)),
  }));
  return (
    <DataTable rows={rows} columns={[{ title: 'Result', isText: true, width: '28rem', cell: axisTitle }, ...columns]} />
  );
}
