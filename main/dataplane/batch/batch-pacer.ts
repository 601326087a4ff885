import type { QuietClock } from '../../runtime/quiet-clock.js';
import type { BatchSlot } from './batch-slot.js';

/** A choice is judged over this many batches. */
const WINDOW_BATCHES = 64;
/** Every so many windows, one batch more or fewer in flight is tried. */
const WINDOWS_PER_TRIAL = 8;
/** A trial has to be this much better, or noise alone would move the choice. */
const MIN_GAIN = 0.03;
/** The weight of each batch in the running mean of their durations. */
const SMOOTHING = 1 / 16;
/** One stall of the computer must not hold back the batches after it. */
const MAX_OUTLIER = 2;
/** After a short stall, a batch takes the arrivals of this many intervals. */
const MAX_SPAN_INTERVALS = 2.5;

/**
 * Chooses how many batches overlap on a GPU, and with that their size. Starting batches at even intervals keeps an
 * event's wait for its batch short. More overlap shortens that wait further, until the batches slow each other down;
 * where that happens depends on the GPU, the events and their rate, so the pacer keeps trying its neighbours.
 */
export class BatchPacer {
  /** The mean number of batches in flight that it aims for. */
  overlap: number;
  private chosen: number;
  /** From a batch's start to its results. */
  private durationMs = NaN;
  private nextStartMs = -Infinity;
  private chosenLatencyMs = NaN;
  private summedMs = 0;
  private batches = 0;
  private windows = 0;
  private step = 1;

  constructor(
    private readonly queues: number,
    private readonly clock: Pick<QuietClock, 'nowMs'>,
    private readonly deadlineMs: number,
  ) {
    this.overlap = this.chosen = Math.ceil(queues / 2);
  }

  /** One more than the overlap may be in flight, since durations scatter. */
  mayStart(inFlight: number): boolean {
    if (inFlight === 0) return true;
    return inFlight < Math.min(this.overlap + 1, this.queues) && this.clock.nowMs >= this.nextStartMs;
  }

  /**
   * Whether a batch is to start out of turn, before it takes all of a backlog. A GPU shares its time evenly among its
   * queues, so one large batch would be the last to end. Events that are late anyway go in large batches, which catch
   * up sooner.
   */
  mustSplit(batch: Pick<BatchSlot, 'arrivalRuns' | 'runArrivalMs' | 'oldestArrivalMs'>, inFlight: number): boolean {
    if (batch.arrivalRuns === 0 || inFlight >= this.queues) return false;
    const spanMs = batch.runArrivalMs[batch.arrivalRuns - 1] - batch.oldestArrivalMs;
    const isLong = spanMs >= (MAX_SPAN_INTERVALS * this.durationMs) / this.overlap;
    return isLong && this.clock.nowMs - batch.oldestArrivalMs < this.deadlineMs;
  }

  started(): void {
    const { nowMs } = this.clock;
    this.nextStartMs = Number.isNaN(this.durationMs) ? nowMs : nowMs + this.durationMs / this.overlap;
  }

  ended({ closedMs, computedMs }: Pick<BatchSlot, 'closedMs' | 'computedMs'>): void {
    const durationMs = computedMs - closedMs;
    if (Number.isNaN(this.durationMs)) this.durationMs = durationMs;
    const counted = Math.min(durationMs, MAX_OUTLIER * this.durationMs);
    this.durationMs += SMOOTHING * (counted - this.durationMs);
    this.summedMs += counted;
    if (++this.batches === WINDOW_BATCHES) this.judge();
  }

  private judge(): void {
    // On average an event waits for half an interval, and then for its batch.
    const latencyMs = (this.summedMs / this.batches) * (1 + 0.5 / this.overlap);
    this.summedMs = this.batches = 0;
    if (this.overlap === this.chosen) {
      this.chosenLatencyMs = latencyMs;
      if (++this.windows % WINDOWS_PER_TRIAL === 0) this.tryNeighbour();
    } else if (latencyMs < (1 - MIN_GAIN) * this.chosenLatencyMs) {
      this.chosen = this.overlap;
      this.chosenLatencyMs = latencyMs;
      this.tryNeighbour();
    } else {
      this.overlap = this.chosen;
      this.step = -this.step;
    }
  }

  private tryNeighbour(): void {
    if (this.chosen + this.step < 1 || this.chosen + this.step > this.queues) this.step = -this.step;
    this.overlap = Math.min(this.queues, Math.max(1, this.chosen + this.step));
  }
}
