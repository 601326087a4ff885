import type { ReactNode } from 'react';

export interface Column<Row> {
  title: string;
  cell: (row: Row, index: number) => ReactNode;
  /** Text is set flush left; numbers, the default, flush right. */
  isText?: boolean;
  /** Columns without one share the rest, so that changing numbers move nothing. */
  width?: string;
}

/** The first column names the row. */
export function DataTable<Row>({ columns, rows }: { columns: Column<Row>[]; rows: readonly Row[] }): ReactNode {
  return (
    <table className="data-table">
      <thead>
        <tr>
          {columns.map(({ title, isText, width }) => (
            <th key={title} scope="col" data-text={isText} style={{ width }}>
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
