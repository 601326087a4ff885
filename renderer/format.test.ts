import { expect, it } from 'vitest';
import { formatEfficiency, formatFixed, formatRate, formatTick } from './format.js';

it('tells no tracks from no efficiency, and never rounds up to 100 %', () => {
  expect(formatEfficiency({ matched: 0, total: 0 })).toBe('no data');
  expect(formatEfficiency({ matched: 0, total: 5 })).toBe('0.00 %');
  expect(formatEfficiency({ matched: 999_999, total: 1_000_000 })).toBe('99.99 %');
  expect(formatEfficiency({ matched: 7, total: 7 })).toBe('100.00 %');
});

it('picks the prefix of a rate after rounding', () => {
  expect([0, 0.25, 999.7, 4321, 5e6].map(formatRate)).toEqual(['0 Hz', '0.250 Hz', '1.00 kHz', '4.32 kHz', '5.00 MHz']);
});

it('shows neither a negative zero nor rounding noise', () => {
  expect(formatFixed(-0.004, 1)).toBe('0.0');
  expect([0.1 + 0.2, -25_000, 0.00001].map(formatTick)).toEqual(['0.3', '−25k', '1e-5']);
});
