import { build, type Histogram } from 'hdr-histogram-js';
import { LATENCY_BINS, type LatencyStage, type LatencySummary } from '../../../common/trigger/trigger.js';
import type { BatchSlot } from './batch-slot.js';

const MICROSECONDS_PER_MS = 1000;

/** A third digit would make each summary long enough to delay a batch. */
const newHistogram = (): Histogram => build({ numberOfSignificantValueDigits: 2 });

/** Per-event latency of each stage, to 1 %, and an exact count of deadline misses. */
export class LatencyAccount {
  deadlineMisses = 0;
  readonly counts = new Float64Array(LATENCY_BINS.count);
  private readonly stages: Record<LatencyStage, Histogram> = {
    gather: newHistogram(),
    compute: newHistogram(),
    deliver: newHistogram(),
    total: newHistogram(),
  };

  constructor(private readonly deadlineMs: number) {}

  record(batch: BatchSlot, decidedMs: number): void {
    this.add('compute', batch.computedMs - batch.closedMs, batch.events);
    this.add('deliver', decidedMs - batch.computedMs, batch.events);
    for (let run = 0; run < batch.arrivalRuns; run++) {
      const arrivalMs = batch.runArrivalMs[run];
      const events = batch.runEvents[run];
      this.add('gather', batch.closedMs - arrivalMs, events);
      this.add('total', decidedMs - arrivalMs, events);
      this.counts[binOf(decidedMs - arrivalMs)] += events;
      if (decidedMs - arrivalMs > this.deadlineMs) this.deadlineMisses += events;
    }
  }

  summary(): Record<LatencyStage, LatencySummary> {
    const { gather, compute, deliver, total } = this.stages;
    return {
      gather: summarise(gather),
      compute: summarise(compute),
      deliver: summarise(deliver),
      total: summarise(total),
    };
  }

  private add(stage: LatencyStage, durationMs: number, events: number): void {
    this.stages[stage].recordValueWithCount(Math.max(0, Math.round(durationMs * MICROSECONDS_PER_MS)), events);
  }
}

function binOf(latencyMs: number): number {
  const { fromMs, perDecade, count } = LATENCY_BINS;
  return Math.min(count - 1, Math.floor(perDecade * Math.log10(Math.max(1, latencyMs / fromMs))));
}

function summarise(histogram: Histogram): LatencySummary {
  const percentileMs = (percent: number): number =>
    Math.min(histogram.maxValue, histogram.getValueAtPercentile(percent)) / MICROSECONDS_PER_MS;
  return {
    count: histogram.totalCount,
    p50Ms: percentileMs(50),
    p99Ms: percentileMs(99),
    p999Ms: percentileMs(99.9),
    maxMs: histogram.maxValue / MICROSECONDS_PER_MS,
  };
}
