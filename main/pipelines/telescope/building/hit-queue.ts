import type { StageAccount } from '../../../../common/trigger.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { HIT, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { TimeSorter } from './time-sorter.js';
import { TimedHits } from './timed-hits.js';

const { size: HIT_WORDS, time: HIT_TIME, pixel: HIT_PIXEL, tag: HIT_TAG } = HIT;

const HALF_SIGNS = 0x8000_8000 | 0;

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
  // By plane index. A plane that does not exist has no last pixel, so one test refuses its hits too.
  private readonly lastPixel = new Int32Array(PLANE_BITS + 1).fill(-1);
  private readonly planeToLayerBits = new Int32Array(PLANE_BITS + 1);
  private readonly offsetTicks = new Float64Array(PLANE_BITS + 1);
  private readonly leastOffsetTicks: number;

  constructor(model: TelescopeModel) {
    const isTimed = model.setup.timing === 'triggerless';
    this.ticksPerUnit = isTimed ? TICKS_PER_NS : 1;
    this.cellTicks = Math.max(1, model.cuts.windowTicks);
    model.layers.forEach(({ plane, planeIndex }, layer) => {
      this.lastPixel[planeIndex] = ((plane.columns - 1) << 16) | (plane.rows - 1);
      this.planeToLayerBits[planeIndex] = planeIndex ^ layer;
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
    const { lastPixel, planeToLayerBits, offsetTicks } = this;
    // Unboxed once here, the loop below keeps them in registers.
    const ticksPerUnit = +this.ticksPerUnit;
    const cellTicks = +this.cellTicks;
    const watermarkTicks = +this.watermarkTicks;
    const earliestTicks = Math.max(watermarkTicks, -MAX_TICKS);
    const planeBits = PLANE_BITS | 0;
    let at = unsorted.length | 0;
    let refused = 0;
    let late = 0;
    for (let slot = first | 0; slot < end; slot = (slot + 1) | 0) {
      const pixel = hitWords[(slot << 2) | 2] | 0;
      const tag = hitWords[(slot << 2) | 3] | 0;
      const plane = tag & planeBits;
      const ticks = Math.floor(times[slot << 1] * ticksPerUnit + 0.5) + offsetTicks[plane];
      const last = lastPixel[plane];
      // Column and row are compared at once: one that is too large borrows from its half's top bit.
      const isInMatrix = (((last - pixel) | pixel | last) & HALF_SIGNS) === 0;
      if (isInMatrix && ticks >= earliestTicks && ticks < MAX_TICKS) {
        const to = Math.imul(HIT_WORDS, at);
        cells[at] = Math.floor(ticks / cellTicks);
        words[(to + HIT_TIME) | 0] = ticks;
        words[(to + HIT_PIXEL) | 0] = pixel;
        words[(to + HIT_TAG) | 0] = tag ^ planeToLayerBits[plane];
        at = (at + 1) | 0;
      } else {
        refused++;
        if (isInMatrix && ticks < watermarkTicks) late++;
      }
    }
    this.widenRange(cells, unsorted.length, at);
    unsorted.length = at;
    this.receivedHits += end - first;
    this.lateHits += late;
    this.impossibleHits += refused - late;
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

  /** Hits come nearly in order, so each end is sought from its own side, where the branch is predictable. */
  private widenRange(cells: Float64Array, first: number, end: number): void {
    let earliestCell = +this.earliestCell;
    let latestCell = +this.latestCell;
    for (let hit = first; hit < end; hit++) {
      if (cells[hit] < earliestCell) earliestCell = cells[hit];
      const mirrored = cells[end - 1 - (hit - first)];
      if (mirrored > latestCell) latestCell = mirrored;
    }
    this.earliestCell = earliestCell;
    this.latestCell = latestCell;
  }
}
