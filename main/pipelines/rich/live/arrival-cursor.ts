import type { DecidedBatch } from '../../../dataplane/pipeline.js';

/** Tells, for a batch's events in order, whether they have missed the deadline. A segment's events arrived together. */
export class ArrivalCursor {
  private batch!: DecidedBatch;
  private run = 0;
  private runEnd = 0;

  constructor(private readonly deadlineMs: number) {}

  open(batch: DecidedBatch): void {
    this.batch = batch;
    this.run = -1;
    this.runEnd = 0;
  }

  isLate(event: number): boolean {
    const { runEvents, runArrivalMs, decidedMs } = this.batch;
    while (event >= this.runEnd) this.runEnd += runEvents[++this.run];
    return decidedMs - runArrivalMs[this.run] > this.deadlineMs;
  }
}
