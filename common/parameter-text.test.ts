import fc from 'fast-check';
import { expect, test } from 'vitest';
import { numberIn, parameterText, problemIn, unitIn, withUnit } from './parameter-text.js';

const threshold = { type: 'number', unit: 'V', min: 0.4, max: 1.2 };

test('a value is shown in a multiple that people use, and reads back exactly', () => {
  expect([parameterText(1e-5, 'A'), parameterText(2e8, 'B'), parameterText(0, 'A')]).toEqual(['10uA', '200MB', '0A']);
  const values = fc.double({ min: -1e12, max: 1e12, noNaN: true }).map((value) => value + 0);
  const property = fc.property(values, fc.constantFrom('A', 'V', 'Hz', 'ns', 'mm', 'B'), (value, unit) => {
    const rounded = Number(value.toPrecision(12));
    expect(numberIn(parameterText(rounded, unit), { type: 'number', unit })).toBe(rounded);
  });
  fc.assert(property, { seed: 1 });
});

test('a bare number keeps the unit that the field was written in', () => {
  expect(withUnit(' 5', { type: 'number' }, unitIn('10uA'))).toBe('5uA');
  expect(withUnit('[1, 2cm, -3]', { type: 'numbers' }, unitIn('0mm, 0mm, 1e2mm'))).toBe('1mm, 2cm, -3mm');
  expect([unitIn('1e5'), unitIn('20'), unitIn('')]).toEqual([undefined, undefined, undefined]);
});

test('a typed value is refused with a remedy', () => {
  expect(problemIn('725 mV', threshold)).toBeUndefined();
  expect(problemIn('7.25V', threshold)).toBe('7.25V is out of range. Give 0.4V to 1.2V.');
  expect(problemIn('0,7V', threshold)).toContain('decimal point');
  expect(problemIn('0.7A', threshold)).toContain('measures current');
  expect(problemIn('2.5', { type: 'integer' })).toContain('whole number');
});
