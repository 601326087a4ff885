import type { Timing } from '../../common/planes/summary.js';
import type { Pipeline } from '../dataplane/pipeline.js';
import type { ColumnSpec } from '../formats/columns/column-file.js';
import type { Conditions } from './pixel-planes.js';

/** In a text file, a column's `labels` stand in place of the numbers that index them. */
export type TableColumn = ColumnSpec & { labels?: string[] };

/** NaN: no value. */
export type AddRow = (row: readonly number[]) => void;

/** A table with rows for each event. Such rows are not stored, so an export reconstructs the data again. */
export interface EventTable {
  title: string;
  /** The id of the figure that counts its rows, if there is one. */
  countedBy?: string;
  columns(conditions: Conditions): TableColumn[];
  /** `pipeline` is the declaration's own, made with `isDetailed`. What this returns is given each batch, in order. */
  createReader(pipeline: Pipeline, add: AddRow): (input: Uint32Array, results: Uint32Array) => void;
}

/** The column that tells when a pixel hit or a track was. */
export const timeColumn = (timing: Timing | undefined): TableColumn => ({
  name: timing === 'triggered' ? 'event' : 'time_ns',
  type: '<d',
});

export const realColumns = (...names: string[]): TableColumn[] => names.map((name) => ({ name, type: '<f' }));
