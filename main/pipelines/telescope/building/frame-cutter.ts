import * as layout from '../layout.js';
import { finishFrameList, type FrameList, makeRoom } from './frame-list.js';
import type { BuildingRules } from './rules.js';
import type { TimedHits } from './timed-hits.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { HEADER, HIT, FRAME, FRAME_KIND, MAX_GAP } = layout;
const { size: HIT_WORDS, time: HIT_TIME, pixel: HIT_PIXEL, tag: HIT_TAG } = HIT;

// Where hits never pause, frames are slices of this many cells. The margins hold all of an owned track,
// and the neighbours that compete for its clusters.
const SLICE_CELLS = 16;
const CELLS_BEFORE = 2;
const CELLS_AFTER = 3;

/**
 * Cuts sorted hits into frames: an event's hits, or triggerless hits up to an empty time cell, which no track can span.
 * After such a pause it remembers nothing, so the hits between two pauses can be cut anywhere, at any time.
 */
export class FrameCutter {
  /** Set while the next frame overlaps the last. */
  private ownStartCell = NaN;
  // The frame being written. Doubles passed as arguments would be boxed.
  private startTicks = NaN;
  private lastStartTicks = -Infinity;
  private ownStartTicks = 0;
  private ownEndTicks = 0;
  /** The list's frame records wait here until it is known where its hits end. */
  private frames = new Uint32Array(0);

  /** `isShared`: the lists go to another thread. */
  constructor(private readonly isShared: boolean) {}

  /**
   * Appends the frames of hits `first` to `length`, after which none comes before `completeCell`. Returns the first hit
   * that a later frame needs.
   */
  cut(
    rules: BuildingRules,
    sorted: TimedHits,
    first: number,
    length: number,
    completeCell: number,
    list: FrameList,
  ): number {
    const { cells, words } = sorted;
    const { cellTicks, joiningCells, showerHits } = rules;
    this.makeRoom(list, length - first);
    while (first < length) {
      const startCell = cells[first];
      const ownStartCell = Number.isNaN(this.ownStartCell) ? startCell : this.ownStartCell;
      const limitCell = ownStartCell + SLICE_CELLS + CELLS_AFTER;
      let end = first + 1;
      while (end < length && cells[end] - cells[end - 1] <= joiningCells && cells[end] < limitCell) end++;
      const reachCell = cells[end - 1] + joiningCells;
      if (end === length && reachCell >= completeCell) break;

      const isSliced = end < length && cells[end] <= reachCell;
      const ownEndCell = isSliced ? ownStartCell + SLICE_CELLS : cells[end - 1] + 1;
      let ownFirst = first;
      let ownEnd = end;
      while (cells[ownFirst] < ownStartCell) ownFirst++;
      while (cells[ownEnd - 1] >= ownEndCell) ownEnd--;
      this.startTicks = startCell * cellTicks;
      this.ownStartTicks = ((ownStartCell - startCell) * cellTicks) | 0;
      this.ownEndTicks = ((ownEndCell - startCell) * cellTicks) | 0;
      if (end - first <= showerHits) this.write(words, first, end, FRAME_KIND.normal, list);
      else this.writeShower(words, ownFirst, ownEnd, showerHits, list);
      list.ownHits += ownEnd - ownFirst;

      this.ownStartCell = isSliced ? ownEndCell : NaN;
      first = ownEnd;
      while (isSliced && cells[first - 1] >= ownEndCell - CELLS_BEFORE) first--;
    }
    return first;
  }

  /** After the list's last `cut`, and before the next list's first. */
  finish(list: FrameList): void {
    finishFrameList(list, this.frames, this.isShared);
  }

  /** Each frame owns a hit, and no hit is in more than two. */
  private makeRoom(list: FrameList, hits: number): void {
    makeRoom(list, 2 * hits, 0, this.isShared);
    const { frames } = this;
    const words = FRAME.size * (list.frameCount + hits);
    if (frames.length >= words) return;
    this.frames = new Uint32Array(2 * words);
    this.frames.set(frames);
  }

  private writeShower(words: Uint32Array, first: number, end: number, hitsEach: number, list: FrameList): void {
    for (let from = first; from < end; from += hitsEach) {
      const kind = from === first ? FRAME_KIND.shower : FRAME_KIND.showerContinued;
      this.write(words, from, Math.min(end, from + hitsEach), kind, list);
    }
  }

  private write(words: Uint32Array, first: number, end: number, kind: number, list: FrameList): void {
    const { words: target, hitCount } = list;
    const { startTicks, frames } = this;
    const startLow = startTicks | 0;
    // Wrapping arithmetic spares the compiler its overflow checks.
    const stop = Math.imul(HIT_WORDS, end);
    let to = (HEADER.size + Math.imul(HIT_WORDS, hitCount)) | 0;
    for (let from = Math.imul(HIT_WORDS, first); from < stop; from = (from + HIT_WORDS) | 0) {
      target[(to + HIT_TIME) | 0] = (words[(from + HIT_TIME) | 0] - startLow) | 0;
      target[(to + HIT_PIXEL) | 0] = words[(from + HIT_PIXEL) | 0];
      target[(to + HIT_TAG) | 0] = words[(from + HIT_TAG) | 0];
      to = (to + HIT_WORDS) | 0;
    }
    const at = FRAME.size * list.frameCount++;
    const gapTicks = startTicks - this.lastStartTicks;
    frames[at + FRAME.firstHit] = hitCount;
    frames[at + FRAME.hitCount] = end - first;
    frames[at + FRAME.gap] = gapTicks < MAX_GAP ? gapTicks : MAX_GAP;
    frames[at + FRAME.ownStart] = this.ownStartTicks;
    frames[at + FRAME.ownEnd] = this.ownEndTicks;
    frames[at + FRAME.kind] = kind;
    frames[at + FRAME.startLow] = startLow;
    frames[at + FRAME.startHigh] = Math.floor(startTicks * 2 ** -32);
    // Looking back passes over showers, whose pieces do not start in order with overlapping frames.
    if (kind === FRAME_KIND.normal) this.lastStartTicks = startTicks;
    else frames[at + FRAME.gap] = 0;
    list.hitCount = hitCount + end - first;
  }
}
