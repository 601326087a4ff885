import type { Geometry } from '../../../common/geometry/geometry.js';
import { csvCell } from '../../../common/text/table.js';
import { ColumnWriter, openHdf5 } from '../../formats/columns/column-file.js';
import type { Provenance } from '../../formats/columns/column-types.js';
import { shortestFloat32 } from '../../formats/float32.js';
import { TextWriter } from '../../formats/text-writer.js';
import type { TableColumn } from '../../pipelines/event-table.js';
import { softwareVersion } from '../../runtime/version.js';

export interface RowWriter {
  /** NaN: no value. */
  add(row: readonly number[]): void;
  /** CSV has no place for the provenance. */
  close(provenance: Provenance): void;
}

export interface TableTarget {
  path: string;
  format: string;
  /** Of the HDF5 group or the tree. */
  name: string;
}

export function provenanceOf(source: string, geometry: Geometry | null | undefined): Provenance {
  const planes = geometry?.planes.map(({ name }) => name);
  return { ...(planes && { planes }), source, software: `Beamdesk ${softwareVersion}` };
}

function csvRows(path: string, columns: TableColumn[]): RowWriter {
  const text = new TextWriter(path);
  text.add(`${columns.map((column) => csvCell(column.name)).join(',')}\n`);
  const labelCells = columns.map(({ labels }) => labels?.map(csvCell));
  const cell = (value: number, position: number): string => {
    if (!Number.isFinite(value)) return '';
    const isRounded = columns[position].type === '<f' && !Number.isInteger(value);
    return labelCells[position]?.[value] ?? String(isRounded ? shortestFloat32(value) : value);
  };
  return { add: (row) => text.add(`${row.map(cell).join(',')}\n`), close: () => text.close() };
}

/** A table of numbers too long to hold, as CSV, HDF5 or ROOT. */
export async function openRows({ path, format, name }: TableTarget, columns: TableColumn[]): Promise<RowWriter> {
  if (format === 'csv') return csvRows(path, columns);
  if (format === 'h5') return new ColumnWriter(await openHdf5(path, 'w'), name, columns);
  const { TreeWriter } = await import('../../formats/root/writing/tree-writer.js');
  return new TreeWriter(path, name, columns);
}
