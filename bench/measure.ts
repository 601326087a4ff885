import type { Figure } from '../common/plots/figure.js';
import type { GpuApi } from '../common/trigger/trigger.js';
import { triggerFor } from '../main/analysis/runner.js';
import type { Backend, BatchWork } from '../main/dataplane/backends/backend.js';
import { PooledBackend } from '../main/dataplane/backends/pool/pooled-backend.js';
import type { Trigger, TriggerOptions } from '../main/dataplane/batch/trigger.js';
import type { Pipeline } from '../main/dataplane/pipeline.js';
import { nowMs } from '../main/runtime/clock.js';
import { type Profile, Profiler } from './profile.js';

export const TIMED_RUNS = 5;

/** A figure that stands beside the main one. */
export interface SideFigure {
  label: string;
  value: number;
  /** `s`, `%` and `×` as they are; others take a prefix. */
  unit: string;
}

export interface Plot {
  /** Of the file, without its ending. */
  name: string;
  title: string;
  figure: Figure;
}

export interface Measurement {
  unit: string;
  /** Per second, of each timed run. */
  rates: number[];
  /** How the timed results were verified. */
  check: string;
  profile?: Profile;
  beside?: SideFigure[];
  plots?: Plot[];
}

export interface Benchmark {
  description: string;
  /** The only back end on which it means anything. */
  needs?: 'gpu' | 'cpu';
  /** Throws if a result is wrong. `isFast`: a hardware GPU, which needs more data for a steady figure. */
  run: (backend: Backend, isFast: boolean, seed: number) => Promise<Measurement>;
}

export interface BenchmarkResult extends Omit<Measurement, 'rates' | 'plots'> {
  name: string;
  description: string;
  backend: 'gpu' | 'cpu';
  gpuApi: GpuApi | null;
  adapter: string;
  seed: number;
  median: number;
  min: number;
  max: number;
  beside: SideFigure[];
}

export interface Work {
  pipeline: Pipeline;
  backend: Backend;
  packets: Uint8Array[];
  batchEvents: number;
}

/** Checks a run's outcome, and returns the work that it did. */
type Count = (trigger: Trigger) => number;
type OnResults = TriggerOptions['onResults'];

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

export const repeated = <Item>(pool: Item[], times: number): Item[] => new Array<Item[]>(times).fill(pool).flat();

export function failOnAlarm({ what }: { what: string }): never {
  throw new Error(what);
}

/** Times the whole path from packets in memory to results and drained histograms, copies included. */
export async function timeRun(work: Work, count: Count, onResults?: OnResults): Promise<number> {
  const { pipeline, backend, packets, batchEvents } = work;
  const settings = { batchEvents, batchTimerMs: 1000, batchesInFlight: 4 };
  const trigger = triggerFor({ pipeline, source: packets }, { backend, settings, onResults, onAlarm: failOnAlarm });
  await trigger.prepare();
  // A real run pays for its pages once, in its first moments.
  if (backend.identity.kind === 'gpu') trigger.takeMemory();
  const durationS = (await runningTimeMs(trigger)) / 1000;
  return count(trigger) / durationS;
}

/** Up to where the GPU unpins the batches' memory, which like pinning it happens once, however long a run is. */
async function runningTimeMs(trigger: Trigger): Promise<number> {
  const { direct } = trigger.backend;
  const unpin = direct?.forgetAdopted.bind(direct);
  let endMs: number | undefined;
  if (direct && unpin) {
    direct.forgetAdopted = () => {
      endMs = nowMs();
      direct.forgetAdopted = unpin;
      unpin();
    };
  }
  const startMs = nowMs();
  await trigger.run();
  return (endMs ?? nowMs()) - startMs;
}

async function steadyRates(work: Work, count: Count, onResults?: OnResults): Promise<number[]> {
  const rates: number[] = [];
  for (let run = 0; run <= TIMED_RUNS; run++) rates.push(await timeRun(work, count, onResults));
  return rates.slice(1);
}

/** One run to warm up, the timed ones, and one with clocks around its stages. `batch` is the largest of that one. */
export async function timeRuns(
  work: Work,
  count: Count,
  onResults?: OnResults,
): Promise<{ rates: number[]; profile: Profile; batch: BatchWork }> {
  const rates = await steadyRates(work, count, onResults);
  const profiler = new Profiler(work.pipeline, work.backend);
  let units = 0;
  await timeRun({ ...work, pipeline: profiler.pipeline }, (trigger) => (units = count(trigger)), onResults);
  return { rates, profile: await profiler.finish(units), batch: profiler.largestBatch };
}

/** The median rate with the back end on threads of its own, as `trigger.workers` puts it. */
export async function rateOnWorkers(work: Work, workers: number, count: Count): Promise<number> {
  const backend = new PooledBackend(work.backend.identity, workers);
  try {
    return median(await steadyRates({ ...work, backend }, count));
  } finally {
    backend.dispose();
  }
}
