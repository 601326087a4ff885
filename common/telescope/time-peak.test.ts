import { expect, it } from 'vitest';
import { timePeak } from './time-peak.js';

const AXIS = { title: 't', bins: 400, min: -400, max: 400 };
const filled = (countAt) => Array.from({ length: 400 }, (_, bin) => countAt(2 * bin - 399));

it('finds a peak over chance pairs, and the share that a window cuts', () => {
  const peak = timePeak(
    AXIS,
    filled((timeNs) => 30 + 1000 * Math.exp(-0.5 * ((timeNs - 60) / 20) ** 2)),
  );
  expect(peak.meanNs).toBeCloseTo(60, 0);
  expect(peak.rmsNs).toBeCloseTo(20, 0);
  expect(peak.background).toBeCloseTo(30, 1);
  // One sigma above the mean.
  expect(peak.cutShare(80)).toBeCloseTo(0.159, 2);
});

it('sees no peak in a flat or an empty histogram', () => {
  expect(
    timePeak(
      AXIS,
      filled((timeNs) => 100 + (Math.abs(timeNs) % 7)),
    ),
  ).toBeUndefined();
  expect(
    timePeak(
      AXIS,
      filled(() => 0),
    ),
  ).toBeUndefined();
});
