import { QuietClock } from '../../runtime/quiet-clock.js';
import type { DirectWork } from '../backends/backend.js';
import { NO_WORDS, type PiecedInput } from '../pieced-input.js';
import type { BatchShape, DecidedBatch, OpenBatch, Pipeline } from '../pipeline.js';

const clock = new QuietClock();

/** The reusable bookkeeping of one batch, from its first event to its delivery. */
export class BatchSlot implements OpenBatch, DirectWork, DecidedBatch {
  /** Changes with every batch that it holds. */
  serial = 0;
  words: Uint32Array = NO_WORDS;
  events = 0;
  oldestArrivalMs = Infinity;
  openedMs = NaN;
  /** When its timer runs out, as last worked out. */
  dueMs = Infinity;
  closedMs = NaN;
  /** NaN until the back end has finished. */
  computedMs = NaN;
  decidedMs = NaN;
  /** Events that share an arrival time form a run. */
  arrivalRuns = 0;
  readonly runArrivalMs: Float64Array;
  readonly runEvents: Uint32Array;
  pieces: PiecedInput | undefined;
  pipeline: Pipeline | undefined;
  inputWords = 0;
  scratchWords = 0;
  resultRoom: Uint32Array = NO_WORDS;
  resultWords = 0;
  /** The builder's count when the batch closed. */
  finishedPackets = 0;
  maxEvents: number;
  private joinRoom: Uint32Array = NO_WORDS;
  private inputView: Uint32Array | undefined;
  private resultView: Uint32Array | undefined;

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
    this.serial = (this.serial + 1) | 0;
    this.words = words;
    this.maxEvents = Math.min(this.capacityEvents, eventsLeft);
    this.openedMs = nowMs;
    this.events = 0;
    this.arrivalRuns = 0;
    this.oldestArrivalMs = this.dueMs = Infinity;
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
    if (this.resultRoom.length < shape.resultWords) this.resultRoom = new Uint32Array(2 * shape.resultWords);
    this.pieces = shape.pieces;
    this.inputView = shape.pieces ? undefined : (shape.lent?.words ?? this.words).subarray(0, shape.inputWords);
    this.resultView = undefined;
    this.inputWords = shape.inputWords;
    this.scratchWords = shape.scratchWords;
    this.resultWords = shape.resultWords;
    this.closedMs = nowMs;
  }

  get input(): Uint32Array {
    if (this.inputView) return this.inputView;
    if (this.joinRoom.length < this.inputWords) this.joinRoom = new Uint32Array(2 * this.inputWords);
    this.pieces?.joinInto(this.joinRoom);
    return (this.inputView = this.joinRoom.subarray(0, this.inputWords));
  }

  get results(): Uint32Array {
    return (this.resultView ??= this.resultRoom.subarray(0, this.resultWords));
  }

  finish(): void {
    if (!Number.isNaN(this.computedMs)) return;
    clock.read();
    this.computedMs = clock.nowMs;
  }
}
