import { clopperPearson } from '../statistics/clopper-pearson.js';

/** One key number of a run or an analysis, whatever its pipeline: for overviews, tables and plots against run number. */
export interface RunFigure {
  /** Stable: `tracks`, `dut.efficiency`. */
  id: string;
  title: string;
  /** Empty for counts. */
  unit: string;
  /** Null: no data. */
  value: number | null;
  /** 68.3 % interval. */
  interval?: [number, number];
  plane?: string;
  /** Where only part of the data was analysed: the value is that part's own, or is scaled up to the whole. */
  basis?: 'sample' | 'estimate';
}

/** The id of a telescope's figure that is 1 if its planes look unaligned, else 0. */
export const UNALIGNED_FIGURE = 'unaligned';

/** The id of the figure that gives tracks per second of detector time. */
export const TRACK_RATE_FIGURE = 'track_rate';

/** Null if there is no such figure, or it has no data. */
export const figureValue = (figures: readonly RunFigure[], wanted: string | undefined): number | null =>
  figures.find(({ id }) => id === wanted)?.value ?? null;

/** The heading under which pickers list a figure: `Results of dut, left` for `dut.left.efficiency`. */
export function figureGroup(id: string): string {
  const owners = id.split('.').slice(0, -1);
  return owners.length === 0 ? 'Results' : `Results of ${owners.join(', ')}`;
}

/** `part` of `whole`, in per cent. */
export function shareFigure(id: string, title: string, part: number, whole: number): RunFigure {
  const interval = clopperPearson(part, whole);
  if (!interval) return { id, title, unit: '%', value: null };
  return { id, title, unit: '%', value: (100 * part) / whole, interval: [100 * interval[0], 100 * interval[1]] };
}
