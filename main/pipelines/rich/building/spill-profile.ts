import type { HistogramSpec } from '../../../../common/histograms/histogram.js';
import { CLOCK_PERIOD_NS } from '../../../formats/na62/mgp.js';

const BINS = 240;
const SPAN_S = 24;
const TICKS_PER_BIN = (1e9 * SPAN_S) / BINS / CLOCK_PERIOD_NS;
/** After a pause of half a second, the next event begins a spill. */
const PAUSE_TICKS = 0.5e9 / CLOCK_PERIOD_NS;

export const SPILL_PROFILE: HistogramSpec = {
  id: 'spill',
  kind: 'spill',
  title: 'Spill structure',
  group: 'Hits',
  x: { title: 'Time since the spill began', unit: 's', bins: BINS, min: 0, max: SPAN_S },
};

/** Counts events by their time in the spill. A beam that never pauses is folded over the span. */
export class SpillProfile {
  private bin = 0;
  private binEndTicks = -Infinity;

  constructor(private readonly bins: Float64Array = new Float64Array(BINS)) {}

  /** Moves on to this time, and returns the last time of its bin. */
  enter(ticks: number): number {
    if (ticks - this.binEndTicks > PAUSE_TICKS) [this.bin, this.binEndTicks] = [0, ticks + TICKS_PER_BIN];
    for (; ticks >= this.binEndTicks; this.binEndTicks += TICKS_PER_BIN) this.bin = (this.bin + 1) % BINS;
    return Math.ceil(this.binEndTicks) - 1;
  }

  add(events: number): void {
    this.bins[this.bin] += events;
  }
}
