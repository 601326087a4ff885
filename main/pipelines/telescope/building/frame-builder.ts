import type { StageAccount } from '../../../../common/trigger.js';
import type { Packet } from '../../../trigger/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../trigger/pipeline.js';
import { scratchWords } from '../gpu-layout.js';
import { FRAME_KIND, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { resultWords } from '../results.js';
import { BatchWriter } from './batch-writer.js';
import type { HitDecoder } from './decoder.js';
import { HitQueue } from './hit-queue.js';

// Where hits never pause, frames are slices of this many time windows. The margins hold all of an owned track,
// and the neighbours that compete for its clusters.
const SLICE_WINDOWS = 16;
const WINDOWS_BEFORE = 2;
const WINDOWS_AFTER = 3;

/** A source whose watermark sticks must not fill the memory. */
const MAX_HELD_HITS = 2 ** 22;

export interface HitInput {
  createDecoder(): HitDecoder;
  /** For live sources: after this long without a packet, the hits held are taken as complete. */
  silenceMs?: number;
}

/**
 * Builds frames: an event's hits, or triggerless hits up to a pause longer than the time window. The frames depend on
 * the hits alone, not on packet or batch sizes.
 */
export class FrameBuilder implements EventBuilder {
  private readonly decode: HitDecoder;
  private readonly queue: HitQueue;
  private readonly writer: BatchWriter;
  /** Index in the sorted hits of the next frame's first one. */
  private cursor = 0;
  /** Set while the next frame overlaps the last. */
  private ownStartTicks = NaN;
  /** Of the shower being written, hits that are in a batch already. */
  private showerHitsWritten = 0;
  private firstTicks = NaN;
  private lastTicks = NaN;
  private framedHits = 0;
  private lastArrivalMs = Infinity;
  private packetCount = 0;
  private readonly refused: Record<string, number> = {};

  constructor(
    private readonly model: TelescopeModel,
    private readonly input: HitInput,
  ) {
    this.decode = input.createDecoder();
    this.queue = new HitQueue(model);
    this.writer = new BatchWriter(model.cuts.offTimeTicks + model.cuts.windowTicks);
  }

  get isFull(): boolean {
    return this.writer.isFull;
  }

  open(batch: OpenBatch): void {
    this.writer.open(batch);
    this.writeFrames();
  }

  accept(packet: Packet): void {
    const { queue } = this;
    // Judged by arrival times here too, so that a replay cuts where the live run did.
    this.flushIfSilent(packet.arrivalMs);
    this.packetCount++;
    this.lastArrivalMs = queue.arrivalMs = packet.arrivalMs;
    const refusal = this.decode(packet, queue);
    if (refusal !== undefined) this.refused[refusal] = (this.refused[refusal] ?? 0) + 1;
    const isOverfull = queue.unsortedHits > MAX_HELD_HITS;
    if (isOverfull) queue.flush();
    this.sortAndWrite(isOverfull);
  }

  idle(nowMs: number): void {
    this.flushIfSilent(nowMs);
    this.sortAndWrite(true);
  }

  endOfData(): void {
    this.queue.flush();
    this.sortAndWrite(true);
  }

  close(): BatchShape {
    const { model, writer } = this;
    const isTimed = model.setup.timing === 'triggerless';
    return {
      inputWords: writer.close(),
      scratchWords: scratchWords(model.layers.length, writer.frameCount, writer.hitCount),
      resultWords: resultWords(model, writer.frameCount, writer.hitCount),
      detectorTimeS: isTimed ? (this.lastTicks - this.firstTicks) / TICKS_PER_NS / 1e9 : undefined,
    };
  }

  accounts(): StageAccount[] {
    const received = this.packetCount;
    const passed = Object.values(this.refused).reduce((rest, refused) => rest - refused, received);
    return [
      { stage: 'decoder', unit: 'packets', received, passed, waiting: 0, dropped: { ...this.refused } },
      this.queue.account(this.framedHits),
    ];
  }

  private flushIfSilent(nowMs: number): void {
    if (nowMs - this.lastArrivalMs > (this.input.silenceMs ?? Infinity)) this.queue.flush();
  }

  private sortAndWrite(isUrgent: boolean): void {
    this.queue.sorted.dropFirst(this.cursor);
    this.cursor = 0;
    this.queue.sort(isUrgent);
    this.writeFrames();
  }

  private writeFrames(): void {
    const { sorted, sortedUpToTicks } = this.queue;
    const { ticks, length } = sorted;
    const { windowTicks } = this.model.cuts;
    const sliceTicks = windowTicks > 0 ? SLICE_WINDOWS * windowTicks : Infinity;
    while (this.cursor < length && !this.writer.isFull) {
      const first = this.cursor;
      const ownStartTicks = Number.isNaN(this.ownStartTicks) ? ticks[first] : this.ownStartTicks;
      const limitTicks = ownStartTicks + sliceTicks + WINDOWS_AFTER * windowTicks;
      let end = first + 1;
      while (end < length && ticks[end] - ticks[end - 1] <= windowTicks && ticks[end] < limitTicks) end++;
      const reachTicks = ticks[end - 1] + windowTicks;
      if (end === length && reachTicks >= sortedUpToTicks) return;

      const isSliced = end < length && ticks[end] <= reachTicks;
      const ownEndTicks = isSliced ? ownStartTicks + sliceTicks : ticks[end - 1] + 1;
      let [ownFirst, ownEnd] = [first, end];
      while (ticks[ownFirst] < ownStartTicks) ownFirst++;
      while (ticks[ownEnd - 1] >= ownEndTicks) ownEnd--;
      if (end - first <= this.model.setup.settings.showerHits) {
        this.writer.write(sorted, first, end, ownStartTicks, ownEndTicks, FRAME_KIND.normal);
        this.framedHits += ownEnd - ownFirst;
      } else if (!this.writeShower(ownFirst, ownEnd)) return;

      if (Number.isNaN(this.firstTicks)) this.firstTicks = ownStartTicks;
      this.lastTicks = ownEndTicks;
      this.ownStartTicks = isSliced ? ownEndTicks : NaN;
      this.cursor = ownEnd;
      while (isSliced && ticks[this.cursor - 1] >= ownEndTicks - WINDOWS_BEFORE * windowTicks) this.cursor--;
    }
  }

  /** False if the batch filled up first. */
  private writeShower(first: number, end: number): boolean {
    const { sorted } = this.queue;
    while (first + this.showerHitsWritten < end) {
      if (this.writer.isFull) return false;
      const from = first + this.showerHitsWritten;
      const to = Math.min(end, from + this.model.setup.settings.showerHits);
      const kind = from === first ? FRAME_KIND.shower : FRAME_KIND.showerContinued;
      this.writer.write(sorted, from, to, sorted.ticks[from], sorted.ticks[to - 1] + 1, kind);
      this.showerHitsWritten += to - from;
      this.framedHits += to - from;
    }
    this.showerHitsWritten = 0;
    return true;
  }
}
