import type { StageAccount } from '../../../../common/trigger/trigger.js';
import { nowMs } from '../../../runtime/clock.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../dataplane/pipeline.js';
import { scratchWords } from '../gpu-layout.js';
import { FRAME, FRAME_KIND, frameKind, frameStartTicks, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { resultWords } from '../results.js';
import { ArrivalLog } from './arrival-log.js';
import { BatchWriter } from './batch-writer.js';
import { buildingThreads, spareThreads } from './building-threads.js';
import type { HitDecoder } from './decoder.js';
import type { FrameList } from './frame-list.js';
import { FrameStream } from './frame-stream.js';
import { HitQueue } from './hit-queue.js';
import { GAP_TIME, KnownGaps } from './known-gaps.js';
import { PacketLog } from './packet-log.js';
import { PacketStore } from './packet-store.js';
import { type BuildingRules, buildingRules, type Readout } from './rules.js';

/** A time slice should fit the cache, or, where threads build them, be a batch by itself. */
const SLICE_HITS = { alone: 2 ** 14, withThreads: 2 ** 18 };
/** From this share of a full time slice on, copying its frames costs more than a batch of their own does. */
const MIN_LENT_SHARE = 1 / 4;
/** While no packet waits, time slices end this often. */
const IDLE_RELEASE_MS = 2;
/** Frames enter a batch in this many groups, each with the arrival time of its first. */
const ARRIVAL_GROUPS = 32;

export interface HitInput {
  createDecoder(): HitDecoder;
  /** For live sources: after this long without a packet, the hits held are taken as complete. */
  silenceMs?: number;
  readout?: Readout;
  /** Threads that build frames. By default a readout gets the spare cores; other sources are too slow to need any. */
  threads?: number;
  sliceHits?: number;
}

/**
 * Queues packets, has their frames built time slice by time slice, and copies those into batches. Frames depend on the hits
 * alone, not on the sizes of packets, time slices or batches, or on the number of threads.
 */
export class FrameBuilder implements EventBuilder {
  readonly decode: HitDecoder;
  readonly gaps: KnownGaps;
  private readonly rules: BuildingRules;
  private readonly store: PacketStore;
  private readonly queue: HitQueue;
  private readonly stream: FrameStream;
  private readonly writer: BatchWriter;
  private readonly arrivals = new ArrivalLog();
  private readonly packets = new PacketLog();
  private readonly sliceHits: number;
  private batch!: OpenBatch;
  /** Being copied, from `nextFrame` on. */
  private list: FrameList | undefined;
  private nextFrame = 0;
  private isEnded = false;
  private releasedMs = -Infinity;
  private firstTicks = NaN;
  private endTicks = NaN;
  /** Between those two, in gaps of the tracking planes. */
  private gapTicks = 0;
  /** Every earlier hit is in a batch. */
  private finishedCell = -Number.MAX_VALUE;
  private framedHits = 0;
  private lastArrivalMs = Infinity;
  private lastTakenMs = Infinity;
  private packetCount = 0;
  private readonly refused: Record<string, number> = {};

  constructor(
    private readonly model: TelescopeModel,
    private readonly input: HitInput,
  ) {
    const threads = buildingThreads(input.threads ?? (input.readout ? spareThreads() : 0));
    const hasThreads = threads.length > 0;
    this.sliceHits = input.sliceHits ?? (hasThreads ? SLICE_HITS.withThreads : SLICE_HITS.alone);
    this.decode = input.createDecoder();
    this.rules = buildingRules(model, input.readout);
    this.store = new PacketStore(this.sliceHits, hasThreads);
    this.gaps = new KnownGaps(model, this.rules);
    this.queue = new HitQueue(this.rules, this.store, this.gaps);
    this.stream = new FrameStream(this.rules, this.store, this.gaps, threads, input.readout);
    this.writer = new BatchWriter(model.cuts.offTimeTicks + model.cuts.windowTicks);
  }

  get isFull(): boolean {
    return this.writer.isFull;
  }

  lentMemories(): ArrayBufferLike[] {
    return this.stream.memories;
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    this.writer.open(batch);
    this.writeFrames();
  }

  accept(packet: Packet): void {
    const { queue, store } = this;
    // Judged by the recorded times here too, so that a replay cuts where the live run did.
    const { arrivalMs, takenMs = arrivalMs } = packet;
    this.flushIfSilent(takenMs);
    this.packetCount++;
    this.lastArrivalMs = arrivalMs;
    this.lastTakenMs = takenMs;
    const refusal = this.decode(packet, queue);
    if (refusal !== undefined) this.refused[refusal] = (this.refused[refusal] ?? 0) + 1;
    this.logArrival();
    store.releaseFull(queue.completeCell);
    if (store.isOverfull) this.release();
    if (store.isOverfull) this.flush(true);
    this.writeFrames();
  }

  idle(silentUntilMs: number): void {
    this.flushIfSilent(silentUntilMs);
    if (this.stream.isKeepingUp && nowMs() - this.releasedMs >= IDLE_RELEASE_MS) this.release();
    this.writeFrames();
  }

  endOfData(isCutShort = false): void {
    this.isEnded = true;
    this.flush(isCutShort);
    this.writeFrames();
  }

  finishedPackets(): number {
    return this.packets.packetsBefore(this.finishedCell);
  }

  close(): BatchShape {
    const { model, writer } = this;
    const { host } = writer;
    const isTimed = model.setup.timing === 'triggerless';
    return {
      inputWords: writer.close(),
      lent: host && { words: host.words, giveBack: () => this.stream.giveBack(host) },
      scratchWords: scratchWords(model.layers.length, writer.frameCount, writer.hitCount),
      resultWords: resultWords(model, writer.frameCount, writer.hitCount),
      detectorTimeS: isTimed ? (this.endTicks - this.firstTicks) / TICKS_PER_NS / 1e9 : undefined,
    };
  }

  accounts(): StageAccount[] {
    const { queue, stream, framedHits, packetCount: received } = this;
    const passed = Object.values(this.refused).reduce((rest, refused) => rest - refused, received);
    const [late, impossible] = [queue.lateHits + stream.lateHits, queue.impossibleHits + stream.impossibleHits];
    return [
      { stage: 'decoder', unit: 'packets', received, passed, waiting: 0, dropped: { ...this.refused } },
      {
        stage: 'time sorting',
        unit: 'hits',
        received: queue.receivedHits,
        passed: framedHits,
        waiting: queue.receivedHits - late - impossible - framedHits,
        dropped: { 'too late': late, 'impossible pixel or time': impossible },
      },
    ];
  }

  private logArrival(): void {
    this.arrivals.add(this.queue.latestCell, this.lastArrivalMs);
    this.packets.add(this.queue.latestCell, this.packetCount);
  }

  private flushIfSilent(untilMs: number): void {
    if (untilMs - this.lastTakenMs > (this.input.silenceMs ?? Infinity)) this.flush(false);
  }

  private flush(isCutShort: boolean): void {
    this.decode.flush?.(this.queue, isCutShort);
    this.logArrival();
    this.queue.flush();
    this.release();
  }

  private release(): void {
    if (this.store.releaseAll(this.queue.completeCell)) this.releasedMs = nowMs();
  }

  private writeFrames(): void {
    while (!this.writer.isFull) {
      const list = (this.list ??= this.stream.next(this.isEnded));
      if (!list) {
        this.finishedCell = Math.max(this.finishedCell, this.stream.joinedCell);
        return;
      }
      const first = this.nextFrame;
      const isBatchSized = first === 0 && list.ownHits >= MIN_LENT_SHARE * this.sliceHits && this.stream.canLend(list);
      this.nextFrame += isBatchSized ? this.writer.moveInto(list) : this.writer.write(list, first);
      if (this.nextFrame > first) this.declare(list, first, this.nextFrame);
      if (this.nextFrame < list.frameCount) continue;
      this.framedHits += list.ownHits;
      if (list !== this.writer.host) this.stream.giveBack(list);
      this.list = undefined;
      this.nextFrame = 0;
    }
  }

  private declare({ words, framesAt, frameCount }: FrameList, first: number, end: number): void {
    const frames = words.subarray(framesAt);
    const { cellTicks } = this.rules;
    const ticksOf = (frame: number, edge: number): number =>
      frameStartTicks(frames, FRAME.size * frame) + frames[FRAME.size * frame + edge];
    const groupFrames = Math.ceil((end - first) / ARRIVAL_GROUPS);
    for (let frame = first; frame < end; frame += groupFrames) {
      const arrivalMs = this.arrivals.firstArrivalMs(ticksOf(frame, FRAME.ownStart) / cellTicks);
      this.batch.addEvents(Math.min(groupFrames, end - frame), arrivalMs);
    }
    if (Number.isNaN(this.firstTicks)) {
      this.firstTicks = ticksOf(first, FRAME.ownStart);
      this.gaps.takeTrackingTicks(this.firstTicks);
    }
    const isInShower = end < frameCount && frameKind(frames, FRAME.size * end) === FRAME_KIND.showerContinued;
    this.endTicks = ticksOf(end - 1, isInShower ? FRAME.ownStart : FRAME.ownEnd);
    this.finishedCell = Math.max(this.finishedCell, this.endTicks / cellTicks);
    this.gapTicks += this.gaps.takeTrackingTicks(this.endTicks);
    const gapTimeBins = this.input.readout?.gapTimeBins;
    if (!gapTimeBins) return;
    gapTimeBins[GAP_TIME.allNs] = (this.endTicks - this.firstTicks) / TICKS_PER_NS;
    gapTimeBins[GAP_TIME.inGapsNs] = this.gapTicks / TICKS_PER_NS;
  }
}
