import type { HistogramSet, HistogramSpec } from '../../../../common/histograms/histogram.js';

/** A large sensor's map has megabytes: new ones every few seconds would stall run control with garbage. */
let memory = new Float64Array(0);

/** Cuts a run's histograms into windows of time. */
export class HistogramGains {
  private readonly marks = new Map<string, Float64Array>();

  /** What a histogram has gained since it was last taken. The bins are valid until any other is taken. */
  take(histograms: HistogramSet, id: string): { spec: HistogramSpec; bins: Float64Array } {
    const { spec, bins } = histograms.get(id);
    let mark = this.marks.get(id);
    if (mark?.length !== bins.length) this.marks.set(id, (mark = new Float64Array(bins.length)));
    if (memory.length < bins.length) memory = new Float64Array(bins.length);
    const gains = memory.subarray(0, bins.length).fill(0);
    for (let bin = 0; bin < bins.length; bin++) {
      const count = bins[bin];
      if (count === mark[bin]) continue;
      gains[bin] = Math.max(0, count - mark[bin]);
      mark[bin] = count;
    }
    return { spec, bins: gains };
  }

  /** Of one bin, without taking it. */
  peek(histograms: HistogramSet, id: string, bin: number): number {
    return histograms.get(id).bins[bin] - (this.marks.get(id)?.[bin] ?? 0);
  }
}
