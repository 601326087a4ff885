import { telescopeSettingsSchema } from '../common/telescope/telescope.js';
import { mupixInput } from '../main/pipelines/telescope/mupix/mupix-input.js';
import { TelescopePipeline } from '../main/pipelines/telescope/pipeline.js';
import { type Benchmark, timeRuns } from './measure.js';
import { MOMENTUM_GEV, mupixBeam } from './mupix-beam.js';

/** Chance combinations and merged clusters make up the difference from the truth. */
const TRACK_COUNT_TOLERANCE = 0.01;

const BEAMS = { fast: { lapParticles: 250_000, laps: 64 }, slow: { lapParticles: 50_000, laps: 1 } };

function telescopeBenchmarkOf(packetBytes: number, dut?: number): Benchmark {
  return {
    description: `Readout packets of ${packetBytes} B to all histograms: 4 MuPix7 planes${dut === undefined ? '' : ', one a DUT'}, triggerless at 1 MHz`,
    async run(backend, isFast) {
      const beam = mupixBeam({ ...BEAMS[isFast ? 'fast' : 'slow'], rateHz: 1e6, packetBytes, dut });
      const { geometry, packets, crossingAll } = beam;
      const settings = telescopeSettingsSchema.parse({ momentumGeV: MOMENTUM_GEV });
      // A slow back end's pauses are no silence of the source.
      const input = { ...mupixInput(beam.readout), silenceMs: undefined };
      const pipeline = new TelescopePipeline({ geometry, settings, timing: 'triggerless' }, input);
      let tracks = 0;
      const { rates, profile } = await timeRuns({ pipeline, backend, packets, batchEvents: 2 ** 16 }, (trigger) => {
        tracks = trigger.histograms.get('tracks').bins[0];
        const hits = trigger.status().accounts.find(({ unit }) => unit === 'hits')?.passed;
        if (hits !== beam.hits) throw new Error(`${hits} of ${beam.hits} hits were reconstructed`);
        if (Math.abs(tracks / crossingAll - 1) > TRACK_COUNT_TOLERANCE) {
          throw new Error(`${tracks} tracks were found for ${crossingAll} particles`);
        }
        return tracks;
      });
      const check = `${beam.hits} hits gave ${tracks} tracks, for ${crossingAll} particles seen by every plane`;
      return { unit: 'tracks/s', rates, profile, check };
    },
  };
}

export const telescopeBenchmark = telescopeBenchmarkOf(1400);
export const jumboTelescopeBenchmark = telescopeBenchmarkOf(8972);
export const dutTelescopeBenchmark = telescopeBenchmarkOf(1400, 2);
