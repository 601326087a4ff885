import type { BatchShape, OpenBatch } from '../pipeline.js';

/** The reusable bookkeeping of one batch, from its first event to its delivery. */
export class BatchSlot implements OpenBatch {
  words: Uint32Array = new Uint32Array(0);
  events = 0;
  oldestArrivalMs = Infinity;
  openedMs = 0;
  closedMs = 0;
  /** NaN until the back end has finished. */
  computedMs = NaN;
  decidedMs = NaN;
  /** Events that share an arrival time form a run. */
  arrivalRuns = 0;
  readonly runArrivalMs: Float64Array;
  readonly runEvents: Uint32Array;
  input: Uint32Array = this.words;
  results: Uint32Array = this.words;
  scratchWords = 0;
  /** The builder's count when the batch closed. */
  finishedPackets = 0;
  maxEvents: number;
  private resultMemory = new Uint32Array(0);

  /** In a replay, events count as arriving when their batch opens. */
  constructor(
    readonly capacityEvents: number,
    private readonly isReplay = false,
  ) {
    this.maxEvents = capacityEvents;
    this.runArrivalMs = new Float64Array(capacityEvents);
    this.runEvents = new Uint32Array(capacityEvents);
  }

  open(words: Uint32Array, nowMs: number, eventsLeft = Infinity): void {
    this.words = words;
    this.maxEvents = Math.min(this.capacityEvents, eventsLeft);
    this.openedMs = nowMs;
    this.events = 0;
    this.arrivalRuns = 0;
    this.oldestArrivalMs = Infinity;
    this.computedMs = NaN;
  }

  addEvents(count: number, arrivalMs: number): void {
    if (count === 0) return;
    if (this.isReplay) arrivalMs = this.openedMs;
    this.events += count;
    if (this.arrivalRuns > 0 && this.runArrivalMs[this.arrivalRuns - 1] === arrivalMs) {
      this.runEvents[this.arrivalRuns - 1] += count;
      return;
    }
    this.runArrivalMs[this.arrivalRuns] = arrivalMs;
    this.runEvents[this.arrivalRuns++] = count;
    this.oldestArrivalMs = Math.min(this.oldestArrivalMs, arrivalMs);
  }

  close(shape: BatchShape, nowMs: number): void {
    if (this.resultMemory.length < shape.resultWords) this.resultMemory = new Uint32Array(2 * shape.resultWords);
    this.input = (shape.lent?.words ?? this.words).subarray(0, shape.inputWords);
    this.results = this.resultMemory.subarray(0, shape.resultWords);
    this.scratchWords = shape.scratchWords;
    this.closedMs = nowMs;
  }
}
