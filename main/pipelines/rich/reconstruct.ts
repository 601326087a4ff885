import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { RichEventResult } from '../../../common/rich/rich.js';
import { triggerSettingsSchema } from '../../../common/runs/trigger.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { PulledSource } from '../../dataplane/rings/packet-source.js';
import { Trigger } from '../../dataplane/batch/trigger.js';
import { eventPackets, type RichEvent } from './building/event-packet.js';
import { eventCount } from './building/event-reader.js';
import { richPipeline, type RichSetup } from './pipeline.js';
import { detailedResults } from './results.js';

/** Runs events through the trigger, and hands over each result in order. */
export async function reconstructEvents(
  events: Iterable<RichEvent>,
  setup: RichSetup & { backend: Backend; batchEvents?: number },
  onResult: (result: RichEventResult) => void,
): Promise<{ histograms: HistogramSet; backend: Backend }> {
  const trigger = new Trigger({
    pipeline: richPipeline(setup),
    backend: setup.backend,
    source: new PulledSource(eventPackets(events)),
    settings: triggerSettingsSchema.parse({ batchEvents: setup.batchEvents ?? 4096 }),
    onResults: (input, results) => detailedResults(results, eventCount(input)).forEach((result) => onResult(result)),
  });
  await trigger.run();
  return trigger;
}
