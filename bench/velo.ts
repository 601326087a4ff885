import type { VeloSimulation } from '../main/simulation/velo/simulation.js';
import { hitCountOf, type PacketFormat, PIXEL_PACKET, STRIP_PACKET } from '../main/formats/velo/packet.js';
import { pixelVeloPipeline } from '../main/pipelines/velo/pixels/pipeline.js';
import { reconstructVelo } from '../main/pipelines/velo/reconstruct.js';
import { fastVeloPipeline } from '../main/pipelines/velo/strips/pipeline.js';
import { simulateVeloEvent, veloSimulationSchema } from '../main/simulation/velo/simulation.js';
import { validationOf } from '../main/simulation/velo/validation-sums.js';
import { VeloValidator } from '../main/simulation/velo/validation.js';
import { CpuBackend } from '../main/trigger/cpu-backend.js';
import type { Pipeline } from '../main/trigger/pipeline.js';
import { type Benchmark, timeRuns } from './measure.js';

/** Enough events in a batch to give every multiprocessor of a large GPU several turns. */
const FAST = { distinctEvents: 1024, repeats: 64, batchEvents: 4096 };
const SLOW = { distinctEvents: 64, repeats: 1, batchEvents: 64 };
const TOLERANCE = 0.001;

function benchmark(
  description: string,
  create: () => Pipeline,
  format: PacketFormat,
  world: Partial<VeloSimulation>,
): Benchmark {
  return {
    description,
    async run(backend, isFast) {
      const { distinctEvents, repeats, batchEvents } = isFast ? FAST : SLOW;
      const simulation = veloSimulationSchema.parse(world);
      const events = Array.from({ length: distinctEvents }, (_, id) => simulateVeloEvent(simulation, id));
      const distinct = events.map(({ packet }) => packet);
      const pipeline = create();
      const [onCpu, own] = [new VeloValidator(), new VeloValidator()];
      for (const [validator, device] of [
        [onCpu, new CpuBackend()],
        [own, backend],
      ] as const) {
        await reconstructVelo({
          pipeline,
          backend: device,
          packets: distinct,
          onResult: (result) => validator.add(result, events[result.id].truth),
        });
      }
      const expectedTracks = repeats * validationOf(onCpu.histograms).tracks;

      const packets = Array.from({ length: repeats }, () => distinct).flat();
      const rates = await timeRuns({ pipeline, backend, packets, batchEvents }, ({ histograms }) => {
        const tracks = histograms.get('track-hits').bins.reduce((sum, count) => sum + count, 0);
        if (Math.abs(tracks / expectedTracks - 1) > TOLERANCE) {
          throw new Error(`${tracks} tracks were found, and the CPU finds ${expectedTracks}`);
        }
        return histograms.get('event-status').bins[0];
      });
      const meanHits = distinct.reduce((sum, packet) => sum + hitCountOf(format, packet), 0) / distinctEvents;
      const [efficiency, cpuEfficiency] = [own, onCpu].map(({ histograms }) => {
        const { found, particles } = validationOf(histograms).categories[1];
        return ((100 * found) / particles).toFixed(2);
      });
      const check = `${Math.round(meanHits)} hits an event; as many tracks as on the CPU, within 0.1 %; ${efficiency} % of long tracks found (CPU: ${cpuEfficiency} %)`;
      return { unit: 'events/s', rates, check };
    },
  };
}

export const veloBenchmark = benchmark(
  'Pixel VELO: tracks, vertices and impact parameters',
  pixelVeloPipeline,
  PIXEL_PACKET,
  { sensors: 'pixels' },
);

export const fastVeloBenchmark = benchmark(
  'FastVelo at the pile-up of 2012: tracks, vertices and impact parameters',
  fastVeloPipeline,
  STRIP_PACKET,
  { sensors: 'strips', beautyShare: 1 },
);
