import { expect, test } from 'vitest';
import { isOffCentre, matchesByChance, misalignmentSymptom } from './misalignment.js';

const plane = (name: string, clusters: number, matched: number, accidental = 0) => ({
  name,
  isDut: name === 'dut',
  clusters,
  residual: { meanUm: null, rmsUm: null },
  efficiency: { total: 20_000, matched, accidental },
});

test('a plane without matches looks unaligned only if it has clusters', () => {
  const symptomWith = (clusters: number) =>
    misalignmentSymptom({ tracks: 20_000, planes: [plane('front', 20_000, 19_900), plane('dut', clusters, 0)] });
  expect(symptomWith(20_000)).toBe('no track finds a cluster in "dut"');
  expect(symptomWith(0)).toBeUndefined();
});

test.each([
  [107, 95, true],
  [19_900, 12_000, false],
  [400, 95, false],
  [3, 0, false],
])('%i matches beside %i accidental ones are chance: %s', (matched, accidental, expected) => {
  expect(matchesByChance(plane('dut', 20_000, matched, accidental))).toBe(expected);
});

test('residuals without any spread are off-centre only beyond their binning', () => {
  const at = (meanUm) =>
    isOffCentre({
      residual: { meanUm: [meanUm, 0.4], rmsUm: [0, 0] },
      efficiency: { matched: 500, matchUm: [180, 180] },
    });
  expect([at(0.4), at(20)]).toEqual([false, true]);
});
