import type { Plane } from '../../../../common/geometry/geometry.js';
import { FINE_RANGE_NS } from '../../fine-time.js';

/** Times count from the trigger if this share of them is near 0. A clock that runs on soon leaves that range. */
const NEAR_SHARE = 0.9;

/** A plane's hit times count from their trigger, are read off a running clock, or tell nothing. */
export type ClockKind = 'from-trigger' | 'running' | 'none';

/** Learns from the hit times of triggered data what kind of time each plane has. */
export class PlaneClocks {
  private readonly tallies: { hits: number; near: number; firstNs: number; hasChanged: boolean }[];

  constructor(readonly planes: readonly Plane[]) {
    this.tallies = planes.map(() => ({ hits: 0, near: 0, firstNs: NaN, hasChanged: false }));
  }

  add(plane: number, timeNs: number): void {
    const tally = this.tallies[plane];
    if (tally.hits++ === 0) tally.firstNs = timeNs;
    else if (timeNs !== tally.firstNs) tally.hasChanged = true;
    if (Math.abs(timeNs + this.planes[plane].timeOffsetNs) < FINE_RANGE_NS) tally.near++;
  }

  /** A time that never changes was never filled. One as coarse as a Mimosa26's would spoil the time of a track. */
  kinds(): ClockKind[] {
    return this.tallies.map(({ hits, near, hasChanged }, plane) => {
      if (!hasChanged || (this.planes[plane].timeResolutionNs ?? 0) > FINE_RANGE_NS) return 'none';
      return near >= NEAR_SHARE * hits ? 'from-trigger' : 'running';
    });
  }
}
