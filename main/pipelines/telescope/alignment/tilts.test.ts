import { describe, expect, test } from 'vitest';
import type { Plane, Vector3 } from '../../../../common/geometry/geometry.js';
import { align, alignmentErrors, type Data, DEGREE_RAD, IS_LONG, reconstruct } from '../telescope.fixture.js';
import { anglesDeg, aroundDut, beamtest, turned } from './beamtest.fixture.js';

const THICK = { thicknessMm: 0.3, signalElectrons: 22_000, thresholdElectrons: 1000, diffusionMm: 0.008 };
const PARALLEL = { momentumGeV: 120, beam: { divergenceRad: [2e-5, 2e-5] as [number, number] } };

const ofDut = (change: Partial<Plane>) => (plane: Plane) => plane.isDut && change;
const facing = (): Partial<Plane> => turned(0, 0, 0);
const rmsUm = async (data: Data): Promise<number[]> => (await reconstruct(data)).summary.planes[2].residual.rmsUm!;

describe('a DUT of 50 µm pixels that is stated 2° wrong', () => {
  const kinds = [
    { kind: 'thin and binary', dut: {} },
    { kind: 'thick and analogue', dut: { ...THICK, readout: 'analogue' } },
    { kind: 'thin and analogue', dut: { readout: 'analogue' } },
    { kind: 'thick and binary', dut: THICK },
  ] as const;
  const timings = ['triggered', 'triggerless'] as const;
  const cases = [0, 5, 12, 30, 60].flatMap((angleDeg, at) =>
    IS_LONG
      ? kinds.flatMap((kind) => timings.map((timing) => ({ angleDeg, timing, ...kind })))
      : { angleDeg, timing: timings[at % 2], ...kinds[at % 3] },
  );
  test.each(cases)('is found at $angleDeg°: $kind, $timing', async ({ angleDeg, dut, timing }) => {
    const particles = IS_LONG ? 50_000 : 8000;
    const data = beamtest(aroundDut(turned(0, angleDeg, 0)), { duts: [dut], timing, particles });
    const trueUm = await rmsUm(data);
    for (const wrongDeg of [-2, 2]) {
      const report = align(data.told(ofDut(turned(0, angleDeg + wrongDeg, 0))));
      const [aboutXDeg, aboutYDeg] = anglesDeg(report, 2);
      expect(Math.abs(aboutYDeg - angleDeg)).toBeLessThan(0.2);
      expect(Math.abs(aboutXDeg)).toBeLessThan(0.3);
      const errorRad = report.planes![2].orientationErrorsRad[1];
      expect(errorRad === null).toBe(angleDeg === 0);
      expect(Math.abs(aboutYDeg - angleDeg) * DEGREE_RAD).toBeLessThanOrEqual(4 * (errorRad ?? 0));
      const foundUm = await rmsUm({ ...data, geometry: report.after });
      for (const axis of [0, 1]) expect(Math.abs(foundUm[axis] / trueUm[axis] - 1)).toBeLessThan(0.03);
    }
  });
});

test.each<Vector3>([
  [0, 5, 0],
  [70, 0, 0],
  [0, -70, 0],
  [30, 30, 0],
  [0, 60, 90],
  [230, 0, 90],
])('a DUT at %i°, %i°, %i° that is stated to face the beam is found', (...angles) => {
  const data = beamtest(aroundDut(turned(...angles)));
  const report = align(data.told(facing));
  expect(report.notes.join()).toMatch(/"p2" is tilted by/);
  expect(alignmentErrors(report.after, data.geometry).tiltMrad).toBeLessThan(6);
  expect(alignmentErrors(report.after, data.geometry).offsetUm).toBeLessThan(8);
});

test('an unstated tilt is found among 20 particles an event', () => {
  const data = beamtest(aroundDut(turned(0, 65, 0)), { particles: 2000, beam: { particlesPerEvent: 20 } });
  expect(Math.abs(anglesDeg(align(data.told(facing)), 2)[1])).toBeCloseTo(65, 1);
});

test.each([
  ['in the usual beam', {}, {}],
  ['in a parallel beam', {}, PARALLEL],
  ['in a beam of two pixels', {}, { beam: { sizeMm: [0.08, 0.08] as [number, number] } }],
  ['of 16 pads', { columns: 4, rows: 4, pitchMm: [1.3, 1.3] as [number, number] }, {}],
])('an untilted DUT %s gets no tilt', (_, dut, conditions) => {
  const report = align(beamtest(aroundDut(dut), conditions).told());
  for (const plane of [0, 1, 2, 3, 4]) expect(Math.hypot(...anglesDeg(report, plane).slice(0, 2))).toBeLessThan(1e-9);
  expect(report.planes![2].held).toContainEqual({ what: 'tilt', why: expect.stringContaining('allow up to') });
  expect(report.notes.join()).not.toMatch(/tilt|pitch/);
});

describe('the sign of a tilt', () => {
  test('is measured in a divergent beam', () => {
    const report = align(beamtest(aroundDut(turned(0, -20, 0))).told(ofDut(turned(0, 18, 0))));
    expect(anglesDeg(report, 2)[1]).toBeCloseTo(-20, 1);
    expect(report.notes.join()).not.toContain('sign');
  });

  test.each([
    [-18, -20, 'the stated sign is kept'],
    [0, 20, 'it is taken as positive'],
  ])('is assumed in a parallel beam: stated as %i°', (statedDeg, foundDeg, note) => {
    const report = align(beamtest(aroundDut(turned(0, -20, 0)), PARALLEL).told(ofDut(turned(0, statedDeg, 0))));
    expect(anglesDeg(report, 2)[1]).toBeCloseTo(foundDeg, 1);
    expect(report.notes.join()).toContain(note);
  });
});

test.each([
  [0.0505, 0.0505],
  [0.055, 0.05],
  [0.048, 0.05],
])('a pitch stated as %f × %f mm is named, and becomes no tilt', (...pitchMm) => {
  const report = align(beamtest(aroundDut()).told(ofDut({ pitchMm })));
  expect(anglesDeg(report, 2).slice(0, 2)).toEqual([0, 0]);
  expect(report.notes.join()).toMatch(/"p2" fit a pitch of (49\.9|50\.0)\d × (49\.9|50\.0)\d µm/);
});

describe('the z of a DUT', () => {
  const downstream = [{}, {}, {}, {}, { isDut: true }];

  test('is fitted in a divergent beam', () => {
    const data = beamtest(downstream, { beam: { divergenceRad: [0.003, 0.003] } });
    const { after, planes } = align(data.told(ofDut({ positionMm: [0, 0, 108] })));
    const errorMm = planes![4].positionErrorsMm[2]!;
    expect(errorMm).toBeLessThan(0.15);
    expect(Math.abs(after.planes[4].positionMm[2] - 100)).toBeLessThan(3 * errorMm);
  });

  test.each([0, 4e-4])("is not drawn to the telescope's middle by a divergence of %f rad", (divergenceRad) => {
    const { after, planes } = align(
      beamtest(downstream, { beam: { divergenceRad: [divergenceRad, divergenceRad] } }).told(),
    );
    expect(after.planes[4].positionMm[2]).toBe(100);
    expect(planes![4].held.map(({ what }) => what)).toContain('z');
  });

  test('does not pass another plane', () => {
    const report = align(beamtest(aroundDut({ positionMm: [0, 0, 80] })).told(ofDut({ positionMm: [0, 0, 70] })));
    expect(report.after.planes[2].positionMm[2]).toBe(70);
    expect(report.notes.join()).toMatch(/put "p2" at z = (79|80)\./);
  });
});

describe("a tracking plane's unstated tilt", () => {
  test.each([
    ['of 8° and another of 6°', [{}, turned(0, 8, 0), turned(6, 0, 0), {}, {}, {}]],
    ['of 12° on the last plane', [{}, {}, {}, turned(0, 12, 0)]],
    ['of −50°', [{}, {}, turned(0, -50, 0), {}, {}]],
  ])('%s is fitted', (_, planes) => {
    const data = beamtest(planes);
    const report = align(data.told(facing));
    expect(alignmentErrors(report.after, data.geometry).tiltMrad).toBeLessThan(6);
    const isFitted = report.planes!.map(({ orientationErrorsRad }) => orientationErrorsRad[0] !== null);
    expect(isFitted).toEqual(planes.map((plane) => 'orientationRad' in plane));
  });

  test.each([
    ['on the reference', [turned(0, 8, 0), {}, {}, {}, {}], /"p0" is held fixed, but seems to be tilted by [78]\./],
    ['on an outer one of three planes', [{}, {}, turned(0, 8, 0)], /Either "p[02]" .* cannot tell which/],
  ])('%s is only named', (_, planes, note) => {
    const report = align(beamtest(planes).told(facing));
    expect(report.notes.join()).toMatch(note);
    for (const plane of planes.keys()) expect(Math.hypot(...anglesDeg(report, plane).slice(0, 2))).toBeLessThan(1e-9);
  });
});
