import { expect, test } from 'vitest';
import { formatMeasured, formatScientific, formatWithInterval } from './measured.js';

test('a value has as many decimals as two digits of its error', () => {
  expect([formatMeasured(12.3456, 0.0561), formatMeasured(4321.7, 123), formatMeasured(-0.001, 1.26)]).toEqual([
    '12.346 ± 0.056',
    '4322 ± 123',
    '0.0 ± 1.3',
  ]);
  expect(formatMeasured(1, 0)).toBe('1.000');
});

test('an uneven interval gives both sides, and small numbers an exponent', () => {
  expect(formatWithInterval(100, [99.82, 100])).toBe('100.00 +0.00 −0.18');
  expect(formatWithInterval(3e-8, [1.367e-8, 5.918e-8])).toBe('3.0e-8 +2.9e-8 −1.6e-8');
  expect([2.34e-11, 0.0234, 0].map((value) => formatScientific(value, 2))).toEqual(['2.3e-11', '0.023', '0']);
});
