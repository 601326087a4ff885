import { describe, expect, test } from 'vitest';
import type { Geometry, Plane } from '../../../../common/geometry/geometry.js';
import type { AlignmentMethod } from '../../../../common/planes/alignment.js';
import { misalign } from '../../../simulation/telescope/misalign.js';
import {
  align,
  alignmentErrors,
  compareWithTruth,
  type Conditions,
  hitsOf,
  IS_LONG,
  packetsOf,
  reconstruct,
  simulate,
  telescope,
  withPlanes,
} from '../telescope.fixture.js';
import { turned } from './beamtest.fixture.js';

interface Case extends Conditions {
  name: string;
  /** As built, before the misalignment. */
  built: Geometry;
  /** Where what the analysis is told differs from that. */
  told?: (plane: Plane, at: number) => Partial<Plane> | false;
  method?: AlignmentMethod;
  /** About four times the error that the beam's divergence and the resolution leave with so many tracks. */
  offsetUm: number;
  rotationMrad: number;
  foundShare?: number;
  /** Left to the long suite. */
  isSlow?: boolean;
}

const misaligned = (geometry: Geometry): Geometry => misalign(geometry, { seed: 3, offsetMm: 1, rotationRad: 0.02 });
const five = telescope(5);
const fine = telescope(6, { columns: 768, rows: 384, pitchMm: [0.0184, 0.0184] }, 150);
const usual = { offsetUm: 8, rotationMrad: 2 };
const withDut = (dut: Partial<Plane>): Geometry => telescope([{}, {}, { isDut: true, ...dut }, {}, {}]);

const CASES: Case[] = [
  {
    name: 'planes that are turned and mirrored without saying so',
    built: telescope([{}, turned(0, 0, 90), turned(0, 180, 0), turned(180, 0, 90), turned(0, 0, 180)]),
    told: () => turned(0, 0, 0),
    ...usual,
  },
  { name: 'three planes', built: telescope(3), ...usual },
  { name: 'twelve planes', built: telescope(12, {}, 10), particles: 1000, isSlow: true, offsetUm: 15, rotationMrad: 4 },
  { name: 'gaps of 150 mm at 1 GeV', built: fine, isSlow: true, momentumGeV: 1, offsetUm: 60, rotationMrad: 10 },
  { name: 'a beam of 200 MeV', isSlow: true, built: five, momentumGeV: 0.2, offsetUm: 25, rotationMrad: 8 },
  {
    name: 'a beam of 120 GeV',
    built: fine,
    isSlow: true,
    momentumGeV: 120,
    beam: { divergenceRad: [1e-4, 1e-4] },
    ...usual,
  },
  {
    name: 'the reference in the middle',
    isSlow: true,
    built: telescope([{}, {}, { isReference: true }, {}, {}]),
    ...usual,
  },
  { name: 'the DUT as the reference', built: withDut({ isReference: true }), ...usual },
  {
    name: 'a DUT of a few square millimetres',
    isSlow: true,
    built: withDut({ columns: 40, rows: 40 }),
    offsetUm: 8,
    rotationMrad: 6,
  },
  {
    name: 'a DUT tilted by 40° and said to be by 38°',
    built: withDut(turned(0, 40, 0)),
    told: ({ isDut }) => isDut && turned(0, 38, 0),
    ...usual,
  },
  { name: 'a telescope with all planes tilted', isSlow: true, built: telescope(5, turned(20, 20, 0)), ...usual },
  {
    name: '50 tracks in each event',
    built: five,
    beam: { particlesPerEvent: 50 },
    particles: 2000,
    ...usual,
    foundShare: 0.8,
    isSlow: true,
  },
  {
    name: '30 MHz',
    isSlow: true,
    built: five,
    timing: 'triggerless',
    beam: { rateHz: 3e7 },
    particles: 2000,
    ...usual,
    foundShare: 0.98,
  },
  { name: '200 events', built: five, particles: 200, offsetUm: 30, rotationMrad: 8 },
  {
    name: '50 noise hits for each track',
    built: telescope(4),
    particles: 800,
    sensors: { noisePerEvent: 50 },
    offsetUm: 15,
    rotationMrad: 5,
    foundShare: 0.9,
    isSlow: true,
  },
  {
    name: '5 noise hits for each track, on small planes',
    built: telescope(4, { columns: 128, rows: 64 }),
    particles: 800,
    beam: { sizeMm: [1, 0.5] },
    sensors: { noisePerEvent: 5 },
    offsetUm: 15,
    rotationMrad: 8,
    foundShare: 0.9,
  },
  { name: 'residual means', built: five, method: 'residual-means', ...usual },
  {
    name: 'pixels of 400 x 50 um with no resolution given',
    built: telescope(5, { columns: 40, pitchMm: [0.4, 0.05] }),
    told: () => ({ resolutionMm: undefined }),
    offsetUm: 15,
    rotationMrad: 2,
  },
  {
    name: 'pads of 1 mm',
    isSlow: true,
    built: telescope(4, { columns: 16, rows: 16, pitchMm: [1, 1] }),
    beam: { sizeMm: [3, 3], divergenceRad: [0.005, 0.005] },
    offsetUm: 40,
    rotationMrad: 8,
  },
  {
    name: 'twice the stated material, and scattering tails',
    isSlow: true,
    built: five,
    told: ({ materialBudget }) => ({ materialBudget: materialBudget / 2 }),
    momentumGeV: 0.5,
    scattering: { tailFraction: 0.02 },
    offsetUm: 12,
    rotationMrad: 4,
    foundShare: 0.98,
  },
];

describe('alignment finds 1 mm and 20 mrad', () => {
  const cases = CASES.flatMap(({ isSlow, ...rest }) => (isSlow && !IS_LONG ? [] : rest));
  test.each(cases)('with $name', async ({ built, told, method, offsetUm, rotationMrad, foundShare, ...conditions }) => {
    const truth = misaligned(built);
    const data = simulate(truth, { particles: 4000, ...conditions });
    const report = align({ ...data, geometry: told ? withPlanes(built, told) : built }, method);
    expect(report.reason).toBeUndefined();
    expect(report.notes.join()).not.toMatch(/as wide|diverges|live only/);
    expect(report.hotPixels.filter((count) => count > 0)).toEqual([]);
    const errors = alignmentErrors(report.after, truth);
    expect(errors.offsetUm).toBeLessThan(offsetUm);
    expect(errors.rotationMrad).toBeLessThan(rotationMrad);
    expect(errors.tiltMrad).toBeLessThan(5);
    const { tracks } = await reconstruct({ ...data, geometry: report.after });
    expect(compareWithTruth(data, tracks).foundShare).toBeGreaterThan(foundShare ?? 0.99);
  });
});

test.each([0.1, 0.05])('a beam only %f mm wide is not masked, and not taken for a turned plane', (sizeMm) => {
  const built = telescope(4, { columns: 64, rows: 64, pitchMm: [0.1, 0.08] }, 20);
  const truth = misaligned(built);
  const data = simulate(truth, {
    particles: 10_000,
    momentumGeV: 0.85,
    beam: { sizeMm: [sizeMm, sizeMm], divergenceRad: [1e-4, 1e-4] },
  });
  const report = align({ ...data, geometry: built });
  expect(report.hotPixels).toEqual([0, 0, 0, 0]);
  expect(report.reason).toBeUndefined();
  expect(report.notes.join()).not.toMatch(/turned|mirrored|live only/);
  expect(alignmentErrors(report.after, truth).rotationMrad).toBeLessThan(50);
});

test('a hot column through the beam is masked, and nothing else', () => {
  const truth = misaligned(five);
  const data = simulate(truth, { particles: 4000 });
  const column = Array.from({ length: 8000 }, (_, at) => ({
    plane: 1,
    column: 130,
    row: (37 * at) % 128,
    charge: 1,
    time: at >> 1,
  }));
  const packets = packetsOf([...hitsOf(data), ...column].sort((a, b) => a.time - b.time));
  const { after } = align({ ...data, packets, geometry: five });
  expect(after.planes[1].maskedPixels).toEqual(Array.from({ length: 128 }, (_, row) => 256 * row + 130));
  expect(alignmentErrors(after, truth).offsetUm).toBeLessThan(usual.offsetUm);
});

test.each([
  ['a momentum stated ten times too high', five, { momentumGeV: 0.1 }, /residuals are .* Check the momentum/],
  ['an unstated tilt of the DUT', withDut(turned(0, 30, 0)), { momentumGeV: 1 }, /"p2" is tilted by 30.0°/],
  [
    'a beam wider than the slope cut',
    five,
    { momentumGeV: 1, beam: { divergenceRad: [0.025, 0.025] } },
    /maxSlopeMrad/,
  ],
] satisfies [string, Geometry, Conditions, RegExp][])('alignment warns of %s', (_, built, conditions, note) => {
  const geometry = withPlanes(built, () => turned(0, 0, 0));
  const report = align({ ...simulate(built, conditions), geometry, settings: { momentumGeV: 1 } });
  expect(report.notes.join()).toMatch(note);
});

test('columns that are switched off at the edge stay out of the efficiency', async () => {
  const data = simulate(five, { particles: 10_000 });
  const packets = packetsOf(hitsOf(data).filter(({ plane, column }) => plane !== 2 || column >= 100));
  const report = align({ ...data, packets });
  expect(report.notes.join()).toContain('"p2" is live only in columns 100 to 255');
  const { efficiency } = (await reconstruct({ ...data, packets, geometry: report.after })).summary.planes[2];
  expect(efficiency.matched / efficiency.total).toBeGreaterThan(0.999);
});

describe('alignment fails, says why and leaves the constants alone', () => {
  const data = { ...simulate(misaligned(five), { sensors: { hotPixelCount: 1 } }), geometry: five };
  const hits = hitsOf(data);
  test.each([
    ['a dead plane', hits.filter(({ plane }) => plane !== 2), /"p2" shows no correlation/],
    [
      'a plane out of step',
      hits.map((hit) => ({ ...hit, time: hit.time + (hit.plane === 3 ? 5 : 0) })),
      /"p3" shows no/,
    ],
    ['no hits', [], /no correlation/],
    ['ten events', hits.filter(({ time }) => time < 10), /more data|Only \d+ tracks/],
  ])('with %s', (_, kept, reason) => {
    const report = align({ ...data, packets: packetsOf(kept) });
    expect(report.status).toBe('failed');
    expect(report.reason).toMatch(reason);
    expect(report.after).toEqual(five);
  });
});
