import { triggerSettingsSchema } from '../../../common/trigger/trigger.js';
import { LiveTelescope, runInput } from '../../pipelines/telescope/live-telescope.js';
import { RecordedSource } from '../../analysis/recorded-source.js';
import { FrameBuilder } from '../../pipelines/telescope/building/frame-builder.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { Trigger } from '../../dataplane/batch/trigger.js';

/** A telescope's packets, each with its `arrivalMs`, through the engine. `stopAfter` counts packets. */
export async function replayPackets(setup, packets, options = {}) {
  const { backend = 'cpu', batchEvents = 4096, stopAfter = Infinity, ...building } = options;
  const pipeline = new LiveTelescope(setup);
  let builder;
  pipeline.createBuilder = (sums) =>
    (builder = new FrameBuilder(pipeline.model, { ...runInput(setup, sums), ...building }));
  function* arriving() {
    for (const [index, packet] of packets.entries()) {
      if (index === stopAfter) trigger.stop();
      yield { link: 0, ...packet };
    }
  }
  const trigger = new Trigger({
    pipeline,
    backend: await openBackend(backend),
    source: new RecordedSource(arriving(), []),
    settings: triggerSettingsSchema.parse({ batchEvents }),
    onAlarm: ({ what }) => {
      throw new Error(what);
    },
  });
  await trigger.run().finally(() => trigger.backend.dispose());
  const { histograms, detectorTimeS } = trigger;
  const summary = pipeline.summarise(histograms, detectorTimeS);
  const efficiencies = Object.fromEntries(summary.planes.map(({ name, efficiency }) => [name, efficiency]));
  const conditions = builder.decode.conditions?.() ?? [];
  return {
    conditions,
    histograms,
    summary,
    efficiencies,
    figures: pipeline.figures(histograms, detectorTimeS),
    trigger,
  };
}
