import { expect, test } from 'vitest';
import { merged } from './merge.js';

const setup = (a, b, extra = '') => `[planes.a]\nthreshold = ${a}\n\n[planes.b]\nthreshold = ${b}\n${extra}`;

test('changes to like lines of different planes both arrive', () => {
  expect(merged(setup(1, 1), `# Mine\n${setup(2, 1)}`, setup(1, 3, 'chip_mask = []\n'))).toEqual({
    text: `# Mine\n${setup(2, 3, 'chip_mask = []\n')}`,
    conflicts: 0,
  });
});

test('of two changes to one line the draft keeps its own, and equal ones are no conflict', () => {
  expect(merged(setup(1, 1), setup(2, 1), setup(5, 3))).toEqual({ text: setup(2, 3), conflicts: 1 });
  expect(merged(setup(1, 1), setup(2, 1, 'x\n'), setup(2, 1, 'x\n'))).toEqual({
    text: setup(2, 1, 'x\n'),
    conflicts: 0,
  });
});
