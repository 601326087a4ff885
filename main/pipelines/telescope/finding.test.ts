import { describe, expect, test } from 'vitest';
import type { Geometry, Vector3 } from '../../../common/geometry/geometry.js';
import {
  BACKENDS,
  compareWithTruth,
  countDiffering,
  DEGREE_RAD,
  furthestFrom,
  IS_LONG,
  pullWidths,
  reconstruct,
  simulate,
  telescope,
} from './telescope.fixture.js';

const five = telescope(5);
const turned = (...anglesDeg: Vector3) => ({ orientationRad: anglesDeg.map((deg) => deg * DEGREE_RAD) as Vector3 });

test.each(BACKENDS)('%s: finds 200 tracks in one event, and uses each cluster once', async (backend) => {
  const geometry = telescope(5, { columns: 1152, rows: 576, pitchMm: [0.0184, 0.0184] });
  const data = simulate(geometry, {
    particles: 200,
    beam: { particlesPerEvent: 200, profile: 'flat', sizeMm: [9, 4] },
  });
  const { tracks, summary } = await reconstruct(data, { backend, maxMissingPlanes: 1 });
  expect(summary).toMatchObject({ frames: 1, showers: 0 });
  expect(compareWithTruth(data, tracks).found).toBeGreaterThanOrEqual(198);
  const clusters = tracks.flatMap(({ clustersMm }) =>
    clustersMm.flatMap((at, plane) => (at ? String([plane, at]) : [])),
  );
  expect(new Set(clusters).size).toBe(clusters.length);
});

describe.each([0, 2])('with %d missing planes allowed', (maxMissingPlanes) => {
  const beam = { particlesPerEvent: 3, multiplicity: 'poisson' } as const;
  const data = simulate(five, { particles: 1200, beam, sensors: { efficiency: 0.85, noisePerEvent: 0.3 } });

  test('the tracks are those of the particles that enough planes saw, whichever planes missed them', async () => {
    const { tracks, summary } = await reconstruct(data, { maxMissingPlanes });
    const { foundShare, wanted, fakes, doubled } = compareWithTruth(data, tracks, maxMissingPlanes);
    expect(foundShare).toBeGreaterThan(0.98);
    expect(fakes).toBeLessThan(0.02 * wanted);
    expect(tracks.length).toBeLessThan(1.02 * wanted);
    expect(doubled).toBe(0);
    const lacking = five.planes.map((_, plane) => tracks.some(({ clustersMm }) => !clustersMm[plane]));
    expect(lacking).toEqual(five.planes.map(() => maxMissingPlanes > 0));
    const efficiencies = summary.planes.map(({ efficiency }) => efficiency.matched / efficiency.total);
    expect(furthestFrom(0.85, efficiencies)).toBeLessThan(0.04);
  });

  test('the two finders agree', async () => {
    const road = await reconstruct(data, { maxMissingPlanes, finder: 'road' });
    const exhaustive = await reconstruct(data, { maxMissingPlanes, finder: 'exhaustive' });
    expect(countDiffering(road.tracks, exhaustive.tracks)).toBeLessThan(0.02 * road.tracks.length);
  });

  test.runIf(IS_LONG).each(['road', 'exhaustive'] as const)('%s: the back ends agree', async (finder) => {
    const cpu = await reconstruct(data, { maxMissingPlanes, finder });
    const gpu = await reconstruct(data, { maxMissingPlanes, finder, backend: 'gpu' });
    expect(countDiffering(cpu.tracks, gpu.tracks)).toBe(0);
    const [onCpu, onGpu] = [cpu, gpu].map(({ summary }) => [summary.cutFlow, summary.planes.map((p) => p.efficiency)]);
    expect(onGpu).toEqual(onCpu);
  });
});

const GEOMETRIES: [string, Geometry][] = [
  ['three planes', telescope(3)],
  ['twelve planes', telescope(12)],
  ['tilted planes', telescope([{}, turned(35, 0, 0), turned(0, 60, 0), turned(30, -30, 20), turned(-45, 0, 0)])],
  [
    'long pixels, turned and mirrored',
    telescope([{}, turned(0, 0, 90), turned(0, 180, 0), turned(0, 0, 45), turned(180, 0, 90)], {
      columns: 64,
      rows: 256,
      pitchMm: [0.15, 0.05],
    }),
  ],
  [
    'planes listed out of order, far from the origin',
    telescope([3, 0, 4, 1, 2].map((at) => ({ positionMm: [0.3 * at, -0.2, 20_000 + 30 * at], isReference: at === 0 }))),
  ],
];

describe.each(GEOMETRIES)('%s', (_, geometry) => {
  const beam = {
    particlesPerEvent: 2,
    sizeMm: [1.5, 1] as [number, number],
    divergenceRad: [0.002, 0.002] as [number, number],
  };
  const data = simulate(geometry, { momentumGeV: 1, beam });

  test.each(BACKENDS)('%s: tracks are found, with pulls of width 1', async (backend) => {
    const outcome = await reconstruct(data, { backend });
    const { foundShare, fakes } = compareWithTruth(data, outcome.tracks);
    expect(foundShare).toBeGreaterThan(0.99);
    expect(fakes).toBeLessThan(10);
    expect(furthestFrom(1, pullWidths(outcome))).toBeLessThan(0.1);
    const efficiencies = outcome.summary.planes.map(({ efficiency }) => efficiency.matched / efficiency.total);
    expect(Math.min(...efficiencies)).toBeGreaterThan(0.99);
  });
});

test.each([
  ['plane', { orientationRad: [0, Math.PI / 2, 0] as Vector3 }, /"p1".*edge-on/s],
  ['z', { positionMm: [0, 0, 0] as Vector3 }, /"p0" and "p1".*z = 0/s],
])('an impossible %s is refused', async (_, change, message) => {
  const geometry = telescope(4);
  Object.assign(geometry.planes[1], change);
  await expect(reconstruct({ geometry, timing: 'triggered', packets: [] })).rejects.toThrow(message);
});
