import type { StageAccount } from '../../../../common/trigger.js';
import { nowMs } from '../../../trigger/clock.js';
import type { Packet } from '../../../trigger/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../trigger/pipeline.js';
import { scratchWords } from '../gpu-layout.js';
import { FRAME, FRAME_KIND, frameStartTicks, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { resultWords } from '../results.js';
import { ArrivalLog } from './arrival-log.js';
import { BatchWriter } from './batch-writer.js';
import { buildingThreads, spareThreads } from './building-threads.js';
import type { HitDecoder } from './decoder.js';
import type { FrameList } from './frame-list.js';
import { FrameStream } from './frame-stream.js';
import { HitQueue } from './hit-queue.js';
import { PacketLog } from './packet-log.js';
import { type BuildingRules, buildingRules, type Readout } from './rules.js';

/** A stretch should fit the cache, and for a thread also be worth its two messages. */
const STRETCH_HITS = { alone: 2 ** 14, withThreads: 2 ** 17 };
/** While no packet waits, stretches end this often; less often under a backlog, which each one copies. */
const IDLE_RELEASE_MS = 2;
const KEPT_HITS_PER_MS = 100_000;
/** So many frames share the arrival time of the first. */
const FRAMES_PER_ARRIVAL = 256;

export interface HitInput {
  createDecoder(): HitDecoder;
  /** For live sources: after this long without a packet, the hits held are taken as complete. */
  silenceMs?: number;
  readout?: Readout;
  /** Threads that build frames. By default a readout gets the spare cores; other sources are too slow to need any. */
  threads?: number;
  stretchHits?: number;
}

/**
 * Queues packets, has their frames built stretch by stretch, and copies those into batches. Frames depend on the hits
 * alone, not on the sizes of packets, stretches or batches, or on the number of threads.
 */
export class FrameBuilder implements EventBuilder {
  readonly decode: HitDecoder;
  private readonly rules: BuildingRules;
  private readonly queue: HitQueue;
  private readonly stream: FrameStream;
  private readonly writer: BatchWriter;
  private readonly arrivals = new ArrivalLog();
  private readonly packets = new PacketLog();
  private readonly stretchHits: number;
  private readonly hasThreads: boolean;
  private batch!: OpenBatch;
  /** Being copied, from `nextFrame` on. */
  private list: FrameList | undefined;
  private nextFrame = 0;
  private isEnded = false;
  private releasedMs = -Infinity;
  private firstTicks = NaN;
  private endTicks = NaN;
  /** Every earlier hit is in a batch. */
  private finishedCell = -Number.MAX_VALUE;
  private framedHits = 0;
  private lastArrivalMs = Infinity;
  private packetCount = 0;
  private readonly refused: Record<string, number> = {};

  constructor(
    private readonly model: TelescopeModel,
    private readonly input: HitInput,
  ) {
    const threads = buildingThreads(input.threads ?? (input.readout ? spareThreads() : 0));
    this.hasThreads = threads.length > 0;
    this.stretchHits = input.stretchHits ?? (this.hasThreads ? STRETCH_HITS.withThreads : STRETCH_HITS.alone);
    this.decode = input.createDecoder();
    this.rules = buildingRules(model, input.readout);
    this.queue = new HitQueue(this.rules, this.hasThreads);
    this.stream = new FrameStream(this.rules, this.queue, threads, input.readout);
    this.writer = new BatchWriter(model.cuts.offTimeTicks + model.cuts.windowTicks);
  }

  get isFull(): boolean {
    return this.writer.isFull;
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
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
    this.logArrival();
    // A release copies the packets that it has to keep, so it waits until a good share is new.
    const isDue = queue.heldHits >= queue.keptHits + Math.max(this.stretchHits, queue.keptHits);
    if (isDue || queue.isOverfull) this.release();
    if (queue.isOverfull) this.flush();
    this.writeFrames();
  }

  idle(silentUntilMs: number): void {
    this.flushIfSilent(silentUntilMs);
    if (nowMs() - this.releasedMs >= IDLE_RELEASE_MS + this.queue.keptHits / KEPT_HITS_PER_MS) this.release();
    this.writeFrames();
  }

  endOfData(): void {
    this.isEnded = true;
    this.flush();
    this.writeFrames();
  }

  finishedPackets(): number {
    return this.packets.packetsBefore(this.finishedCell);
  }

  close(): BatchShape {
    const { model, writer } = this;
    const isTimed = model.setup.timing === 'triggerless';
    return {
      inputWords: writer.close(),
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
    if (untilMs - this.lastArrivalMs > (this.input.silenceMs ?? Infinity)) this.flush();
  }

  private flush(): void {
    this.decode.flush?.(this.queue);
    this.logArrival();
    this.queue.flush();
    this.release();
  }

  private release(): void {
    if (this.queue.release(this.hasThreads ? this.stretchHits : Infinity)) this.releasedMs = nowMs();
  }

  private writeFrames(): void {
    while (!this.writer.isFull) {
      const list = (this.list ??= this.stream.next(this.isEnded));
      if (!list) {
        this.finishedCell = Math.max(this.finishedCell, this.stream.joinedCell);
        return;
      }
      const first = this.nextFrame;
      this.nextFrame += this.writer.write(list, first);
      this.declare(list, first, this.nextFrame);
      if (this.nextFrame < list.frameCount) continue;
      this.framedHits += list.ownHits;
      this.list = undefined;
      this.nextFrame = 0;
    }
  }

  private declare({ frames, frameCount }: FrameList, first: number, end: number): void {
    const { cellTicks } = this.rules;
    const ticksOf = (frame: number, edge: number): number =>
      frameStartTicks(frames, FRAME.size * frame) + frames[FRAME.size * frame + edge];
    for (let frame = first; frame < end; frame += FRAMES_PER_ARRIVAL) {
      const arrivalMs = this.arrivals.firstArrivalMs(ticksOf(frame, FRAME.ownStart) / cellTicks);
      this.batch.addEvents(Math.min(FRAMES_PER_ARRIVAL, end - frame), arrivalMs);
    }
    if (Number.isNaN(this.firstTicks)) this.firstTicks = ticksOf(first, FRAME.ownStart);
    const isInShower = end < frameCount && frames[FRAME.size * end + FRAME.kind] === FRAME_KIND.showerContinued;
    this.endTicks = ticksOf(end - 1, isInShower ? FRAME.ownStart : FRAME.ownEnd);
    this.finishedCell = Math.max(this.finishedCell, this.endTicks / cellTicks);
  }
}
