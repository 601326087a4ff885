import { LATENCY_BINS, type LatencyStage, type LatencySummary } from '../../../common/trigger/trigger.js';
import { DelayHistogram, MAX_DELAY_US } from '../../runtime/delay-histogram.js';
import type { BatchSlot } from './batch-slot.js';

/** Per-event latency of each stage, to 1 %, and an exact count of deadline misses. Recording allocates nothing. */
export class LatencyAccount {
  deadlineMisses = 0;
  readonly counts = new Float64Array(LATENCY_BINS.count);
  private readonly gather = new DelayHistogram();
  private readonly compute = new DelayHistogram();
  private readonly deliver = new DelayHistogram();
  private readonly total = new DelayHistogram();

  constructor(private readonly deadlineMs: number) {}

  record(batch: BatchSlot): void {
    const { closedMs, computedMs, decidedMs } = batch;
    this.compute.add(wholeUs(computedMs - closedMs), batch.events);
    this.deliver.add(wholeUs(decidedMs - computedMs), batch.events);
    for (let run = 0; run < batch.arrivalRuns; run++) {
      const arrivalMs = batch.runArrivalMs[run];
      const events = batch.runEvents[run];
      const totalUs = wholeUs(decidedMs - arrivalMs);
      this.gather.add(wholeUs(closedMs - arrivalMs), events);
      this.total.add(totalUs, events);
      this.counts[binOf(totalUs)] += events;
      if (decidedMs - arrivalMs > this.deadlineMs) this.deadlineMisses += events;
    }
  }

  summary(): Record<LatencyStage, LatencySummary> {
    const { gather, compute, deliver, total } = this;
    return {
      gather: summarise(gather),
      compute: summarise(compute),
      deliver: summarise(deliver),
      total: summarise(total),
    };
  }
}

const wholeUs = (durationMs: number): number => Math.min(MAX_DELAY_US, Math.max(0, 1000 * durationMs + 0.5)) | 0;

function binOf(latencyUs: number): number {
  const { fromMs, perDecade, count } = LATENCY_BINS;
  return Math.min(count - 1, Math.floor(perDecade * Math.log10(Math.max(1, latencyUs / 1000 / fromMs))));
}

function summarise(histogram: DelayHistogram): LatencySummary {
  const [p50Ms, p99Ms, p999Ms, maxMs] = histogram.summaryMs().map((valueMs) => valueMs ?? 0);
  return { count: histogram.total, p50Ms, p99Ms, p999Ms, maxMs };
}
