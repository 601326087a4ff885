import { expect, test } from 'vitest';
import { matchesByChance, misalignmentSymptom } from './misalignment.js';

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
