import type { HistogramSet } from '../../../common/histograms/histogram.js';
import { type Alarm, triggerSettingsSchema } from '../../../common/runs/trigger.js';
import type { VeloResult } from '../../../common/velo/velo.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { PulledSource } from '../../dataplane/rings/packet-source.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { Trigger } from '../../dataplane/batch/trigger.js';
import { veloEventCount, veloResult } from './results.js';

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
  const { pipeline, backend, batchEvents = 256 } = work;
  const trigger = new Trigger({
    pipeline,
    backend,
    source: new PulledSource(work.packets),
    settings: triggerSettingsSchema.parse({ batchEvents, batchTimerMs: 1000 }),
    onAlarm: (alarm) => work.onAlarm?.(alarm),
    onResults: (input, results) => {
      for (let event = 0; event < veloEventCount(input); event++) work.onResult(veloResult(input, results, event));
    },
  });
  await trigger.run();
  return trigger.histograms;
}
