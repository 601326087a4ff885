import { timeRangeNs } from '../dut/model.js';
import * as layerSets from '../layers.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { Candidate } from './candidate.js';
import type { Clusters } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { firstLayer } = layerSets;
const { FINE_TIME_ZERO, HEADER, HIT, TICKS_PER_NS } = layout;

/** Keeps whole-numbered times off the bin edges. */
const TIE_BREAK_TICKS = 0.1;

/** Times a DUT's cluster against its track. Mirrors `time_against_track` in `shaders/telescope/dut.wgsl`. */
export class TrackClock {
  readonly rangeNs: number;
  /** Set by `measure`, like the next two. NaN without a cluster, or if that has no time. */
  residualNs = NaN;
  isInRange = false;
  /**
   * The tracking planes' times with alternating signs, in which the particle's own time cancels,
   * scaled to scatter as their mean does. NaN if the track's time does not come from several of them.
   */
  errorSampleNs = NaN;
  private readonly isTriggered: boolean;
  /** The time word of a hit that has none. */
  private readonly noTime: number;

  constructor(
    model: TelescopeModel,
    private readonly clusters: Clusters,
  ) {
    this.isTriggered = model.setup.timing === 'triggered';
    this.noTime = this.isTriggered ? 0 : -1;
    this.rangeNs = timeRangeNs(model.setup.settings);
  }

  /** Against the `reference` cluster, else the mean of the track's own, else the trigger. */
  measure(track: Candidate, cluster: number, reference: number): void {
    const ticks = this.ticksOf(cluster);
    const referenceTicks = this.ticksOf(reference);
    this.errorSampleNs = NaN;
    if (ticks === this.noTime) this.residualNs = NaN;
    else if (referenceTicks === this.noTime) this.measureAgainstTrack(track, ticks);
    else this.residualNs = (ticks - referenceTicks + TIE_BREAK_TICKS) / TICKS_PER_NS;
    this.isInRange = Math.abs(this.residualNs) < this.rangeNs;
  }

  private measureAgainstTrack(track: Candidate, ticks: number): void {
    let timed = 0;
    let sumTicks = 0;
    let alternatingTicks = 0;
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) {
      const own = this.ticksOf(track.cluster[firstLayer(rest)]);
      if (own === this.noTime) continue;
      sumTicks += ticks - own;
      alternatingTicks += timed++ & 1 ? own - ticks : ticks - own;
    }
    if (timed === 0) sumTicks = ticks - FINE_TIME_ZERO;
    this.residualNs = (sumTicks + TIE_BREAK_TICKS) / (Math.max(1, timed) * TICKS_PER_NS);
    if (timed < 2) return;
    const odd = timed & 1;
    const contrast = alternatingTicks - (odd * sumTicks) / timed + TIE_BREAK_TICKS;
    this.errorSampleNs = contrast / (Math.sqrt(timed * timed - odd) * TICKS_PER_NS);
  }

  private ticksOf(cluster: number): number {
    const { input, firstHit, ticks } = this.clusters;
    if (cluster < 0) return this.noTime;
    return this.isTriggered ? input[HEADER.size + HIT.size * firstHit[cluster] + HIT.time] | 0 : ticks[cluster];
  }
}
