import { geometrySchema } from '../common/geometry.js';
import { telescopeSettingsSchema } from '../common/telescope.js';
import { TelescopePipeline } from '../main/pipelines/telescope/pipeline.js';
import { TelescopeSimulation } from '../main/simulation/telescope-simulation.js';
import { type Benchmark, timeRuns } from './measure.js';
import { PITCH_MM, PLANE_Z_MM } from './packed-frames.js';

const MOMENTUM_GEV = 4;
/** Chance combinations and merged clusters make up the difference from the truth. */
const TRACK_COUNT_TOLERANCE = 0.01;

const geometry = geometrySchema.parse({
  planes: PLANE_Z_MM.map((zMm, index) => ({
    name: `plane${index}`,
    columns: 32,
    rows: 40,
    pitchMm: PITCH_MM,
    positionMm: [0, 0, zMm],
    materialBudget: 0.001,
  })),
});

export const telescopeBenchmark: Benchmark = {
  description: 'Unsorted hit words to all histograms: 4 MuPix7 planes, triggerless at 1 MHz',
  async run(backend, isFast) {
    let crossingAll = 0;
    const simulation = new TelescopeSimulation({
      geometry,
      timing: 'triggerless',
      seed: 1,
      particles: isFast ? 4_000_000 : 50_000,
      momentumGeV: MOMENTUM_GEV,
      beam: { sizeMm: [0.5, 0.5], divergenceRad: [0.0005, 0.0005], rateHz: 1e6 },
      // Charge drifts in a thin depleted layer, so few of these large pixels' clusters have two hits.
      sensors: { diffusionMm: 0.003, thresholdElectrons: 300, timeJitterNs: 14, noiseRateHz: 1000 },
      onParticle: ({ crossings }) => (crossingAll += Number(crossings.every(({ detected }) => detected))),
    });
    const packets = Array.from(simulation.packets(), ({ bytes }) => bytes.slice());
    const settings = telescopeSettingsSchema.parse({ momentumGeV: MOMENTUM_GEV });
    const pipeline = new TelescopePipeline({ geometry, settings, timing: 'triggerless' });
    let [tracks, hits] = [0, 0];
    const rates = await timeRuns({ pipeline, backend, packets, batchEvents: 2 ** 15 }, (trigger) => {
      tracks = trigger.histograms.get('tracks').bins[0];
      hits = trigger.status().accounts.find(({ unit }) => unit === 'hits')?.passed ?? 0;
      if (Math.abs(tracks / crossingAll - 1) > TRACK_COUNT_TOLERANCE) {
        throw new Error(`${tracks} tracks were found for ${crossingAll} particles`);
      }
      return tracks;
    });
    return {
      unit: 'tracks/s',
      rates,
      check: `${hits} hits gave ${tracks} tracks, for ${crossingAll} particles seen by every plane`,
    };
  },
};
