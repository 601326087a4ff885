import { expect, test } from 'vitest';
import type { Geometry } from '../../../../common/geometry/geometry.js';
import { outcomeOf } from '../../../../common/planes/alignment-text.js';
import { align, alignmentErrors, hitsOf, packetsOf } from '../telescope.fixture.js';
import { anglesDeg, aroundDut, beamtest, turned } from './beamtest.fixture.js';

const without = ({ planes, ...rest }: Geometry, index: number): Geometry => ({
  ...rest,
  planes: planes.toSpliced(index, 1),
});

test.each([
  ['no hits', { efficiency: 0 }, /no hits/],
  ['only noise', { efficiency: 0, noisePerEvent: 5 }, /no correlation/],
  ['a few hits', { efficiency: 0.01 }, /Only \d+ tracks match/],
])('a DUT with %s stays as stated, and the telescope and another DUT are kept', (_, sensor, reason) => {
  const data = beamtest([{}, {}, { isDut: true }, { isDut: true }, {}, {}], { particles: 2000, duts: [sensor] });
  const report = align(data.told());
  expect(outcomeOf(report)).toBe('converged without "p2"');
  expect(report.planes![2].unplacedReason).toMatch(reason);
  expect(report.notes.join()).toContain('"p2" could not be aligned');
  expect(report.after.planes[2]).toEqual(report.before.planes[2]);
  expect(alignmentErrors(without(report.after, 2), without(data.geometry, 2)).offsetUm).toBeLessThan(10);
});

test('a DUT with twice its true pitch is not taken as placed', () => {
  const report = align(beamtest(aroundDut()).told(({ isDut }) => isDut && { pitchMm: [0.1, 0.1] }));
  expect(report.planes![2].unplacedReason).toContain('pitch');
});

test('a silent DUT that is the reference leaves that role to the first plane', () => {
  const report = align(beamtest(aroundDut({ isReference: true }), { duts: [{ efficiency: 0 }] }).told());
  expect(outcomeOf(report)).toBe('converged without "p2"');
  for (const plane of [0, 2]) expect(report.after.planes[plane]).toEqual(report.before.planes[plane]);
});

test('a silent DUT stays as stated while the telescope moves to the DUT that is the reference', () => {
  const planes = [{}, {}, { isDut: true }, { isDut: true, isReference: true }, {}, {}];
  const data = beamtest(planes, { duts: [{ efficiency: 0 }] });
  const report = align(data.told());
  expect(report.after.planes[2]).toEqual(report.before.planes[2]);
  expect(alignmentErrors(without(report.after, 2), without(data.geometry, 2)).offsetUm).toBeLessThan(10);
});

test('an alignment of the DUTs alone fails if it places none', () => {
  const report = align(beamtest(aroundDut(), { particles: 500, duts: [{ efficiency: 0 }] }), 'least-squares', 'dut');
  expect(report).toMatchObject({ status: 'failed', reason: expect.stringMatching(/"p2" .* no hits/) });
  expect(report.planes).toBeUndefined();
});

test('small DUTs side by side are placed when a third of the tracks are in time with them', () => {
  const small = { isDut: true, columns: 60 };
  const duts = [
    { ...small, positionMm: [-2, 0, 50] as [number, number, number] },
    { ...small, positionMm: [2, 0, 50] as [number, number, number], ...turned(0, 20, 0) },
  ];
  const data = beamtest([{}, {}, ...duts, {}, {}], { particles: 9000 });
  // Three events share a frame of the telescope, and the DUTs see only the first.
  const hits = hitsOf(data)
    .filter(({ plane, time }) => !data.geometry.planes[plane].isDut || time % 3 === 0)
    .map((hit) => ({ ...hit, time: Math.floor(hit.time / 3) }));
  const report = align({ ...data.told((_, at) => at === 3 && turned(0, 18, 0)), packets: packetsOf(hits) });
  expect(outcomeOf(report)).toBe('converged');
  expect(alignmentErrors(report.after, data.geometry).offsetUm).toBeLessThan(8);
  expect(Math.abs(anglesDeg(report, 3)[1] - 20)).toBeLessThan(0.4);
  expect(report.after.planes.slice(2, 4).map(({ positionMm }) => positionMm[2])).toEqual([50, 50]);
});
