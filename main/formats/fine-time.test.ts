import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROPERTY } from './eudaq/eudaq.fixture.js';
import { fineTimeNs, fineTimeWord, withFineTime } from './fine-time.js';

test('a time comes back to a sixteenth of a ns, under any event number and offset', () => {
  const [events, steps] = [
    fc.integer({ min: -5, max: 2 ** 32 - 1 }),
    fc.integer({ min: 1 - 2 ** 19, max: 2 ** 19 - 1 }),
  ];
  const property = fc.property(events, steps, fc.integer({ min: -1e12, max: 1e12 }), (event, step, offsetNs) => {
    const timeNs = step / 16 - offsetNs;
    const clock = withFineTime(event, timeNs, offsetNs);
    expect(Math.floor(clock + 0.5)).toBe(event);
    expect([fineTimeWord(clock, offsetNs), fineTimeNs(clock, offsetNs)]).toEqual([2 ** 19 + step, timeNs]);
  });
  fc.assert(property, { ...PROPERTY, numRuns: 10 * PROPERTY.numRuns });
});

test('a time that does not fit is left out, and its event stays', () => {
  const clocks = [withFineTime(7, NaN, 0), withFineTime(7, 32_000, 768), withFineTime(2 ** 32, 5, 0)];
  expect(clocks).toEqual([7, 7, 2 ** 32]);
  expect([fineTimeWord(7, 100), fineTimeNs(7, 100)]).toEqual([0, NaN]);
});
