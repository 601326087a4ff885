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

test('bare values take the unit that fits, and a comma is read in the one way that does', () => {
  const threshold = { type: 'number', unit: 'V', min: 0.4, max: 1.2, value: 0.73 };
  for (const text of [
    '0.70:0.72:0.01',
    '700:720:10mv',
    '0.70:0.72:10mV',
    '0,70V:0,72V:0,01V',
    '0,7; 0,71; 0,72',
    '0.7 0.71 0.72',
    '0.7,0.71,0.72',
  ]) {
    expect(valuesOf(text, threshold), text).toEqual([0.7, 0.71, 0.72]);
  }
  expect(valuesOf('0,735 V', threshold)).toEqual([0.735]);
  expect(valuesOf('-10,-20,-40')).toEqual([-10, -20, -40]);
  expect(valuesOf('[0 15 0], [0deg,0deg,0deg]', { type: 'numbers', unit: 'deg' })).toEqual([
    '[0deg, 15deg, 0deg]',
    '[0deg,0deg,0deg]',
  ]);
  // The console shows this one in uA, and the command line in A.
  expect(() => valuesOf('1, 2', { type: 'number', unit: 'A', value: 1e-5 })).toThrow('"1A, 2A" or "1uA, 2uA"');
});

test('a range of one point is taken where the unit of its step is beyond doubt', () => {
  expect([valuesOf('0.70V:0.75V:5V'), valuesOf('2:2:1'), valuesOf('10:20:40', { type: 'integer' })]).toEqual([
    [0.7],
    [2],
    [10],
  ]);
});

test('between numbers without a unit, a comma always separates', () => {
  expect(valuesOf('1,234', { type: 'integer' })).toEqual([1, 234]);
  expect(valuesOf('2,5', { type: 'number' })).toEqual([2, 5]);
  expect(valuesOf('2,5, 0x10,20:40:20', { type: 'number' })).toEqual([2, 5, 16, 20, 40]);
});

test.each([
  ['', 'no values'],
  ['1V:2V', 'not a range'],
  ['1V:2V:0V', 'step is zero'],
  ['0.70:0.75:5', 'step of 5V is larger than the whole range'],
  ['0.70V:0.75V:5', 'step of 5V is larger'],
  ['1V:2V:1e-300V', 'more than 1000 points'],
  ['0,7V', 'may mean "0.7V" or "0V, 7V"'],
  ['1,234', 'thousands, decimals or the next value'],
  ['-20:-80:500mV', 'may mean'],
  ['10,20,400', '400V is out of range'],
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
