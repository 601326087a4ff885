import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Alarm } from '../../../common/trigger/trigger.js';
import type { VeloResult } from '../../../common/velo/velo.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { veloResults } from '../../pipelines/velo/results.js';
import { runPass } from '../runner.js';

export const VELO_BATCHING = { batchEvents: 256, batchTimerMs: 1000 };

export interface VeloWork {
  pipeline: Pipeline;
  backend: Backend;
  packets: Iterable<Uint8Array>;
  batchEvents?: number;
  /** In the order of the packets. */
  onResult(result: VeloResult): void;
  onAlarm?(alarm: Alarm): void;
}

/** Runs packets that are at hand through either VELO pipeline. */
export async function reconstructVelo(work: VeloWork): Promise<HistogramSet> {
  const { pipeline, backend, packets, batchEvents = VELO_BATCHING.batchEvents } = work;
  const trigger = await runPass(
    { pipeline, source: packets },
    {
      backend,
      settings: { ...VELO_BATCHING, batchEvents },
      onAlarm: (alarm) => work.onAlarm?.(alarm),
      onResults: (input, results) => {
        for (const result of veloResults(input, results)) work.onResult(result);
      },
    },
  );
  return trigger.histograms;
}
