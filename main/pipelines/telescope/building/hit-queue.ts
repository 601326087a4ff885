import type { StageAccount } from '../../../../common/trigger.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { HIT, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { TimeSorter } from './time-sorter.js';
import { TimedHits } from './timed-hits.js';

const { size: HIT_WORDS, time: HIT_TIME, pixel: HIT_PIXEL, tag: HIT_TAG } = HIT;

/** Ticks and their cells are exact in a float64 up to here: 78 hours. */
const MAX_TICKS = 2 ** 52;

/**
 * Checks decoded hits, shifts them by their plane's time offset, and hands them on in order of their time cells.
 * A cell is one time window long, or one event.
 */
export class HitQueue {
  readonly cellTicks: number;
  /** Every hit before `sortedUpToCell` is in here or has been taken out. */
  readonly sorted = new TimedHits();
  sortedUpToCell = -Infinity;
  latestCell = -Infinity;
  private readonly sorter = new TimeSorter();
  private earliestCell = Infinity;
  private watermarkTicks = -Infinity;
  private keptAtLastSort = 0;
  private receivedHits = 0;
  private lateHits = 0;
  private impossibleHits = 0;
  private readonly ticksPerUnit: number;
  // By plane index. Planes that do not exist have no columns, so one test refuses their hits too.
  private readonly columns = new Int32Array(PLANE_BITS + 1);
  private readonly rows = new Int32Array(PLANE_BITS + 1);
  private readonly layerOfPlane = new Int32Array(PLANE_BITS + 1);
  private readonly offsetTicks = new Float64Array(PLANE_BITS + 1);
  private readonly leastOffsetTicks: number;

  constructor(model: TelescopeModel) {
    const isTimed = model.setup.timing === 'triggerless';
    this.ticksPerUnit = isTimed ? TICKS_PER_NS : 1;
    this.cellTicks = Math.max(1, model.cuts.windowTicks);
    model.layers.forEach(({ plane, planeIndex }, layer) => {
      this.columns[planeIndex] = plane.columns;
      this.rows[planeIndex] = plane.rows;
      this.layerOfPlane[planeIndex] = layer;
      this.offsetTicks[planeIndex] = isTimed ? Math.round(plane.timeOffsetNs * TICKS_PER_NS) : 0;
    });
    this.leastOffsetTicks = Math.min(...this.offsetTicks.subarray(0, model.layers.length));
  }

  get unsortedHits(): number {
    return this.sorter.unsorted.length;
  }

  /** Takes the hits in slots `first` to `end` of a hit packet, seen both as float64 and as words. */
  add(times: Float64Array, hitWords: Uint32Array, first: number, end: number): void {
    const { unsorted } = this.sorter;
    unsorted.makeRoom(end - first);
    const { cells, words } = unsorted;
    const { columns, rows, layerOfPlane, offsetTicks } = this;
    // Unboxed once here, the loop below keeps them in registers.
    const [ticksPerUnit, cellTicks, watermarkTicks] = [+this.ticksPerUnit, +this.cellTicks, +this.watermarkTicks];
    let earliestCell = +this.earliestCell;
    let latestCell = +this.latestCell;
    let at = unsorted.length;
    for (let slot = first; slot < end; slot++) {
      const pixel = hitWords[4 * slot + 2] | 0;
      const tag = hitWords[4 * slot + 3] | 0;
      const plane = tag & PLANE_BITS;
      const ticks = Math.floor(times[2 * slot] * ticksPerUnit + 0.5) + offsetTicks[plane];
      if (pixel >>> 16 >= columns[plane] || (pixel & 0xffff) >= rows[plane] || !(Math.abs(ticks) < MAX_TICKS)) {
        this.impossibleHits++;
      } else if (ticks < watermarkTicks) {
        this.lateHits++;
      } else {
        const cell = Math.floor(ticks / cellTicks);
        cells[at] = cell;
        words[HIT_WORDS * at + HIT_TIME] = ticks;
        words[HIT_WORDS * at + HIT_PIXEL] = pixel;
        words[HIT_WORDS * at + HIT_TAG] = (tag ^ plane) | layerOfPlane[plane];
        at++;
        if (cell < earliestCell) earliestCell = cell;
        if (cell > latestCell) latestCell = cell;
      }
    }
    unsorted.length = at;
    this.receivedHits += end - first;
    this.earliestCell = earliestCell;
    this.latestCell = latestCell;
  }

  /** The source's promise that no later hit is earlier than this. One that breaks it is counted as late. */
  advance(watermark: number): void {
    const ticks = Math.floor(watermark * this.ticksPerUnit + 0.5) + this.leastOffsetTicks;
    if (ticks > this.watermarkTicks) this.watermarkTicks = ticks;
  }

  /** Stops waiting for hits that might still join those held. */
  flush(): void {
    const joiningCells = this.ticksPerUnit === 1 ? 0 : 1;
    this.watermarkTicks = Math.max(this.watermarkTicks, (this.latestCell + joiningCells + 1) * this.cellTicks);
  }

  /** Sorting looks at every hit held, so unless `isUrgent` it waits until a good share of them is new. */
  sort(isUrgent: boolean): void {
    const completeCells = Math.floor(this.watermarkTicks / this.cellTicks);
    if (completeCells === this.sortedUpToCell) return;
    if (!isUrgent && this.unsortedHits < 1.5 * this.keptAtLastSort) return;
    this.sorter.release(this.earliestCell, Math.min(completeCells, this.latestCell + 1), this.sorted);
    this.sortedUpToCell = completeCells;
    this.keptAtLastSort = this.unsortedHits;
    this.earliestCell = this.unsortedHits > 0 ? Math.max(this.earliestCell, completeCells) : Infinity;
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
