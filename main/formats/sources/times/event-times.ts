import type { Plane } from '../../../../common/geometry/geometry.js';
import { FINE_RANGE_NS, withFineTime } from '../../fine-time.js';
import type { ClockKind } from './plane-clocks.js';

/** The median of so many hits is close enough to the middle of any event. */
const MEDIAN_HITS = 15;

const hasSeveral = (set: number): boolean => (set & (set - 1)) !== 0;

/** Takes the hit times of one triggered event after another, and counts them from the event's zero. */
export class EventTimes {
  count = 0;
  /** Each hit's time; after `settle`, its event number with the time as the fraction. */
  readonly values: number[] = [];
  readonly planeOfHit: number[] = [];
  /** How many events have had their zero from the median of their hits. */
  medianEvents = 0;
  private readonly offsetsNs: Float64Array;
  private readonly sample = new Float64Array(MEDIAN_HITS);
  /** Sets of planes, a bit each. */
  private usable = 0;
  private running = 0;
  private readonly tracking: number;
  private timesDiffer = false;

  constructor(planes: readonly Plane[]) {
    this.offsetsNs = Float64Array.from(planes, ({ timeOffsetNs }) => timeOffsetNs);
    this.tracking = planes.reduce((set, { isDut }, plane) => (isDut ? set : set | (1 << plane)), 0);
  }

  useClocks(kinds: ClockKind[]): void {
    this.usable = kinds.reduce((set, kind, plane) => (kind === 'none' ? set : set | (1 << plane)), 0);
    this.running = kinds.reduce((set, kind, plane) => (kind === 'running' ? set | (1 << plane) : set), 0);
  }

  /** `timeNs` lacks the plane's offset, and is NaN if the hit has none. Set `count` to 0 for the next event. */
  add(plane: number, timeNs: number): void {
    this.planeOfHit[this.count] = plane;
    this.values[this.count++] = this.usable & (1 << plane) ? timeNs : NaN;
  }

  /** `triggerNs` is on the hits' running clock, or NaN. */
  settle(event: number, triggerNs: number): void {
    const { values, planeOfHit, count, running, offsetsNs } = this;
    if (!this.timesDiffer && this.hasOneStamp()) return void values.fill(event, 0, count);
    const zeroNs = running === 0 || this.meets(triggerNs) ? triggerNs : this.medianNs();
    for (let hit = 0; hit < count; hit++) {
      const plane = planeOfHit[hit];
      values[hit] = withFineTime(event, values[hit] - (running & (1 << plane) ? zeroNs : 0), offsetsNs[plane]);
    }
  }

  /** A time that all planes share in every event is the event's, and would show a perfect resolution. */
  private hasOneStamp(): boolean {
    const { values, planeOfHit } = this;
    let [stampNs, planes] = [NaN, 0];
    for (let hit = 0; hit < this.count; hit++) {
      if (Number.isNaN(values[hit])) continue;
      this.timesDiffer ||= planes !== 0 && values[hit] !== stampNs;
      stampNs = values[hit];
      planes |= 1 << planeOfHit[hit];
    }
    return !this.timesDiffer && hasSeveral(planes);
  }

  /** Hits that are all far from their trigger are on another clock. */
  private meets(triggerNs: number): boolean {
    const { values, planeOfHit, running, offsetsNs } = this;
    for (let hit = 0; hit < this.count; hit++) {
      const plane = planeOfHit[hit];
      if (running & (1 << plane) && Math.abs(values[hit] + offsetsNs[plane] - triggerNs) < FINE_RANGE_NS) return true;
    }
    return false;
  }

  /**
   * Of the tracking planes, if any has times. NaN for one DUT alone, which would be measured against itself, and beside
   * planes that count from the trigger, whose zero is another.
   */
  private medianNs(): number {
    const { values, planeOfHit, running, offsetsNs, sample } = this;
    if (running !== this.usable) return NaN;
    const wanted = running & this.tracking || running;
    let [taken, planes] = [0, 0];
    for (let hit = 0; hit < this.count; hit++) {
      const plane = planeOfHit[hit];
      const timeNs = values[hit] + offsetsNs[plane];
      if (!(wanted & (1 << plane)) || Number.isNaN(timeNs)) continue;
      planes |= 1 << plane;
      if (taken === MEDIAN_HITS) continue;
      let at = taken++;
      for (; at > 0 && sample[at - 1] > timeNs; at--) sample[at] = sample[at - 1];
      sample[at] = timeNs;
    }
    if (!(planes & this.tracking || hasSeveral(planes))) return NaN;
    this.medianEvents++;
    return (sample[(taken - 1) >> 1] + sample[taken >> 1]) / 2;
  }
}
