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
}
