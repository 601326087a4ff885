import { beforeAll, describe, expect, test } from 'vitest';
import { clopperPearson } from '../../../common/statistics/clopper-pearson.js';
import type { AlignmentReport } from '../../../common/planes/alignment.js';
import { misalign } from '../../simulation/telescope/misalign.js';
import {
  align,
  alignmentErrors,
  BOTH_BACKENDS,
  compareWithTruth,
  countDiffering,
  furthestFrom,
  IS_LONG,
  type Outcome,
  pullWidths,
  reconstruct,
  simulate,
  type SimulatedData,
  telescope,
} from './telescope.fixture.js';

const DUT = 3;
const DUT_EFFICIENCY = 0.95;
const PARTICLES = IS_LONG ? 100_000 : 5000;

describe(`${PARTICLES} particles of 5 GeV at 1 MHz through six misaligned planes of 18.4 um and a DUT`, () => {
  const mimosa = { columns: 1152, rows: 576, pitchMm: [0.0184, 0.0184] as [number, number], materialBudget: 0.00075 };
  const nominal = telescope([{}, {}, {}, { isDut: true }, {}, {}, {}], mimosa, 20);
  const truth = misalign(nominal, { seed: 7, offsetMm: 1, rotationRad: 0.02 });
  let data: SimulatedData;
  let report: AlignmentReport;
  const outcomes: Record<string, Outcome> = {};

  beforeAll(async () => {
    data = simulate(truth, {
      timing: 'triggerless',
      particles: PARTICLES,
      beam: { sizeMm: [3, 2], rateHz: 1e6 },
      sensors: nominal.planes.map(({ isDut }) => ({
        efficiency: isDut ? DUT_EFFICIENCY : 0.995,
        timeJitterNs: 10,
        noiseRateHz: 20_000,
        hotPixelCount: 4,
      })),
    });
    report = align({ ...data, geometry: nominal });
    for (const backend of BOTH_BACKENDS) {
      outcomes[backend] = await reconstruct({ ...data, geometry: report.after }, { backend });
    }
  }, 600_000);

  test('alignment masks exactly the hot pixels, and finds offsets within 3 um and rotations within 1 mrad', () => {
    expect(report.status).toBe('converged');
    expect(report.after.planes.map((plane) => plane.maskedPixels)).toEqual(data.hotPixels);
    const { offsetUm, rotationMrad } = alignmentErrors(report.after, truth);
    expect(offsetUm).toBeLessThan(3);
    expect(rotationMrad).toBeLessThan(1);
  });

  test.each(BOTH_BACKENDS)('%s: finds nearly all tracks, measures the DUT and has pulls of width 1', (backend) => {
    const outcome = outcomes[backend];
    const { foundShare, doubled, fakes } = compareWithTruth(data, outcome.tracks);
    const { matched, total } = outcome.summary.planes[DUT].efficiency;
    const [low, high] = clopperPearson(matched, total, 0.999) ?? [];
    expect(foundShare).toBeGreaterThanOrEqual(0.995);
    expect(doubled).toBe(0);
    expect(fakes).toBeLessThan(0.001 * PARTICLES);
    expect(total).toBeGreaterThan(0.9 * PARTICLES);
    expect(low).toBeLessThan(DUT_EFFICIENCY);
    expect(high).toBeGreaterThan(DUT_EFFICIENCY);
    expect(furthestFrom(1, pullWidths(outcome))).toBeLessThan(0.1);
  });

  test('GPU and CPU differ in under 0.01 % of tracks', () => {
    const { gpu, cpu } = outcomes;
    expect(countDiffering(gpu.tracks, cpu.tracks) / cpu.tracks.length).toBeLessThan(1e-4);
  });

  test('GPU and CPU fill every histogram alike, but for entries on the edge of a bin', () => {
    const { gpu, cpu } = outcomes;
    expect(gpu.summary.planes[0].maskedHits).toBeGreaterThan(0);
    const unlike = cpu.histograms.specs.filter(({ id }) => {
      const [ours, theirs] = [cpu, gpu].map(({ histograms }) => histograms.get(id).bins);
      const moved = ours.reduce((sum, count, bin) => sum + Math.abs(count - theirs[bin]), 0);
      return moved > 0.01 * ours.reduce((sum, count) => sum + count);
    });
    expect(unlike.map(({ id }) => id)).toEqual([]);
  });
});
