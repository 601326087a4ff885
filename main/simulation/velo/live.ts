import type { Setup } from '../../../common/setup/setup.js';
import { hitCountOf, PIXEL_PACKET, STRIP_PACKET } from '../../formats/velo/packet.js';
import type { LivePipeline } from '../../pipelines/live-pipeline.js';
import { livePipeline } from '../../pipelines/live-pipelines.js';
import { veloEventCount, veloEventId, veloPacket, veloResult } from '../../pipelines/velo/results.js';
import { eventLinkFeed, type FeedFactory } from '../feed.js';
import { simulateVeloEvent, type VeloSimulation, veloSimulationSchema } from './simulation.js';
import { withValidation } from './with-validation.js';

const SENSORS: Record<string, VeloSimulation['sensors'] | undefined> = { velo: 'pixels', 'fast-velo': 'strips' };
/** Each run starts at another event, so that it sees other collisions. */
const RUN_SPACING = 1_000_000;
/** Truth is simulated again, which costs more than reconstruction. */
const VALIDATE_ONE_IN = 4;

function veloSimulationOf({ pipeline, simulation }: Setup): VeloSimulation {
  const { seed, pileUp, collisions } = simulation ?? {};
  return veloSimulationSchema.parse({ sensors: SENSORS[pipeline.kind], seed, pileUp, collisions });
}

export const veloFeed: FeedFactory = (setup, source) => (run) => {
  const simulation = veloSimulationOf(setup);
  const format = simulation.sensors === 'pixels' ? PIXEL_PACKET : STRIP_PACKET;
  let sent = 0;
  return eventLinkFeed(run, () => {
    const { packet } = simulateVeloEvent(simulation, (RUN_SPACING * run + source.count * sent++ + source.index) >>> 0);
    return { bytes: packet, events: 1, hits: hitCountOf(format, packet) };
  });
};

/** Compares finished results with the truth. */
export function withVeloValidation(pipeline: LivePipeline, setup: Setup): LivePipeline {
  const simulation = veloSimulationOf(setup);
  const validated = withValidation(pipeline, (validator, input, results) => {
    for (let event = 0; event < veloEventCount(input); event++) {
      const id = veloEventId(input, event);
      if (id % VALIDATE_ONE_IN !== 0) continue;
      const { packet, truth } = simulateVeloEvent(simulation, id);
      // Data from another sender, or another version's simulator, have no truth here.
      if (Buffer.compare(packet, veloPacket(input, event) ?? packet) !== 0) continue;
      validator.add(veloResult(input, results, event), truth);
    }
  });
  return { ...validated, changed: (next) => withVeloValidation(livePipeline(next), next) };
}
