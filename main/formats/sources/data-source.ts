import type { Timing } from '../../../common/planes/summary.js';
import { PLANE_BITS } from '../hit-packet.js';
import { GapStore } from './gaps.js';
import { HitStore } from './hit-store.js';
import { RecordStore } from './record-store.js';

/** Hits that share one trigger counter or one clock, as a format has read them. */
export class DataSource {
  hits = new HitStore();
  /** What has been taken off every trigger number or time, so that a float64 holds the rest. */
  origin = 0n;
  /** Likewise, off the times in `triggerTimes`. */
  triggerTimeOriginNs = 0n;
  /** Records of two float64: a time in ns, and the number of the trigger at that time. */
  readonly triggerTimes = new RecordStore();
  /** For triggered hits that have times too, records of two float64: 16 × the hit's index + its plane, and its time in ns. */
  readonly hitTimes = new RecordStore();
  hitTimeOriginNs = 0n;
  /** Where a plane's hits are known to be missing, in any order. */
  readonly gaps = new GapStore();
  /** The first and last trigger or time that it recorded, if the format tells. Otherwise its hits do. */
  covers: [first: number, last: number] | undefined;
  /** If the format has events without hits too. */
  eventCount: number | undefined;
  /** Only the triggers that all sources with this mark cover are used. */
  isCutToCommon = false;

  constructor(
    readonly path: string,
    readonly timing: Timing,
    readonly name: string,
  ) {}

  /** A trigger unit tells when its triggers came. Sources that have only times are joined through that. */
  addTriggerTime(trigger: number, timeNs: number): void {
    const { doubles, count } = this.triggerTimes.extend();
    doubles[2 * count - 2] = timeNs;
    doubles[2 * count - 1] = trigger;
  }

  /** In the order of the hits. `hit` is the index that it has, or is to have, in `hits`. */
  addHitTime(hit: number, plane: number, timeNs: number): void {
    const { doubles, count } = this.hitTimes.extend();
    doubles[2 * count - 2] = hit * (PLANE_BITS + 1) + plane;
    doubles[2 * count - 1] = timeNs;
  }

  close(): void {
    this.hitTimes.close();
    this.hits.close();
    this.triggerTimes.close();
    this.gaps.close();
  }
}
