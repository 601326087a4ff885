import { fineTimeWord } from '../../../formats/fine-time.js';
import * as hitPacket from '../../../formats/hit-packet.js';
import * as mupix from '../../../formats/mupix/packet.js';
import { HIT } from '../layout.js';
import { clockBinOf } from './marker-scan.js';
import type { BuildingRules } from './rules.js';
import type { TimedHits } from './timed-hits.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { size: HIT_WORDS, time: HIT_TIME, pixel: HIT_PIXEL, tag: HIT_TAG } = HIT;
const { PLANE_BITS, hitTag } = hitPacket;
const { HEADER_BYTES, MARKER_TIME_BITS, fromGray } = mupix;

const HALF_SIGNS = 0x8000_8000 | 0;
const MARKER_SPARE_BITS = 32 - MARKER_TIME_BITS;

/** Checks hits, shifts them by their plane's time offset, and keeps those of one time slice. */
export class HitChecker {
  firstTicks = -Infinity;
  endTicks = Infinity;
  /** Earlier hits are late. */
  watermarkTicks = -Infinity;
  /** Of the last call, whichever time slice they lie in. */
  lateHits = 0;
  impossibleHits = 0;

  constructor(private readonly kept: TimedHits) {}

  /** Takes the first `hits` slots of the layout of a hit packet, seen both as float64 and as words. */
  add(rules: BuildingRules, times: Float64Array, hitWords: Uint32Array, hits: number): void {
    const { kept } = this;
    kept.makeRoom(hits);
    const { cells, words } = kept;
    const { lastPixel, planeToLayerBits, offsetTicks, fineOffsetsNs } = rules;
    // Unboxed once here, the loop below keeps them in registers.
    const ticksPerUnit = +rules.ticksPerUnit;
    const cellTicks = +rules.cellTicks;
    const maxTicks = +rules.maxTicks;
    const watermarkTicks = +this.watermarkTicks;
    const firstTicks = Math.max(this.firstTicks, watermarkTicks, -maxTicks);
    const endTicks = Math.min(this.endTicks, maxTicks);
    const planeBits = PLANE_BITS | 0;
    let at = kept.length | 0;
    let impossible = 0;
    let late = 0;
    for (let slot = 0; slot < hits; slot = (slot + 1) | 0) {
      const pixel = hitWords[(slot << 2) | 2] | 0;
      const tag = hitWords[(slot << 2) | 3] | 0;
      const plane = tag & planeBits;
      const time = times[slot << 1];
      const ticks = Math.floor(time * ticksPerUnit + 0.5) + offsetTicks[plane];
      const last = lastPixel[plane];
      // Column and row are compared at once: one that is too large borrows from its half's top bit.
      const isInMatrix = (((last - pixel) | pixel | last) & HALF_SIGNS) === 0;
      if (isInMatrix && ticks >= firstTicks && ticks < endTicks) {
        const to = Math.imul(HIT_WORDS, at);
        cells[at] = Math.floor(ticks / cellTicks);
        // A frame's start is taken off later, which in triggered data leaves the time within the event.
        words[(to + HIT_TIME) | 0] =
          fineOffsetsNs !== null && time > ticks ? ticks + fineTimeWord(time, fineOffsetsNs[plane]) : ticks;
        words[(to + HIT_PIXEL) | 0] = pixel;
        words[(to + HIT_TAG) | 0] = tag ^ planeToLayerBits[plane];
        at = (at + 1) | 0;
      } else if (!(isInMatrix && ticks >= -maxTicks && ticks < maxTicks)) impossible++;
      else if (ticks < watermarkTicks) late++;
    }
    kept.length = at;
    this.lateHits = late;
    this.impossibleHits = impossible;
  }

  /**
   * Takes a plane's datagram, from word `first` up to `end`, whose markers add up. It gives what `MupixUnpacker` and `add`
   * would give together, in half their time.
   */
  addPacked(rules: BuildingRules, packets: Uint32Array, first: number, end: number, plane: number): void {
    const { kept } = this;
    kept.makeRoom(end - first);
    const { cells, words } = kept;
    const { column, row, time, tot } = rules.layouts[plane];
    const [columnShift, rowShift, timeShift] = [column.shift | 0, row.shift | 0, time.shift | 0];
    const [columnMask, rowMask, timeMask] = [maskOf(column), maskOf(row), maskOf(time)];
    const [hasTot, totShift, totMask] = [tot ? 1 : 0, (tot?.shift ?? 0) | 0, tot ? maskOf(tot) : 0];
    const [isTimeGray, isTotGray] = [time.isGray ? 1 : 0, tot?.isGray ? 1 : 0];
    const layer = plane ^ rules.planeToLayerBits[plane];
    const binaryTag = hitTag(layer, 1) | 0;
    const last = rules.lastPixel[plane];
    const offsetTicks = rules.offsetTicks[plane];
    const binNs = +time.binNs;
    const ticksPerUnit = +rules.ticksPerUnit;
    const cellTicks = +rules.cellTicks;
    const maxTicks = +rules.maxTicks;
    const watermarkTicks = +this.watermarkTicks;
    const firstTicks = Math.max(this.firstTicks, watermarkTicks, -maxTicks);
    const endTicks = Math.min(this.endTicks, maxTicks);
    const clockBin = clockBinOf(packets, first, binNs);
    const clockBits = clockBin | 0;
    let at = kept.length | 0;
    let impossible = 0;
    let late = 0;
    for (let from = (first + HEADER_BYTES / 4) | 0; from < end;) {
      const marker = packets[from] | 0;
      const groupEnd = (from + 1 + (marker >>> MARKER_TIME_BITS)) | 0;
      const centreBin = clockBin + (((marker - clockBits) << MARKER_SPARE_BITS) >> MARKER_SPARE_BITS) + 0.5;
      for (from = (from + 1) | 0; from < groupEnd; from = (from + 1) | 0) {
        const word = packets[from] | 0;
        const stamp = (word >>> timeShift) & timeMask;
        const age = (marker - (isTimeGray === 1 ? fromGray(stamp) : stamp)) & timeMask;
        const ticks = Math.floor((centreBin - age) * binNs * ticksPerUnit + 0.5) + offsetTicks;
        const pixel = (((word >>> columnShift) & columnMask) << 16) | ((word >>> rowShift) & rowMask);
        const isInMatrix = (((last - pixel) | pixel | last) & HALF_SIGNS) === 0;
        if (isInMatrix && ticks >= firstTicks && ticks < endTicks) {
          const to = Math.imul(HIT_WORDS, at);
          const steps = (word >>> totShift) & totMask;
          cells[at] = Math.floor(ticks / cellTicks);
          words[(to + HIT_TIME) | 0] = ticks;
          words[(to + HIT_PIXEL) | 0] = pixel;
          words[(to + HIT_TAG) | 0] =
            hasTot === 1 ? hitTag(layer, 1 + (isTotGray === 1 ? fromGray(steps) : steps)) | 0 : binaryTag;
          at = (at + 1) | 0;
        } else if (!(isInMatrix && ticks >= -maxTicks && ticks < maxTicks)) impossible++;
        else if (ticks < watermarkTicks) late++;
      }
    }
    kept.length = at;
    this.lateHits = late;
    this.impossibleHits = impossible;
  }
}

const maskOf = ({ bits }: { bits: number }): number => ((1 << bits) - 1) | 0;
