import type { VeloSimulation } from '../main/simulation/velo/simulation.js';
import { hitCountOf, type PacketFormat, PIXEL_PACKET, STRIP_PACKET } from '../main/formats/velo/packet.js';
import { pixelVeloPipeline } from '../main/pipelines/velo/pixels/pipeline.js';
import { reconstructVelo } from '../main/analysis/velo/reconstruct.js';
import { fastVeloPipeline } from '../main/pipelines/velo/strips/pipeline.js';
import { simulateVeloEvent, veloSimulationSchema } from '../main/simulation/velo/simulation.js';
import { validationOf } from '../main/simulation/velo/validation-sums.js';
import { VeloValidator } from '../main/simulation/velo/validation.js';
import { CpuBackend } from '../main/dataplane/backends/cpu-backend.js';
import type { Pipeline } from '../main/dataplane/pipeline.js';
import type { Trigger } from '../main/dataplane/batch/trigger.js';
import { type Benchmark, repeated, timeRuns } from './measure.js';

/** A batch takes as long as its largest event at least, so batches are as large as the builder allows. */
const FAST = { distinctEvents: 128, repeats: 640, batchEvents: 8192 };
const SLOW = { distinctEvents: 32, repeats: 1, batchEvents: 32 };
const TOLERANCE = 0.001;
/** In a small sample, so many may lie at a cut's edge, where float32 decides otherwise. */
const EDGE_TRACKS = 4;

function benchmark(
  description: string,
  create: () => Pipeline,
  format: PacketFormat,
  world: Partial<VeloSimulation>,
): Benchmark {
  return {
    description,
    async run(backend, isFast, seed) {
      const { distinctEvents, repeats, batchEvents } = isFast ? FAST : SLOW;
      const simulation = veloSimulationSchema.parse({ ...world, seed });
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

      const packets = repeated(distinct, repeats);
      const work = { pipeline, backend, packets, batchEvents };
      const count = ({ histograms }: Trigger): number => {
        const tracks = histograms.get('track-hits').bins.reduce((sum, count) => sum + count, 0);
        if (Math.abs(tracks - expectedTracks) > Math.max(TOLERANCE * expectedTracks, EDGE_TRACKS * repeats)) {
          throw new Error(`${tracks} tracks were found, and the CPU finds ${expectedTracks}`);
        }
        return histograms.get('event-status').bins[0];
      };
      const { rates, profile } = await timeRuns(work, count);
      const meanHits = distinct.reduce((sum, packet) => sum + hitCountOf(format, packet), 0) / distinctEvents;
      const [efficiency, cpuEfficiency] = [own, onCpu].map(({ histograms }) => {
        const { found, particles } = validationOf(histograms).categories[1];
        return ((100 * found) / particles).toFixed(2);
      });
      const check = `${Math.round(meanHits)} hits an event; ${validationOf(own.histograms).tracks} tracks (CPU: ${expectedTracks / repeats}); ${efficiency} % of long tracks found (CPU: ${cpuEfficiency} %)`;
      return { unit: 'events/s', rates, profile, check };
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
