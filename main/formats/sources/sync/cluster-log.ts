import type { Pair, Plane } from '../../../../common/geometry/geometry.js';
import { rotationOf } from '../../../../common/geometry/rotation.js';
import { RecordLog, SLOT_MASK } from '../record-log.js';

const RECENT_CLUSTERS = 8;
const REACH_PIXELS = 2;
/** More tell nothing about the correlation, as in a shower. */
const MAX_CLUSTERS_AT_ONCE = 48;
const PIXEL_COUNTERS = 2 ** 16;
/** A pixel is hot once it has this many of the plane's clusters, and this share, and so many times an even share. */
const HOT = { clusters: 5, share: 0.02, timesEven: 20 };

/**
 * Where and when a plane was crossed: each cluster's trigger number or time, and its x and y across the beam in mm. A
 * cluster is only its first pixel, which is good enough to tell whether two planes saw the same particles.
 */
export class ClusterLog extends RecordLog {
  /** Of a pixel, along x and y. */
  readonly pitchMm: Pair;
  /** x and y from the column and the row. */
  private readonly steps: number[];
  private readonly recent = new Float64Array(3 * RECENT_CLUSTERS).fill(-Infinity);
  private readonly clustersByPixel = new Uint32Array(PIXEL_COUNTERS);
  private readonly masked: Set<number> | undefined;
  private readonly hotShare: number;
  private seen = 0;
  private atOnce = 0;
  private offeredKey = NaN;
  /** Triggers are counted and not chosen by number, since a prescaled plane may have none of those numbers. */
  private offers = 0;
  private isOfferTaken = true;

  /** Hits whose keys differ by up to `tolerance` can be one cluster. With a `stride`, only one trigger in so many is kept. */
  constructor(
    readonly plane: Plane,
    private readonly tolerance: number,
    keepsAll: boolean,
    private readonly stride = 1,
  ) {
    super(keepsAll);
    const [xx, xy, , yx, yy] = rotationOf(plane);
    const [columnMm, rowMm] = plane.pitchMm;
    const steps = (this.steps = [xx * columnMm, xy * rowMm, yx * columnMm, yy * rowMm]);
    this.pitchMm = [Math.abs(steps[0]) + Math.abs(steps[1]), Math.abs(steps[2]) + Math.abs(steps[3])];
    this.masked = plane.maskedPixels.length > 0 ? new Set(plane.maskedPixels) : undefined;
    this.hotShare = Math.max(HOT.share, HOT.timesEven / (plane.columns * plane.rows));
  }

  /** A hit that comes out of order is passed over. */
  addHit(key: number, column: number, row: number): void {
    if (key !== this.offeredKey) this.isOfferTaken = this.stride === 1 || this.offers++ % this.stride === 0;
    this.offeredKey = key;
    if (!this.isOfferTaken || key < this.lastKey || this.joinsRecent(key - this.tolerance, column, row)) return;
    const pixel = row * this.plane.columns + column;
    if (this.masked?.has(pixel)) return;
    const at = 3 * (this.seen++ & (RECENT_CLUSTERS - 1));
    const { recent, steps } = this;
    recent[at] = key;
    recent[at + 1] = column;
    recent[at + 2] = row;
    // Two hot pixels would correlate under any offset.
    const repeats = ++this.clustersByPixel[Math.imul(pixel, 0x9e3779b1) >>> 16];
    if (repeats >= HOT.clusters && repeats > this.hotShare * this.seen) return;
    this.atOnce = key === this.lastKey ? this.atOnce + 1 : 1;
    if (this.atOnce > MAX_CLUSTERS_AT_ONCE) return;
    const { floats, count } = this.push(key);
    floats[4 * count - 2] = steps[0] * column + steps[1] * row;
    floats[4 * count - 1] = steps[2] * column + steps[3] * row;
  }

  /** Whether a cluster from `first` on, and up to `lastKey`, lies within reach of this place. */
  hasNear(first: number, lastKey: number, xMm: number, yMm: number, reachMm: Pair): boolean {
    const reachX = reachMm[0];
    const reachY = reachMm[1];
    for (let index = first; index < this.count; index += SLOT_MASK + 1 - (index & SLOT_MASK)) {
      const { doubles, floats, count } = this.pageOf(index);
      for (let slot = index & SLOT_MASK; slot < count; slot++) {
        if (doubles[2 * slot] > lastKey) return false;
        if (Math.abs(floats[4 * slot + 2] - xMm) <= reachX && Math.abs(floats[4 * slot + 3] - yMm) <= reachY)
          return true;
      }
    }
    return false;
  }

  private joinsRecent(fromKey: number, column: number, row: number): boolean {
    const { recent, seen } = this;
    for (let age = 1; age <= RECENT_CLUSTERS; age++) {
      const at = 3 * ((seen - age) & (RECENT_CLUSTERS - 1));
      if (recent[at] < fromKey) return false;
      if (Math.abs(recent[at + 1] - column) <= REACH_PIXELS && Math.abs(recent[at + 2] - row) <= REACH_PIXELS)
        return true;
    }
    return false;
  }
}
