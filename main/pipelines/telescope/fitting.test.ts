import { describe, expect, test } from 'vitest';
import { mean, rms } from '../../simulation/telescope/simulation.fixture.js';
import {
  BACKENDS,
  furthestFrom,
  pullWidths,
  reconstruct,
  simulate,
  telescope,
  withPlanes,
} from './telescope.fixture.js';

const sum = (values: number[]): number => values.reduce((a, b) => a + b);

/** Weighted least squares as in any textbook. */
function straightLine(zs: number[], xs: number[], weights: number[]) {
  const moment = (of: (at: number) => number): number => sum(weights.map((weight, at) => weight * of(at)));
  const [s, sz, sx] = [moment(() => 1), moment((at) => zs[at]), moment((at) => xs[at])];
  const slope = (s * moment((at) => zs[at] * xs[at]) - sz * sx) / (s * moment((at) => zs[at] ** 2) - sz * sz);
  const intercept = (sx - slope * sz) / s;
  return { slope, intercept, chi2: moment((at) => (xs[at] - intercept - slope * zs[at]) ** 2) };
}

describe.each(BACKENDS)('%s', (backend) => {
  test('the straight fit is the weighted least-squares line', async () => {
    const zsMm = [0, 15, 50, 60, 130];
    const sigmaMm = (plane: number, axis: number): number => 0.012 + 0.004 * ((plane + 2 * axis) % 3);
    const geometry = withPlanes(telescope(5), (_, at) => ({
      positionMm: [0, 0, zsMm[at]],
      resolutionMm: [sigmaMm(at, 0), sigmaMm(at, 1)],
    }));
    const data = simulate(geometry, { particles: 200, sensors: { efficiency: 0.9 } });
    const { tracks } = await reconstruct(data, { backend, fit: 'straight', maxMissingPlanes: 1 });
    expect(tracks.length).toBeGreaterThan(170);
    for (const { clustersMm, slope, positionMm, chi2 } of tracks) {
      const lines = [0, 1].map((axis) =>
        straightLine(
          zsMm,
          clustersMm.map((cluster) => cluster?.[axis] ?? 0),
          clustersMm.map((cluster, plane) => (cluster ? sigmaMm(plane, axis) ** -2 : 0)),
        ),
      );
      lines.forEach((line, axis) => {
        expect(slope[axis]).toBeCloseTo(line.slope, 7);
        expect(positionMm[axis]).toBeCloseTo(line.intercept, 5);
      });
      expect(chi2).toBeCloseTo(lines[0].chi2 + lines[1].chi2, 2);
    }
  });

  test('at 200 MeV, broken lines have the right errors and beat the straight line', async () => {
    const geometry = { ...telescope(5), scatterers: [{ name: 'foil', zMm: 60, materialBudget: 0.005 }] };
    const data = simulate(geometry, { momentumGeV: 0.2, particles: 4000 });
    const broken = await reconstruct(data, { backend });
    expect(furthestFrom(1, pullWidths(broken))).toBeLessThan(0.05);
    expect(Math.abs(mean(broken.tracks.map(({ chi2 }) => chi2)) / 6 - 1)).toBeLessThan(0.04);

    const straight = await reconstruct(data, { backend, fit: 'straight' });
    const [brokenMm, straightMm] = [broken, straight].map(({ tracks }) =>
      rms(tracks.map(({ time, positionMm }) => positionMm[0] - data.particles[time].crossings[0].globalMm[0])),
    );
    expect(brokenMm).toBeLessThan(1.03 * (geometry.planes[0].resolutionMm?.[0] ?? 0));
    expect(straightMm).toBeGreaterThan(2 * brokenMm);
  });
});
