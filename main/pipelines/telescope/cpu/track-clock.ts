import * as layerSets from '../layers.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { Candidate } from './candidate.js';
import type { Clusters } from './clusters.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { firstLayer } = layerSets;
const { FINE_TIME_ZERO, HEADER, HIT, TICKS_PER_NS } = layout;

/** Times a DUT's cluster against its track. Mirrors `time_against_track` in `shaders/telescope/dut.wgsl`. */
export class TrackClock {
  /**
   * Set by `residualNs`. The tracking planes' times with alternating signs, in which the particle's own time cancels,
   * scaled to scatter as their mean does. NaN if the track's time does not come from several of them.
   */
  errorSampleNs = NaN;
  /** The time word of a hit that has none. */
  private readonly noTime: number;

  constructor(
    model: TelescopeModel,
    private readonly clusters: Clusters,
  ) {
    this.noTime = model.setup.timing === 'triggered' ? 0 : -1;
  }

  /** Against the `reference` cluster, else the mean of the track's own, else the trigger. NaN without a time. */
  residualNs(track: Candidate, cluster: number, reference: number): number {
    const ticks = this.ticksOf(cluster);
    this.errorSampleNs = NaN;
    if (ticks === this.noTime) return NaN;
    // The added tenth of a tick keeps whole-numbered times off the bin edges.
    if (reference >= 0 && this.ticksOf(reference) !== this.noTime)
      return (ticks - this.ticksOf(reference) + 0.1) / TICKS_PER_NS;
    let timed = 0;
    let sumTicks = 0;
    let alternatingTicks = 0;
    for (let rest = track.layerSet; rest !== 0; rest &= rest - 1) {
      const own = this.ticksOf(track.cluster[firstLayer(rest)]);
      if (own === this.noTime) continue;
      sumTicks += ticks - own;
      alternatingTicks += timed++ & 1 ? own - ticks : ticks - own;
    }
    if (timed === 0) return (ticks - FINE_TIME_ZERO + 0.1) / TICKS_PER_NS;
    const odd = timed & 1;
    if (timed > 1)
      this.errorSampleNs =
        (alternatingTicks - (odd * sumTicks) / timed + 0.1) / Math.sqrt(timed * timed - odd) / TICKS_PER_NS;
    return (sumTicks + 0.1) / timed / TICKS_PER_NS;
  }

  private ticksOf(cluster: number): number {
    const { input, firstHit } = this.clusters;
    return input[HEADER.size + HIT.size * firstHit[cluster] + HIT.time] | 0;
  }
}
