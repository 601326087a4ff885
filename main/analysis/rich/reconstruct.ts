import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { RichEventResult } from '../../../common/rich/rich.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { eventPackets, type RichEvent } from '../../pipelines/rich/building/event-packet.js';
import { eventCount } from '../../pipelines/rich/building/event-reader.js';
import { richPipeline, type RichSetup } from '../../pipelines/rich/pipeline.js';
import { detailedResults } from '../../pipelines/rich/results.js';
import { runPass } from '../runner.js';

export const RICH_BATCHING = { batchEvents: 4096 };

/** Runs events through the trigger, and hands over each result in order. */
export function reconstructEvents(
  events: Iterable<RichEvent>,
  setup: RichSetup & { backend: Backend; batchEvents?: number },
  onResult: (result: RichEventResult) => void,
): Promise<{ histograms: HistogramSet; backend: Backend }> {
  return runPass(
    { pipeline: richPipeline(setup), source: eventPackets(events) },
    {
      backend: setup.backend,
      settings: { batchEvents: setup.batchEvents ?? RICH_BATCHING.batchEvents },
      onResults: (input, results) => detailedResults(results, eventCount(input)).forEach((result) => onResult(result)),
    },
  );
}
