import type { ReactNode } from 'react';

export interface Column<Row> {
  title: string;
  cell: (row: Row, index: number) => ReactNode;
  /** Text is set flush left; numbers, the default, flush right. */
  isText?: boolean;
  /** Columns without one share the rest, so that changing numbers move nothing. */
  width?: string;
}

/** A column of numbers is never narrower than its longest; text gives way by wrapping. */
function trackOf({ isText, width }: Pick<Column<never>, 'isText' | 'width'>): string {
  if (isText) return width ?? 'minmax(5rem, 1fr)';
  return `minmax(min-content, ${width ?? '1fr'})`;
}

interface DataTableProps<Row> {
  columns: Column<Row>[];
  rows: readonly Row[];
  /** Each column is as wide as its contents ask, which suits a table that does not change. */
  isFitted?: boolean;
}

/** The first column names the row. */
export function DataTable<Row>({ columns, rows, isFitted }: DataTableProps<Row>): ReactNode {
  return (
    <table
      className={isFitted ? 'data-table' : 'data-table tracked'}
      style={{ gridTemplateColumns: columns.map(trackOf).join(' ') }}
    >
      <thead>
        <tr>
          {columns.map(({ title, isText }) => (
            <th key={title} scope="col" data-text={isText}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {columns.map(({ title, isText, cell }, position) =>
              position === 0 ? (
                <th key={title} scope="row" data-text={isText}>
                  {cell(row, index)}
                </th>
              ) : (
                <td key={title} data-text={isText}>
                  {cell(row, index)}
                </td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
