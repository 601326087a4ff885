import { expect, test } from 'vitest';
import { combinations, scanValues } from './scan-values.js';

const VOLTS = { type: 'number', unit: 'V', min: -100, max: 100 };
const valuesOf = (text, shape = VOLTS) => scanValues(text, shape, 'hv.voltage');

test('fractional steps stay exact, in any unit and direction', () => {
  expect(valuesOf('0.700V:0.750V:0.005V')).toEqual([
    0.7, 0.705, 0.71, 0.715, 0.72, 0.725, 0.73, 0.735, 0.74, 0.745, 0.75,
  ]);
  expect(valuesOf('100mV : 0.3V : 100 mV')).toEqual([0.1, 0.2, 0.3]);
  expect(valuesOf('-10V:-35V:10V')).toEqual([-10, -20, -30]);
  expect(valuesOf('−10V:-30V:-10V, -85V,')).toEqual([-10, -20, -30, -85]);
  expect(valuesOf('road, exhaustive', { type: 'choice' })).toEqual(['road', 'exhaustive']);
  expect(valuesOf('[0deg, 0deg, 0deg], [0deg, 15deg, 0deg]', { type: 'numbers' })).toHaveLength(2);
});

test.each([
  ['', 'no values'],
  ['1V:2V', 'not a range'],
  ['1V:2V:0V', 'step is zero'],
  ['1V:2V:1e-300V', 'more than 1000 points'],
  ['1:2:1', 'has no unit'],
  ['0,7V', 'has no unit'],
  ['1V:2V:1mA', 'measures current'],
  ['1V:200V:1V', 'out of range'],
])('"%s" is refused', (text, problem) => {
  expect(() => valuesOf(text)).toThrow(new RegExp(`^hv.voltage: .*${problem}`));
});

test('the last axis changes fastest, and the number of points is limited', () => {
  const axis = (...values) => ({ path: 'p', unit: '', values });
  expect(combinations([axis(1, 2), axis(3, 4)]).join(' ')).toBe('1,3 1,4 2,3 2,4');
  expect(() => combinations(Array(4).fill(axis(...Array(999).keys())))).toThrow('more than 1000');
});
