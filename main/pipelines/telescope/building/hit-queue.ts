import { HIT_BYTES, PLANE_BITS } from '../../../formats/hit-packet.js';
import { TICKS_PER_NS } from '../layout.js';
import { MarkerScan } from '../mupix/marker-scan.js';
import { REFERENCE_RANGE_NS } from '../mupix/time-reference.js';
import { DECODED, HELD, HeldPackets } from './held-packets.js';
import { type BuildingRules, MAX_TICKS } from './rules.js';

const REFERENCE_RANGE_TICKS = REFERENCE_RANGE_NS * TICKS_PER_NS;
/** A source whose watermark sticks must not fill the memory. */
const MAX_HELD_BYTES = 2 ** 26;

/** Time cells for which every hit has arrived, and packets among which those hits are. */
export interface Stretch {
  packets: HeldPackets;
  firstCell: number;
  endCell: number;
  /** About so many. */
  hits: number;
  /** No later stretch reads these packets. */
  isLastReader: boolean;
}

/** Holds packets with the range of time that each covers, and divides the time that is complete into stretches. */
export class HitQueue {
  /** In order of time, for the caller to take. */
  readonly stretches: Stretch[] = [];
  /** No hit so far is later. */
  latestCell = -Infinity;
  receivedHits = 0;
  /** Of packets refused whole. Single hits are judged when their stretch is built. */
  lateHits = 0;
  impossibleHits = 0;
  /** What the last release had to keep. */
  keptHits = 0;
  private held: HeldPackets;
  private readonly spares: HeldPackets[] = [];
  private readonly scan = new MarkerScan();
  private watermarkTicks = -Infinity;
  private completeTicks = -Infinity;
  private releasedCell = -Infinity;
  /** A hit is complete only when the coincidences after it have come too. */
  private readonly holdBackTicks: number;

  constructor(
    private readonly rules: BuildingRules,
    private readonly isShared: boolean,
  ) {
    this.held = new HeldPackets(isShared);
    this.holdBackTicks = rules.hasTimeReference ? REFERENCE_RANGE_TICKS + Math.max(0, rules.leastOffsetTicks) : 0;
  }

  get heldHits(): number {
    return this.held.hits;
  }

  get isOverfull(): boolean {
    return 8 * this.held.end > MAX_HELD_BYTES;
  }

  /** Takes the hits in slots `first` to `end` of a hit packet, seen both as float64 and as words. */
  add(times: Float64Array, hitWords: Uint32Array, first: number, end: number): void {
    const { ticksPerUnit, offsetTicks } = this.rules;
    let earliestTicks = Infinity;
    let latestTicks = -Infinity;
    let timeless = 0;
    for (let slot = first; slot < end; slot++) {
      const ticks = Math.floor(times[2 * slot] * ticksPerUnit + 0.5) + offsetTicks[hitWords[4 * slot + 3] & PLANE_BITS];
      if (Math.abs(ticks) < MAX_TICKS) {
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
    const at = this.held.reserve(HIT_BYTES * hits);
    this.held.words.set(hitWords.subarray(4 * first, 4 * end), 2 * at);
    this.keepHits(this.held.commit(DECODED, HIT_BYTES * hits, hits), earliestTicks, latestTicks);
  }

  /** Takes a readout's datagram, of which it reads only the markers. False if they do not add up. */
  addPacked(bytes: Uint8Array, source: number, hits: number): boolean {
    const { held, scan, rules } = this;
    const at = held.reserve(bytes.length);
    held.bytes.set(bytes, 8 * at);
    if (!scan.read(held.words, 2 * at, bytes.length >>> 2, hits, rules.layouts[source])) return false;
    if (hits === 0) return true;
    const earliestTicks = Math.floor(scan.earliestNs * TICKS_PER_NS) + rules.offsetTicks[source];
    const latestTicks = Math.ceil(scan.latestNs * TICKS_PER_NS) + rules.offsetTicks[source];
    if (source === rules.layouts.length - 1) {
      if (!rules.hasTimeReference || this.isOverfull) return true;
      const fields = held.commit(source, bytes.length, hits);
      this.setRange(fields, earliestTicks - REFERENCE_RANGE_TICKS, latestTicks + REFERENCE_RANGE_TICKS);
      held.doubles[fields + HELD.watermarkTicks] = this.completeTicks + REFERENCE_RANGE_TICKS;
      return true;
    }
    this.receivedHits += hits;
    if (latestTicks >= MAX_TICKS) this.impossibleHits += hits;
    else if (latestTicks < this.watermarkTicks) this.lateHits += hits;
    else this.keepHits(held.commit(source, bytes.length, hits), earliestTicks, latestTicks);
    return true;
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

  /** Adds the time that has become complete to `stretches`, in pieces of about `hitsEach`. False if there is none. */
  release(hitsEach: number): boolean {
    const { held: packets } = this;
    const { doubles, end } = packets;
    const completeCell = Math.floor(this.completeTicks / this.rules.cellTicks);
    if (completeCell <= this.releasedCell) return false;
    this.held = this.spares.pop() ?? new HeldPackets(this.isShared);
    this.held.takeOver(packets, completeCell);
    this.keptHits = this.held.hits;

    let hits = 0;
    let hitsLeft = packets.hits - this.keptHits;
    const cutAt = (endCell: number): void => {
      const isLastReader = endCell === completeCell;
      this.stretches.push({ packets, firstCell: this.releasedCell, endCell, hits, isLastReader });
      this.releasedCell = endCell;
      hitsLeft -= hits;
      hits = 0;
    };
    for (let at = 0; at < end; at = doubles[at + HELD.next] | 0) {
      const cell = doubles[at + HELD.firstCell];
      if (cell >= completeCell) continue;
      if (hits >= hitsEach && hitsLeft - hits >= hitsEach / 2 && cell > this.releasedCell) cutAt(cell);
      hits += doubles[at + HELD.hits];
    }
    cutAt(completeCell);
    return true;
  }

  /** The largest is used first, so that a backlog makes only a few of them grow. */
  recycle(packets: HeldPackets): void {
    this.spares.push(packets);
    this.spares.sort((a, b) => a.words.length - b.words.length);
  }

  private keepHits(fields: number, earliestTicks: number, latestTicks: number): void {
    this.setRange(fields, Math.max(earliestTicks, this.watermarkTicks), latestTicks);
    this.held.doubles[fields + HELD.watermarkTicks] = this.watermarkTicks;
    this.latestCell = Math.max(this.latestCell, this.held.doubles[fields + HELD.lastCell]);
  }

  private setRange(fields: number, earliestTicks: number, latestTicks: number): void {
    const { doubles } = this.held;
    doubles[fields + HELD.firstCell] = Math.floor(earliestTicks / this.rules.cellTicks);
    doubles[fields + HELD.lastCell] = Math.floor(latestTicks / this.rules.cellTicks);
  }
}
