import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bareUnitOver, numberIn, parameterText, problemIn, understoodText } from './parameter-text.js';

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

const SHAPES = {
  threshold,
  momentum: { type: 'number', unit: 'GeV' },
  current: { type: 'number', unit: 'A' },
  count: { type: 'integer' },
  position: { type: 'numbers', unit: 'mm', min: -1e6, max: 1e6 },
};
const entered = (name, shown, typed) => understoodText(typed, SHAPES[name], bareUnitOver(SHAPES[name], shown));

test.each([
  ['momentum', '5GeV', '500MeV', '500MeV'],
  ['momentum', '5GeV', '1e3', '1000GeV'],
  ['threshold', '0.73V', '0,735 V', '0.735V'],
  ['threshold', '0.73V', '739mv', '739mV'],
  ['threshold', '730mV', '0,7', '0.7mV'],
  ['threshold', '5x', '0.7', '0.7V'],
  ['current', '10uA', ' 5', '5uA'],
  ['count', '1e6', '200\u202f000', '200000'],
  ['count', '', '200.00', '200'],
  ['count', '', '2,0', '2'],
  ['count', '', '1.250e3', '1250'],
  ['count', '', '0x1e3', '0x1e3'],
  ['position', '200um, 0mm, 80mm', '0.2, 0, 80', '0.2mm, 0mm, 80mm'],
  ['position', '200um, 0um, 80um', '0.2, 0, 80', '0.2um, 0um, 80um'],
  ['position', '0mm, 0mm, 1e2mm', '[1, 2cm, -3]', '1mm, 2cm, -3mm'],
  ['position', '0.2, 0, 8cm', '0.2, 0, 80', '0.2mm, 0mm, 80mm'],
  ['threshold', '0,7mV', '730', '730mV'],
  ['position', '', '0 0 80', '0mm, 0mm, 80mm'],
  ['position', '', '100 200 300', '100mm, 200mm, 300mm'],
  ['position', '', '0,0,80', '0mm, 0mm, 80mm'],
  ['position', '', '0 0 8 cm', '0mm, 0mm, 8cm'],
  ['position', '', '0,5 -1,5 80', '0.5mm, -1.5mm, 80mm'],
  ['position', '', '0,5; 0; 80', '0.5mm, 0mm, 80mm'],
  ['position', '', '0,5mm, 0mm, 80mm', '0.5mm, 0mm, 80mm'],
])('in a %s that shows "%s", "%s" is understood as "%s"', (name, shown, typed, understood) => {
  expect(entered(name, shown, typed)).toBe(understood);
});

test.each([
  ['momentum', '1,234'],
  ['count', '200.000'],
  ['threshold', '0 0 80'],
  ['position', '0,2, 0, 80'],
  ['position', '100, 200, 300um'],
  ['position', '1,234mm, 0mm, 80mm'],
])('in a %s, "%s" is not guessed at', (name, typed) => {
  expect(entered(name, '', typed)).toBe(typed);
  expect(problemIn(typed, SHAPES[name])).toBeDefined();
});

test('a typed value is refused with a remedy', () => {
  expect(problemIn('725 mV', threshold)).toBeUndefined();
  expect(problemIn('7.25V', threshold)).toBe('7.25V is out of range. Give 0.4V to 1.2V.');
  expect(problemIn('1,200V', threshold)).toContain('Write 1200V or 1.200V');
  expect(problemIn('1,234', { type: 'integer' })).toContain('thousands or decimals');
  expect(problemIn('0.7A', threshold)).toContain('measures current');
  expect(problemIn('2.5', { type: 'integer' })).toContain('whole number');
});

test.each([
  ['200.000', 'Write 200000 or 200.'],
  ['200,000', 'Write 200000 or 200.'],
  ['1.234', 'Write 1234.'],
])('a count of %s is ambiguous, and no decimals are suggested', (typed, remedy) => {
  expect(problemIn(typed, SHAPES.count)?.split('thousands or decimals. ')[1]).toBe(remedy);
  expect(problemIn(typed.replace(',', '.'), { type: 'number' })).toBeUndefined();
});

test.each([
  ['0,2, 0, 80', 'may mean "0.2mm, 0mm, 80mm" or "0mm, 2mm, 0mm, 80mm"'],
  ['0.2, 0, 8cm', 'may mean "0.2mm, 0mm, 8cm" or "0.2cm, 0cm, 8cm"'],
  ['0.2, 0, 8V', 'measures voltage'],
  ['0.2, 0, 80', 'has no unit'],
])('a position field that holds "%s" tells the real cause', (text, cause) => {
  expect(problemIn(text, SHAPES.position, bareUnitOver(SHAPES.position, text))).toContain(cause);
});

test.each([
  [threshold, '0.4V'],
  [{ type: 'number', unit: 'A', min: 1e-9, max: 1.05 }, '1nA'],
  [{ type: 'number', unit: 'V', min: -90, max: -10 }, '-10V'],
  [{ type: 'number', unit: 'GeV' }, '2.5GeV'],
  [{ type: 'integer', min: 0, max: 63 }, '12, without a unit'],
  [{ type: 'integer', min: 1, max: 7 }, '1, without a unit'],
])('the example for a text that is no number suits %j', (shape, example) => {
  expect(problemIn('abc', shape)).toContain(`Write it like ${example}.`);
});
