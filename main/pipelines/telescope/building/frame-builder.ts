import type { StageAccount } from '../../../../common/trigger.js';
import type { Packet } from '../../../trigger/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../trigger/pipeline.js';
import { scratchWords } from '../gpu-layout.js';
import { FRAME_KIND, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { resultWords } from '../results.js';
import { ArrivalLog } from './arrival-log.js';
import { BatchWriter, FrameCut } from './batch-writer.js';
import type { HitDecoder } from './decoder.js';
import { HitQueue } from './hit-queue.js';
import { PacketLog } from './packet-log.js';

// Where hits never pause, frames are slices of this many cells. The margins hold all of an owned track,
// and the neighbours that compete for its clusters.
const SLICE_CELLS = 16;
const CELLS_BEFORE = 2;
const CELLS_AFTER = 3;

/** A source whose watermark sticks must not fill the memory. */
const MAX_HELD_HITS = 2 ** 22;

export interface HitInput {
  createDecoder(): HitDecoder;
  /** For live sources: after this long without a packet, the hits held are taken as complete. */
  silenceMs?: number;
}

/**
 * Builds frames: an event's hits, or triggerless hits up to an empty time cell, which no track can span. They depend on
 * the hits alone, not on packet or batch sizes.
 */
export class FrameBuilder implements EventBuilder {
  readonly decode: HitDecoder;
  private readonly queue: HitQueue;
  private readonly writer: BatchWriter;
  private readonly arrivals = new ArrivalLog();
  private readonly packets = new PacketLog();
  private readonly cut = new FrameCut();
  /** Index in the sorted hits of the next frame's first one. */
  private cursor = 0;
  /** Set while the next frame overlaps the last. */
  private ownStartCell = NaN;
  /** Of the shower being written, hits that are in a batch already. */
  private showerHitsWritten = 0;
  private firstCell = NaN;
  private endCell = NaN;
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
    this.lastArrivalMs = packet.arrivalMs;
    const refusal = this.decode(packet, queue);
    if (refusal !== undefined) this.refused[refusal] = (this.refused[refusal] ?? 0) + 1;
    this.arrivals.add(queue.latestCell, packet.arrivalMs);
    this.packets.add(queue.latestCell, this.packetCount);
    const isOverfull = queue.unsortedHits > MAX_HELD_HITS;
    if (isOverfull) queue.flush();
    this.sortAndWrite(isOverfull);
  }

  idle(nowMs: number): void {
    this.flushIfSilent(nowMs);
    this.sortAndWrite(true);
  }

  endOfData(): void {
    this.flush();
    this.sortAndWrite(true);
  }

  finishedPackets(): number {
    return this.packets.packetsBefore(Number.isNaN(this.endCell) ? -Number.MAX_VALUE : this.endCell);
  }

  close(): BatchShape {
    const { model, writer } = this;
    const isTimed = model.setup.timing === 'triggerless';
    return {
      inputWords: writer.close(),
      scratchWords: scratchWords(model.layers.length, writer.frameCount, writer.hitCount),
      resultWords: resultWords(model, writer.frameCount, writer.hitCount),
      detectorTimeS: isTimed
        ? ((this.endCell - this.firstCell) * this.queue.cellTicks) / TICKS_PER_NS / 1e9
        : undefined,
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
    if (nowMs - this.lastArrivalMs > (this.input.silenceMs ?? Infinity)) this.flush();
  }

  private flush(): void {
    this.decode.flush?.(this.queue);
    this.queue.flush();
  }

  private sortAndWrite(isUrgent: boolean): void {
    this.queue.sorted.dropFirst(this.cursor);
    this.cursor = 0;
    this.queue.sort(isUrgent);
    this.writeFrames();
  }

  private writeFrames(): void {
    const { writer, cut } = this;
    const { sorted, sortedUpToCell, cellTicks } = this.queue;
    const { cells, length } = sorted;
    const { showerHits } = this.model.setup.settings;
    const joiningCells = this.model.setup.timing === 'triggered' ? 0 : 1;
    while (this.cursor < length && !writer.isFull) {
      const first = this.cursor;
      const startCell = cells[first];
      const ownStartCell = Number.isNaN(this.ownStartCell) ? startCell : this.ownStartCell;
      const limitCell = ownStartCell + SLICE_CELLS + CELLS_AFTER;
      let end = first + 1;
      while (end < length && cells[end] - cells[end - 1] <= joiningCells && cells[end] < limitCell) end++;
      const reachCell = cells[end - 1] + joiningCells;
      if (end === length && reachCell >= sortedUpToCell) return;

      const isSliced = end < length && cells[end] <= reachCell;
      const ownEndCell = isSliced ? ownStartCell + SLICE_CELLS : cells[end - 1] + 1;
      let ownFirst = first;
      let ownEnd = end;
      while (cells[ownFirst] < ownStartCell) ownFirst++;
      while (cells[ownEnd - 1] >= ownEndCell) ownEnd--;
      cut.startTicks = startCell * cellTicks;
      cut.ownStartTicks = ((ownStartCell - startCell) * cellTicks) | 0;
      cut.ownEndTicks = ((ownEndCell - startCell) * cellTicks) | 0;
      cut.arrivalMs = this.arrivals.firstArrivalMs(ownStartCell);
      if (end - first <= showerHits) {
        cut.first = first;
        cut.end = end;
        cut.kind = FRAME_KIND.normal;
        writer.write(sorted, cut);
        this.framedHits += ownEnd - ownFirst;
      } else if (!this.writeShower(ownFirst, ownEnd)) return;

      if (Number.isNaN(this.firstCell)) this.firstCell = ownStartCell;
      this.endCell = ownEndCell;
      this.ownStartCell = isSliced ? ownEndCell : NaN;
      this.cursor = ownEnd;
      while (isSliced && cells[this.cursor - 1] >= ownEndCell - CELLS_BEFORE) this.cursor--;
    }
  }

  /** False if the batch filled up first. */
  private writeShower(first: number, end: number): boolean {
    const { cut } = this;
    while (first + this.showerHitsWritten < end) {
      if (this.writer.isFull) return false;
      cut.first = first + this.showerHitsWritten;
      cut.end = Math.min(end, cut.first + this.model.setup.settings.showerHits);
      cut.kind = cut.first === first ? FRAME_KIND.shower : FRAME_KIND.showerContinued;
      this.writer.write(this.queue.sorted, cut);
      this.showerHitsWritten += cut.end - cut.first;
      this.framedHits += cut.end - cut.first;
    }
    this.showerHitsWritten = 0;
    return true;
  }
}
