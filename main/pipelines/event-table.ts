import type { Geometry } from '../../common/geometry/geometry.js';
import type { Timing, TrackingSummary } from '../../common/planes/summary.js';
import { InputError } from '../../common/text/errors.js';
import type { Pipeline } from '../dataplane/pipeline.js';
import type { ColumnSpec } from '../formats/columns/column-types.js';
import type { Conditions } from './pixel-planes.js';

/** In a text file, a column's `labels` stand in place of the numbers that index them. */
export type TableColumn = ColumnSpec & { labels?: string[] };

/** NaN: no value. In a binary file, a column of signed integers has -1 there, and an unsigned one 0. */
export type AddRow = (row: readonly number[]) => void;

/** `current` has the conditions of this batch, which may have changed during a run. */
export type ReadBatch = (input: Uint32Array, results: Uint32Array, current?: Pipeline) => void;

/** A count of rows that the stored result has too, so that an export can tell whether the two agree. */
export interface TableCount {
  /** In the plural: `matched tracks at dut`. */
  title: string;
  stored: number;
  includes: (row: readonly number[]) => boolean;
}

/** A table with rows for each event. Such rows are not stored, so an export reconstructs the data again. */
export interface EventTable {
  title: string;
  /** The id of the figure that counts its rows, if there is one. */
  countedBy?: string;
  /** More counts that its rows must reproduce. */
  counts?(summary: TrackingSummary, conditions: Conditions): TableCount[];
  /** Why these planes give no such table, if they do not. */
  refusal?(geometry: Geometry): { problem: string; remedy: string } | undefined;
  columns(conditions: Conditions): TableColumn[];
  /** `pipeline` is the declaration's own, made with `isDetailed`. What this returns is given each batch, in order. */
  createReader(pipeline: Pipeline, add: AddRow): ReadBatch;
}

/** Throws if the table refuses these planes. `place` names what was asked for. */
export function checkTable(table: EventTable, geometry: Geometry | null | undefined, place: string): void {
  const refusal = geometry && table.refusal?.(geometry);
  if (refusal) throw new InputError(place, refusal.problem, refusal.remedy);
}

export const eventColumn: TableColumn = { name: 'event', type: '<q' };

/** Holds a plane's place in the geometry. */
export function planeColumn({ planes }: Geometry): TableColumn {
  const names = planes.map(({ name }) => name);
  // Other names would not read back, or would run in a spreadsheet.
  const labels = names.every((name) => /^[\p{L}_][\p{L}\d_.-]*$/u.test(name)) ? names : undefined;
  return { name: 'plane', type: '<B', labels };
}

/** The column that tells when a pixel hit or a track was. */
export const timeColumn = (timing: Timing | undefined): TableColumn =>
  timing === 'triggered' ? eventColumn : { name: 'time_ns', type: '<d' };

export const realColumns = (...names: string[]): TableColumn[] => names.map((name) => ({ name, type: '<f' }));
