import { expect, test } from 'vitest';
import { thresholdOf, verdictOf } from './read-back.js';

const word = (value) => verdictOf({ isConnected: true, unit: 'V', ...value }).word;

test('a DAC is verified only by its very code, and a supply within its accuracy', () => {
  expect(word({ requested: 0.73004, applied: 0.73, readBack: 0.73, code: 5840 })).toBe('verified');
  expect(word({ requested: 0.73, applied: 0.73, readBack: 0.730125, code: 5841 })).toBe('differs');
  expect(word({ requested: -85, applied: -85, readBack: -84.98 })).toBe('verified');
  expect(word({ requested: -85, applied: -85, readBack: -60 })).toBe('differs');
  expect(word({ requested: -85, applied: -40, readBack: -40 })).toBe('off target');
  expect(word({ requested: -85, applied: -85, readBack: -85, isConnected: false })).toBe('no link');
  expect(word({ requested: 3, applied: 3, readBack: null, unit: 'pixels' })).toBe('differs');
  expect(word({ requested: 3, applied: 3, readBack: null, isWriteOnly: true })).toBe('sent');
});

test("a threshold's height follows the chip's polarity", () => {
  const dacs = { threshold: { stepV: 0.001 }, baseline: { stepV: 0.001 } };
  expect(thresholdOf({ ...dacs, thresholdPolarity: 'negative' }, 0.7304, 0.8)).toEqual({ code: 730, heightMv: 70 });
  expect(thresholdOf({ ...dacs, thresholdPolarity: 'positive' }, 0.73, 0.8).heightMv).toBe(-70);
});
