import { HistogramSet, type HistogramSpec } from '../../common/histograms/histogram.js';
import type { Setup } from '../../common/setup/setup.js';
import type { AcquisitionStatus } from '../../common/runs/acquisition.js';
import type { LivePipeline } from '../pipelines/live-pipeline.js';
import { livePipeline } from '../pipelines/live-pipelines.js';
import { Refusal } from './refusal.js';
import type { RunTaker } from './run-taker.js';

/** What histograms have gained since a copy of them was made. Only those asked for are subtracted. */
class Gain extends HistogramSet {
  private readonly then: HistogramSet;

  constructor({ specs, sums }: HistogramSet) {
    super(specs, sums);
    this.then = new HistogramSet(specs, sums.slice());
  }

  override find(id: string): { spec: HistogramSpec; bins: Float64Array } | undefined {
    const now = super.find(id);
    const before = this.then.find(id)?.bins;
    if (!now || !before) return undefined;
    const bins = now.bins.slice();
    for (let bin = 0; bin < bins.length; bin++) if (before[bin] > 0) bins[bin] = Math.max(0, bins[bin] - before[bin]);
    return { spec: now.spec, bins };
  }
}

export interface SinceClearing {
  atMs: number;
  /** Of a pipeline that makes one. */
  summary: AcquisitionStatus['summary'];
}

/** Clearing the live plots only moves their zero. The run's own histograms, its alarms and its record keep everything. */
export class ClearedPlots {
  private mark: { run: number; atMs: number; gain: Gain } | undefined;
  private readonly pipelines = new WeakMap<Setup, LivePipeline>();

  constructor(private readonly runs: RunTaker) {}

  /** Of the source `live`. */
  get histograms(): HistogramSet | null {
    return this.validMark()?.gain ?? this.runs.histograms;
  }

  /** Null unless the plots of the run being taken have been cleared. */
  get atMs(): number | null {
    return this.validMark()?.atMs ?? null;
  }

  clear(): void {
    const { current, histograms } = this.runs;
    if (!current?.isActive || !histograms) throw new Refusal('wrong-state', 'Plots can be cleared only during a run.');
    this.mark = { run: current.number, atMs: Date.now(), gain: new Gain(histograms) };
  }

  restore(): void {
    this.mark = undefined;
  }

  since(setup: Setup): SinceClearing | null {
    const mark = this.validMark();
    if (!mark) return null;
    if (!this.runs.status?.summary) return { atMs: mark.atMs, summary: null };
    if (!this.pipelines.has(setup)) this.pipelines.set(setup, livePipeline(setup));
    return { atMs: mark.atMs, summary: this.pipelines.get(setup)?.summarise?.(mark.gain, null) ?? null };
  }

  private validMark(): typeof this.mark {
    if (!this.runs.isActive || this.runs.current?.number !== this.mark?.run) this.mark = undefined;
    return this.mark;
  }
}
