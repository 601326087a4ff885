import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import type { ControlSnapshot } from '../../../common/runs/run-control.js';
import type { Histogram } from '../../campaign/store/histogram-table.js';
import type { ClearedPlots, SinceClearing } from '../cleared-plots.js';
import type { Monitor } from '../monitor.js';
import type { RunTaker } from '../run-taker.js';
import type { SetupControl } from '../setup-control.js';

/** What the screens show of the present or last run. None of it changes data, so it needs no control. */
export class LiveView {
  /** Emits `change` with every new snapshot. */
  readonly changes: Pick<Monitor, 'on' | 'off'>;

  constructor(
    private readonly monitor: Monitor,
    private readonly runs: RunTaker,
    private readonly plots: ClearedPlots,
    private readonly setups: SetupControl,
  ) {
    this.changes = monitor;
  }

  /** The latest. */
  get snapshot(): ControlSnapshot {
    return this.monitor.snapshot;
  }

  /** Makes a new snapshot. */
  look(): ControlSnapshot {
    return this.monitor.look();
  }

  event(): ReturnType<RunTaker['event']> {
    return this.runs.event();
  }

  histogramSpecs(): HistogramSpec[] {
    return [...(this.runs.histograms?.specs ?? [])];
  }

  /** Since the plots were last cleared. */
  histogram(id: string): Histogram | undefined {
    return this.plots.histograms?.find(id);
  }

  clearPlots(): void {
    this.plots.clear();
  }

  restorePlots(): void {
    this.plots.restore();
  }

  sinceClearing(): SinceClearing | null {
    return this.plots.since(this.setups.current.setup);
  }
}
