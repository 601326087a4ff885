import { HIT_BYTES, PLANE_BITS } from '../../../formats/hit-packet.js';
import { TICKS_PER_NS } from '../layout.js';
import { MarkerScan } from './marker-scan.js';
import { REFERENCE_RANGE_NS } from './time-reference.js';
import type { KnownGaps } from './known-gaps.js';
import { DECODED, HELD, type PacketBlock } from './packet-block.js';
import type { PacketStore } from './packet-store.js';
import type { BuildingRules } from './rules.js';

const REFERENCE_RANGE_TICKS = REFERENCE_RANGE_NS * TICKS_PER_NS;

/** Finds the range of time that each packet covers, stores it, and knows up to when all hits have come. */
export class HitQueue {
  /** No hit so far is later. */
  latestCell = -Infinity;
  receivedHits = 0;
  /** Of packets refused whole. Single hits are judged when their time slice is built. */
  lateHits = 0;
  impossibleHits = 0;
  private readonly scan = new MarkerScan();
  private watermarkTicks = -Infinity;
  private completeTicks = -Infinity;
  /** A hit is complete only when the coincidences after it have come too. */
  private readonly holdBackTicks: number;

  constructor(
    private readonly rules: BuildingRules,
    private readonly store: PacketStore,
    private readonly gaps: KnownGaps,
  ) {
    this.holdBackTicks = rules.hasTimeReference ? REFERENCE_RANGE_TICKS + Math.max(0, rules.leastOffsetTicks) : 0;
  }

  /** Every hit before it has come. */
  get completeCell(): number {
    return this.cellOf(this.completeTicks);
  }

  /** Takes the hits in slots `first` to `end` of a hit packet, seen both as float64 and as words. */
  add(times: Float64Array, hitWords: Uint32Array, first: number, end: number): void {
    const { ticksPerUnit, offsetTicks } = this.rules;
    const maxTicks = +this.rules.maxTicks;
    let earliestTicks = Infinity;
    let latestTicks = -Infinity;
    let timeless = 0;
    for (let slot = first; slot < end; slot++) {
      const ticks = Math.floor(times[2 * slot] * ticksPerUnit + 0.5) + offsetTicks[hitWords[4 * slot + 3] & PLANE_BITS];
      if (ticks >= -maxTicks && ticks < maxTicks) {
        if (ticks < earliestTicks) earliestTicks = ticks;
        if (ticks > latestTicks) latestTicks = ticks;
      } else timeless++;
    }
    const hits = end - first;
    this.receivedHits += hits;
    if (timeless === hits || latestTicks < this.watermarkTicks) {
      this.impossibleHits += timeless;
      this.lateHits += hits - timeless;
      return;
    }
    const block = this.store.blockFor(HIT_BYTES * hits);
    block.words.set(hitWords.subarray(4 * first, 4 * end), 2 * block.contentAt);
    this.keepHits(block, block.commit(DECODED, HIT_BYTES * hits, hits), earliestTicks, latestTicks);
  }

  /**
   * Takes a readout's datagram, of which it reads only the markers. Returns a time that none of its hits is after, or
   * NaN if the markers do not add up.
   */
  addPacked(bytes: Uint8Array, source: number, hits: number): number {
    const { store, scan, rules } = this;
    const block = store.blockFor(bytes.length);
    block.bytes.set(bytes, 8 * block.contentAt);
    if (!scan.read(block.words, 2 * block.contentAt, bytes.length >>> 2, hits, rules.layouts[source])) return NaN;
    if (hits === 0) return 0;
    const earliestTicks = Math.floor(scan.earliestNs * TICKS_PER_NS) + rules.offsetTicks[source];
    const latestTicks = Math.ceil(scan.latestNs * TICKS_PER_NS) + rules.offsetTicks[source];
    if (source === rules.layouts.length - 1) {
      if (!rules.hasTimeReference || store.isOverfull) return scan.latestNs;
      const at = block.commit(source, bytes.length, hits);
      block.setCells(
        at,
        this.cellOf(earliestTicks - REFERENCE_RANGE_TICKS),
        this.cellOf(latestTicks + REFERENCE_RANGE_TICKS),
      );
      block.doubles[at + HELD.watermarkTicks] = this.completeTicks + REFERENCE_RANGE_TICKS;
      return scan.latestNs;
    }
    this.receivedHits += hits;
    if (latestTicks >= rules.maxTicks) this.impossibleHits += hits;
    else if (latestTicks < this.watermarkTicks) this.lateHits += hits;
    else this.keepHits(block, block.commit(source, bytes.length, hits), earliestTicks, latestTicks);
    return scan.latestNs;
  }

  /** A source's hits are missing or incomplete from `from` until `to`. Say so before advancing beyond `from`. */
  addGap(source: number, from: number, to: number): void {
    this.gaps.add(source, from, to, this.completeCell);
  }

  /** The source's promise that no later hit is earlier than this. One that breaks it is counted as late. */
  advance(watermark: number): void {
    const ticks = Math.floor(watermark * this.rules.ticksPerUnit + 0.5) + this.rules.leastOffsetTicks;
    if (ticks > this.watermarkTicks) this.watermarkTicks = ticks;
    if (ticks - this.holdBackTicks > this.completeTicks) this.completeTicks = ticks - this.holdBackTicks;
  }

  /** Stops waiting for hits that might still join those held. */
  flush(): void {
    const { joiningCells, cellTicks } = this.rules;
    const ticks = (this.latestCell + joiningCells + 1) * cellTicks;
    this.watermarkTicks = Math.max(this.watermarkTicks, ticks);
    this.completeTicks = Math.max(this.completeTicks, ticks);
  }

  private keepHits(block: PacketBlock, at: number, earliestTicks: number, latestTicks: number): void {
    const firstCell = this.cellOf(Math.max(earliestTicks, this.watermarkTicks));
    const lastCell = this.cellOf(latestTicks);
    block.setCells(at, firstCell, lastCell);
    block.doubles[at + HELD.watermarkTicks] = this.watermarkTicks;
    this.latestCell = Math.max(this.latestCell, lastCell);
    this.store.count(block.doubles[at + HELD.hits], firstCell);
  }

  private cellOf(ticks: number): number {
    return Math.floor(ticks / this.rules.cellTicks);
  }
}
