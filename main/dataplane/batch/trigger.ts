import { setImmediate as nextTurn } from 'node:timers/promises';
import { histogramOffsets, HistogramSet } from '../../../common/histograms/histogram.js';
import type { Alarm, StageAccount, TriggerSettings, TriggerStatus } from '../../../common/trigger/trigger.js';
import { nowMs, sleepMs } from '../../runtime/clock.js';
import { QuietClock } from '../../runtime/quiet-clock.js';
import { Fifo } from '../../runtime/fifo.js';
import type { Backend } from '../backends/backend.js';
import type { DecidedBatch, EventBuilder, Pipeline } from '../pipeline.js';
import type { PacketSource } from '../rings/packet-source.js';
import { BatchPacer } from './batch-pacer.js';
import { BatchSlot } from './batch-slot.js';
import { Executor } from './executor.js';
import { LatencyAccount } from './latency.js';

/** The longest that the loop reads or sleeps before it lets the thread's other work run. */
const TURN_MS = 5;
/** A GPU wakes no thread when it has finished, so batches in flight are polled. */
const POLL_MS = 0.05;

/** For low latency the loop busy-waits, since waking up takes longer than this. */
const SPINNING_POLL_MS = 0.02;
/** Telling the builder of a silence leaves garbage, so the loop does that no more often than this. */
const IDLE_NOTICE_MS = 0.2;
/** It sleeps again after a silence of this length. */
const SPIN_AFTER_PACKET_MS = 100;
/** WebGPU has one queue. More batches would only wait there, where they can no longer grow. */
const WEBGPU_LOW_LATENCY_IN_FLIGHT = 2;
/** While packets are waiting, a batch goes on filling for this long: larger batches catch up sooner. */
const CATCHING_UP_MS = 0.2;
/** Freeing all batches of a drain at once would hold up the next decisions. */
const RELEASED_PER_BATCH = 2;

export interface TriggerOptions {
  pipeline: Pipeline;
  backend: Backend;
  source: PacketSource;
  settings: TriggerSettings;
  /** Memory for the histograms, cleared and used again if it is of the right size. */
  totals?: Float64Array;
  /** How often the histograms reach the host, if not as often as live plots need. */
  drainPeriodMs?: number;
  /** Called for each batch, in order. The arrays are valid only during the call. */
  onResults?: (input: Uint32Array, results: Uint32Array, batch: DecidedBatch) => void;
  /** Likewise, but it costs no garbage. */
  onDecided?: (batch: DecidedBatch) => void;
  onAlarm?: (alarm: Alarm) => void;
}

/**
 * Moves packets through a pipeline: source, builder, batches, back end, results. A batch closes when it is full or
 * its timer runs out. While all batches are in flight nothing is read, which holds a file back and fills a live ring.
 * It blocks its thread for milliseconds at a time, so give it a thread of its own.
 */
export class Trigger {
  /** In shared memory, so that other threads can read them as they fill. */
  readonly histograms: HistogramSet;
  decidedEvents = 0;
  private readonly builder: EventBuilder;
  private readonly observe: ((input: Uint32Array, results: Uint32Array) => void) | undefined;
  private readonly executor: Executor;
  private readonly latency: LatencyAccount;
  private readonly freeSlots = new Fifo<BatchSlot>();
  private readonly pacer: BatchPacer | undefined;
  private readonly maxInFlight: number;
  private readonly inFlight = new Fifo<BatchSlot>();
  private open: BatchSlot | undefined;
  private loadedPipeline: Pipeline | undefined;
  private nextPipeline: Pipeline | undefined;
  private isStopping = false;
  private isInputOver = false;
  private builtEvents = 0;
  private deliveredPackets = 0;
  private readonly plannedSwaps: { atEvent: number; pipeline: Pipeline }[] = [];
  private decidedBatches = 0;
  private readonly clock = new QuietClock();
  /** When the builder was last given a packet, or told of a silence. */
  private lastNewsMs = -Infinity;
  private lastPacketMs = -Infinity;

  constructor(private readonly options: TriggerOptions) {
    const { pipeline, backend, settings } = options;
    const queues = settings.lowLatency ? backend.direct?.queues : undefined;
    this.pacer = queues === undefined ? undefined : new BatchPacer(queues, this.clock, settings.deadlineMs);
    this.maxInFlight = Math.max(settings.batchesInFlight, backend.parallelBatches ?? queues ?? 0);
    const bins = histogramOffsets(pipeline.histograms).length;
    const totals =
      options.totals?.length === bins ? options.totals.fill(0) : new Float64Array(new SharedArrayBuffer(8 * bins));
    this.histograms = new HistogramSet(pipeline.histograms, totals);
    this.builder = pipeline.createBuilder(this.histograms);
    this.observe = pipeline.createObserver?.(this.histograms);
    this.latency = new LatencyAccount(settings.deadlineMs);
    for (let slot = 0; slot <= this.maxInFlight; slot++) {
      this.freeSlots.push(new BatchSlot(settings.batchEvents, options.source.isReplay));
    }
    const maxBatchWords = pipeline.maxInputWords(settings.batchEvents);
    this.executor = new Executor(
      backend,
      totals,
      maxBatchWords,
      this.maxInFlight,
      (alarm) => options.onAlarm?.(alarm),
      this.clock,
      options.drainPeriodMs,
    );
    if (settings.lowLatency) this.executor.takeMemory();
    this.nextPipeline = pipeline;
  }

  /** The back end in use: the one given, or the CPU after a loss. */
  get backend(): Backend {
    return this.executor.backend;
  }

  /** Detector time that the histograms cover. */
  get detectorTimeS(): number | null {
    return this.executor.detectorTimeS;
  }

  /** How many of the first packets have had every event in them decided. */
  get decidedPackets(): number {
    const isEmpty = this.inFlight.length === 0 && !this.open?.events;
    return isEmpty ? (this.builder.finishedPackets?.() ?? 0) : this.deliveredPackets;
  }

  /** Resolves when the source has ended, or after `stop`, with every event decided and the histograms complete. */
  async run(): Promise<void> {
    const { executor } = this;
    for (;;) {
      if (executor.hasFault) await executor.recover();
      await this.prepare();
      this.clock.read();
      const isBusy = this.isSpinning ? this.spin() : this.step();
      // A result that the back end has just reported is entered by a promise.
      await Promise.resolve();
      this.deliver();
      if (this.isEmptied && executor.isSettled) return executor.unshareMemory();
      if (!isBusy && !executor.collect()) this.rest();
      await nextTurn();
    }
  }

  /** Compiles ahead of `run`, so that the first packets do not wait for it. */
  async prepare(): Promise<void> {
    const { nextPipeline: pipeline, executor } = this;
    if (!pipeline || !executor.isSettled) return;
    this.nextPipeline = undefined;
    this.loadedPipeline = pipeline;
    await executor.load(pipeline);
    executor.shareMemory(this.options.source.memory, this.builder.lentMemories?.());
    if (this.pacer) this.backend.direct?.prepareQueues();
  }

  /** Touches the batches' memory ahead of `run`, as a trigger with low latency does by itself. */
  takeMemory(): void {
    this.executor.takeMemory();
  }

  /** Reads no further packet. What has been read is still decided. */
  stop(): void {
    this.isStopping = true;
  }

  /**
   * New conditions from the next batch on; returns the number of its first event. The builder and the histograms carry
   * on, so their layout must not change.
   */
  swap(pipeline: Pipeline): number {
    if (JSON.stringify(pipeline.histograms) !== JSON.stringify(this.histograms.specs)) {
      throw new Error('Conditions swapped during a run must keep the histograms as they are');
    }
    this.nextPipeline = pipeline;
    return this.builtEvents;
  }

  /** For replays: ends a batch just before this event, by default the next to be built, and swaps there. Plan in order. */
  swapAt(pipeline: Pipeline, atEvent = this.builtEvents + (this.open?.events ?? 0)): void {
    this.plannedSwaps.push({ atEvent, pipeline });
    if (this.open) this.open.maxEvents = Math.min(this.open.maxEvents, this.makeDueSwaps());
  }

  status(): TriggerStatus {
    const { source, settings } = this.options;
    return {
      backend: this.backend.identity,
      events: this.decidedEvents,
      batches: this.decidedBatches,
      batchesInFlight: this.inFlight.length,
      ringFill: source.fill,
      deadlineMs: settings.deadlineMs,
      deadlineMisses: this.latency.deadlineMisses,
      latency: this.latency.summary(),
      latencyCounts: [...this.latency.counts],
      accounts: this.accounts(),
    };
  }

  /** The source's comes first. */
  accounts(): StageAccount[] {
    const received = this.builtEvents + (this.open?.events ?? 0);
    const passed = this.decidedEvents;
    return [
      this.options.source.account(),
      ...this.builder.accounts(),
      { stage: 'reconstruction', unit: 'events', received, passed, waiting: received - passed, dropped: {} },
    ];
  }

  private get isSpinning(): boolean {
    return this.options.settings.lowLatency && this.clock.nowMs - this.lastPacketMs < SPIN_AFTER_PACKET_MS;
  }

  private get isPolling(): boolean {
    return this.inFlight.length > 0 || this.executor.isDrainPending;
  }

  private get isEmptied(): boolean {
    return this.isInputOver && this.open?.events === 0;
  }

  /** One round: results out, packets in, and a drain if one is due. True if there may be more to do at once. */
  private step(): boolean {
    const { executor } = this;
    const hasResults = executor.collect();
    this.deliver();
    const isBusy = this.gather();
    executor.maintain(this.isEmptied || !this.open || this.nextPipeline !== undefined);
    return isBusy || hasResults;
  }

  /** Steps without sleeping, until the event loop has to turn. Only results that come by promise need that often. */
  private spin(): true {
    const { executor, clock } = this;
    const startMs = clock.nowMs;
    const needsTurns = !this.backend.direct;
    do this.step();
    while (
      clock.nowMs - startMs < (needsTurns && this.isPolling ? SPINNING_POLL_MS : TURN_MS) &&
      !(this.isInputOver || this.nextPipeline || executor.hasFault)
    );
    return true;
  }

  /** Fills the open batch and submits it if it is due. True if there may be more to do at once. */
  private gather(): boolean {
    const { builder, clock } = this;
    clock.read();
    const batch = this.open ?? this.openBatch();
    if (!batch) return false;
    const { source, settings } = this.options;
    const turnEndMs = clock.nowMs + (settings.lowLatency && this.isPolling ? SPINNING_POLL_MS : TURN_MS);
    let isStarved = false;
    while (!builder.isFull && !this.isInputOver && !isStarved) {
      const packet = this.isStopping ? undefined : source.read();
      if (packet) {
        builder.accept(packet);
        clock.read();
        this.lastPacketMs = this.lastNewsMs = clock.nowMs;
        if (clock.nowMs >= turnEndMs || this.isDue(batch, isStarved) || this.mustSplit(batch)) break;
      } else if (this.isStopping || source.isEnded) this.endInput();
      else {
        isStarved = true;
        if (!settings.lowLatency || clock.nowMs - this.lastNewsMs >= IDLE_NOTICE_MS) this.noteSilence();
      }
    }
    const mustClose = builder.isFull || this.isInputOver || this.mustSplit(batch);
    const isDue = batch.events > 0 && (mustClose || this.isDue(batch, isStarved));
    if (!isDue || !this.maySubmit(mustClose)) return !mustClose && !isStarved;
    this.submit(batch);
    return true;
  }

  private mustSplit(batch: BatchSlot): boolean {
    return this.pacer?.mustSplit(batch, this.inFlight.length) ?? false;
  }

  private noteSilence(): void {
    this.lastNewsMs = this.clock.nowMs;
    this.builder.idle?.(this.options.source.silentUntilMs?.() ?? nowMs());
  }

  private endInput(): void {
    const { source } = this.options;
    this.isInputOver = true;
    this.builder.endOfData?.(!source.isEnded || Object.values(source.account().dropped).some(Boolean));
  }

  /** With low latency, a batch that can still grow goes only when the GPU has time for it. */
  private maySubmit(mustClose: boolean): boolean {
    const { backend, inFlight } = this;
    if (this.nextPipeline || inFlight.length >= this.maxInFlight) return false;
    if (mustClose || !this.options.settings.lowLatency) return true;
    if (backend.direct) return this.pacer?.mayStart(inFlight.length) ?? true;
    return backend.identity.kind === 'cpu' || inFlight.length < WEBGPU_LOW_LATENCY_IN_FLIGHT;
  }

  private submit(batch: BatchSlot): void {
    const shape = this.builder.close();
    this.clock.read();
    batch.close(shape, this.clock.nowMs);
    batch.finishedPackets = this.builder.finishedPackets?.() ?? 0;
    batch.pipeline = this.loadedPipeline;
    this.builtEvents += batch.events;
    this.open = undefined;
    this.inFlight.push(batch);
    this.pacer?.started();
    this.executor.submit(batch, shape);
    this.openBatch();
  }

  /**
   * The timer counts from the oldest event's arrival. Under a backlog every event is already overdue; counting from
   * the opening then keeps batches large, which is the only way to catch up.
   */
  private isDue(batch: BatchSlot, isStarved: boolean): boolean {
    const { lowLatency, batchTimerMs } = this.options.settings;
    const { oldestArrivalMs, openedMs } = batch;
    const isBehind = !lowLatency && openedMs - oldestArrivalMs > batchTimerMs;
    batch.dueMs = (isBehind ? openedMs : oldestArrivalMs) + batchTimerMs;
    if (lowLatency && !isStarved) batch.dueMs = Math.max(batch.dueMs, openedMs + CATCHING_UP_MS);
    return this.clock.nowMs >= batch.dueMs;
  }

  private openBatch(): BatchSlot | undefined {
    this.deliver();
    const words = this.executor.reserve();
    this.open = words && this.freeSlots.shift();
    if (!words || !this.open) return undefined;
    this.clock.read();
    this.open.open(words, this.clock.nowMs, this.makeDueSwaps());
    this.builder.open(this.open);
    return this.open;
  }

  /** Returns the number of events until the next one. */
  private makeDueSwaps(): number {
    const swaps = this.plannedSwaps;
    if (swaps.length === 0) return Infinity;
    while (swaps[0]?.atEvent <= this.builtEvents) this.swap(swaps.splice(0, 1)[0].pipeline);
    return (swaps[0]?.atEvent ?? Infinity) - this.builtEvents;
  }

  private deliver(): void {
    const before = this.decidedBatches;
    while (this.inFlight.length > 0 && !Number.isNaN(this.inFlight.at(0).computedMs)) {
      const batch = this.inFlight.shift()!;
      this.clock.read();
      batch.decidedMs = this.clock.nowMs;
      this.options.onDecided?.(batch);
      this.options.onResults?.(batch.input, batch.results, batch);
      this.observe?.(batch.input, batch.results);
      this.latency.record(batch);
      this.pacer?.ended(batch);
      this.decidedEvents += batch.events;
      this.decidedBatches++;
      this.deliveredPackets = batch.finishedPackets;
      this.freeSlots.push(batch);
    }
    const isSpread = this.isSpinning && !this.isInputOver;
    this.executor.release(isSpread ? RELEASED_PER_BATCH * (this.decidedBatches - before) : undefined);
  }

  private rest(): void {
    const batch = this.open;
    if (!batch || this.builder.isFull || this.isInputOver) return sleepMs(POLL_MS);
    const untilDueMs = this.isDue(batch, true) ? 0 : batch.dueMs - this.clock.nowMs;
    this.options.source.wait(this.isPolling ? POLL_MS : Math.min(TURN_MS, untilDueMs));
  }
}
