import { MAX_VELO_HITS, type VeloSettings } from '../../../common/velo/velo.js';
import { FITTED } from './layout.js';
import type { TrackFit } from './track-fit.js';

/** Two tracks are one particle's if they agree this well in direction, and in position where they come nearest. */
export const CLONE = { angle2: 1.6e-7, angle2PerSlope2: 0.0032, distanceMm2: 0.0011, gapShare: 0.6 };

/** The fitted candidates of one event, and their last clean-up. */
export class FittedTracks {
  count = 0;
  readonly values = new Float64Array(FITTED.size * MAX_VELO_HITS);
  private readonly sorted = new Float64Array(MAX_VELO_HITS);

  constructor(private readonly settings: VeloSettings) {}

  /** `key` orders the output, and `source` is the finder's own name for the track. */
  add(key: number, hitCount: number, source: number, fit: TrackFit): void {
    const { values } = this;
    const at = FITTED.size * this.count++;
    const beamZ = fit.beamZ(this.settings.beamXMm, this.settings.beamYMm);
    values[at + FITTED.order] = key * 256 + hitCount;
    values[at + FITTED.source] = source;
    values[at + FITTED.isClone] = 0;
    values[at + FITTED.x] = fit.x;
    values[at + FITTED.y] = fit.y;
    values[at + FITTED.z] = fit.z;
    values[at + FITTED.slopeX] = fit.slopeX;
    values[at + FITTED.slopeY] = fit.slopeY;
    values[at + FITTED.farZ] = fit.farZ;
    values[at + FITTED.beamZ] = beamZ;
    values[at + FITTED.weight] = 1 / fit.varianceAfter(beamZ - fit.z);
  }

  /** Where the records of the tracks that are no clones start, in the order of their keys. */
  survivors(): number[] {
    const { values } = this;
    // Sorted by slope, a track need only be compared with its neighbours.
    const bySlope = Array.from({ length: this.count }, (_, track) => FITTED.size * track);
    bySlope.sort((a, b) => values[a + FITTED.slopeX] - values[b + FITTED.slopeX]);
    bySlope.forEach((at, place) => (this.sorted[place] = values[at + FITTED.slopeX]));
    return bySlope
      .filter((at, place) => !this.isClone(at, place, bySlope))
      .sort((a, b) => values[a + FITTED.order] - values[b + FITTED.order]);
  }

  private isClone(at: number, place: number, bySlope: number[]): boolean {
    const { values, sorted } = this;
    const slope2 = values[at + FITTED.slopeX] ** 2 + values[at + FITTED.slopeY] ** 2;
    const angle2 = CLONE.angle2 + CLONE.angle2PerSlope2 * slope2;
    for (let step = -1; step <= 1; step += 2) {
      for (let other = place + step; other >= 0 && other < this.count; other += step) {
        if ((sorted[other] - sorted[place]) ** 2 >= angle2) break;
        if (this.repeats(at, bySlope[other], angle2)) return true;
      }
    }
    return false;
  }

  /** Whether the other track is the same line with more hits, or with as many and an earlier key. */
  private repeats(at: number, other: number, angle2: number): boolean {
    const { values } = this;
    const turnX = values[other + FITTED.slopeX] - values[at + FITTED.slopeX];
    const turnY = values[other + FITTED.slopeY] - values[at + FITTED.slopeY];
    if (turnX * turnX + turnY * turnY >= angle2) return false;
    const [order, otherOrder] = [values[at + FITTED.order], values[other + FITTED.order]];
    const lead = (otherOrder % 256) - (order % 256);
    if (lead < 0 || (lead === 0 && otherOrder > order)) return false;
    const [z, otherZ] = [values[at + FITTED.z], values[other + FITTED.z]];
    if (values[at + FITTED.farZ] < z !== values[other + FITTED.farZ] < otherZ) return false;
    const half = (otherZ - z) / 2;
    const missX = values[other + FITTED.x] - values[at + FITTED.x] - half * (2 * values[at + FITTED.slopeX] + turnX);
    const missY = values[other + FITTED.y] - values[at + FITTED.y] - half * (2 * values[at + FITTED.slopeY] + turnY);
    return missX * missX + missY * missY < CLONE.distanceMm2 + CLONE.gapShare * angle2 * half * half;
  }
}
