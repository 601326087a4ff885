import type { ReactNode } from 'react';
import type { RunFigure } from '../../common/runs/figures.js';
import { type Column, DataTable } from '../components/data-table.js';
import { axisTitle, figureText } from './quantity-text.js';

export interface FiguresColumn {
  title: string;
  figures: readonly RunFigure[];
}

/** The key numbers of several results, side by side. Those without values are left out, and each unit has its own row. */
export function FiguresTable({ results }: { results: readonly FiguresColumn[] }): ReactNode {
  const all = results.flatMap(({ figures }) => figures).filter(({ value }) => value !== null);
  const rows = [...new Map(all.map((figure) => [`${figure.id} ${figure.unit}`, figure])).values()];
  if (rows.length === 0)
    return <p className="remark">No results were stored. A re-analysis makes them from the raw data.</p>;
  const columns = results.map(({ title, figures }): Column<RunFigure> => ({
    title,
    cell: ({ id, unit }) => figureText(figures.find((figure) => figure.id === id && figure.unit === unit)),
  }));
  return (
    <DataTable rows={rows} columns={[{ title: 'Result', isText: true, width: '28rem', cell: axisTitle }, ...columns]} />
  );
}
