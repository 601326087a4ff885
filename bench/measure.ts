import { triggerSettingsSchema } from '../common/trigger.js';
import type { Backend } from '../main/trigger/backend.js';
import { nowMs } from '../main/trigger/clock.js';
import { PulledSource } from '../main/trigger/packet-source.js';
import type { Pipeline } from '../main/trigger/pipeline.js';
import { Trigger, type TriggerOptions } from '../main/trigger/trigger.js';

export const TIMED_RUNS = 5;

export interface Measurement {
  unit: string;
  /** Per second, of each timed run. */
  rates: number[];
  /** How the timed results were verified. */
  check: string;
}

export interface Benchmark {
  description: string;
  /** Throws if a result is wrong. `isFast`: a hardware GPU, which needs more data for a steady figure. */
  run(backend: Backend, isFast: boolean): Promise<Measurement>;
}

/**
 * Times the whole path from packets in memory to results and drained histograms, copies included, after one run to
 * warm up. `count` checks a run's outcome and returns the work that it did.
 */
export async function timeRuns(
  work: { pipeline: Pipeline; backend: Backend; packets: Uint8Array[]; batchEvents: number },
  count: (trigger: Trigger) => number,
  onResults?: TriggerOptions['onResults'],
): Promise<number[]> {
  const { pipeline, backend, packets, batchEvents } = work;
  const settings = triggerSettingsSchema.parse({ batchEvents, batchTimerMs: 1000, batchesInFlight: 4 });
  const rates: number[] = [];
  for (let run = 0; run <= TIMED_RUNS; run++) {
    const onAlarm = ({ what }: { what: string }): never => {
      throw new Error(what);
    };
    const trigger = new Trigger({ pipeline, backend, source: new PulledSource(packets), settings, onResults, onAlarm });
    await trigger.prepare();
    const startMs = nowMs();
    await trigger.run();
    const durationS = (nowMs() - startMs) / 1000;
    rates.push(count(trigger) / durationS);
  }
  return rates.slice(1);
}
