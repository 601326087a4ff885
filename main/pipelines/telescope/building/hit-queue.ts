import type { StageAccount } from '../../../../common/trigger.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { HitColumns } from './hit-columns.js';
import { TimeSorter } from './time-sorter.js';

/** Whole ticks are exact in a float64 up to here: 6.5 days. */
const MAX_TICKS = Number.MAX_SAFE_INTEGER;

/** Checks decoded hits, shifts them by their plane's time offset, and hands them on in time order. */
export class HitQueue {
  /** Every hit before `sortedUpToTicks` is in here or has been taken out. */
  readonly sorted = new HitColumns();
  sortedUpToTicks = -Infinity;
  /** Of the packet being decoded. */
  arrivalMs = 0;
  private readonly sorter = new TimeSorter();
  private watermarkTicks = -Infinity;
  private latestTicks = -Infinity;
  private keptAtLastSort = 0;
  private receivedHits = 0;
  private lateHits = 0;
  private impossibleHits = 0;
  private readonly ticksPerUnit: number;
  // By plane index. Planes that do not exist have no columns, so one test refuses their hits too.
  private readonly columns = new Uint32Array(PLANE_BITS + 1);
  private readonly rows = new Uint32Array(PLANE_BITS + 1);
  private readonly layerOfPlane = new Uint32Array(PLANE_BITS + 1);
  private readonly offsetTicks = new Float64Array(PLANE_BITS + 1);
  private readonly leastOffsetTicks: number;

  constructor(private readonly model: TelescopeModel) {
    const isTimed = model.setup.timing === 'triggerless';
    this.ticksPerUnit = isTimed ? TICKS_PER_NS : 1;
    model.layers.forEach(({ plane, planeIndex }, layer) => {
      this.columns[planeIndex] = plane.columns;
      this.rows[planeIndex] = plane.rows;
      this.layerOfPlane[planeIndex] = layer;
      this.offsetTicks[planeIndex] = isTimed ? Math.round(plane.timeOffsetNs * TICKS_PER_NS) : 0;
    });
    this.leastOffsetTicks = Math.min(...this.offsetTicks);
  }

  get unsortedHits(): number {
    return this.sorter.unsorted.length;
  }

  /** Call before adding a packet's hits. */
  makeRoom(hits: number): void {
    this.sorter.unsorted.makeRoom(hits);
  }

  /** The arguments are as in a hit packet. */
  add(time: number, pixel: number, tag: number): void {
    const plane = tag & PLANE_BITS;
    const ticks = Math.floor(time * this.ticksPerUnit + 0.5) + this.offsetTicks[plane];
    this.receivedHits++;
    if (pixel >>> 16 >= this.columns[plane] || (pixel & 0xffff) >= this.rows[plane] || !(Math.abs(ticks) < MAX_TICKS)) {
      this.impossibleHits++;
    } else if (ticks < this.watermarkTicks) {
      this.lateHits++;
    } else {
      const { unsorted } = this.sorter;
      const at = unsorted.length++;
      unsorted.ticks[at] = ticks;
      unsorted.pixel[at] = pixel;
      unsorted.tag[at] = tag - plane + this.layerOfPlane[plane];
      unsorted.arrivalMs[at] = this.arrivalMs;
      if (ticks > this.latestTicks) this.latestTicks = ticks;
    }
  }

  /** The source's promise that no later hit is earlier than this. One that breaks it is counted as late. */
  advance(watermark: number): void {
    const ticks = Math.floor(watermark * this.ticksPerUnit + 0.5) + this.leastOffsetTicks;
    if (ticks > this.watermarkTicks) this.watermarkTicks = ticks;
  }

  /** Stops waiting for hits that might still join those held. */
  flush(): void {
    this.watermarkTicks = Math.max(this.watermarkTicks, this.latestTicks + this.model.cuts.windowTicks + 1);
  }

  /** Sorting looks at every hit held, so unless `isUrgent` it waits until a good share of them is new. */
  sort(isUrgent: boolean): void {
    if (this.watermarkTicks === this.sortedUpToTicks) return;
    if (!isUrgent && this.unsortedHits < 1.5 * this.keptAtLastSort) return;
    this.sorter.release(this.watermarkTicks, this.sorted);
    this.sortedUpToTicks = this.watermarkTicks;
    this.keptAtLastSort = this.unsortedHits;
  }

  account(framedHits: number): StageAccount {
    return {
      stage: 'time sorting',
      unit: 'hits',
      received: this.receivedHits,
      passed: framedHits,
      waiting: this.receivedHits - this.lateHits - this.impossibleHits - framedHits,
      dropped: { 'too late': this.lateHits, 'impossible pixel or time': this.impossibleHits },
    };
  }
}
