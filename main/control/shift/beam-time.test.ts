import fc from 'fast-check';
import { expect, test } from 'vitest';
import { accountTime } from './beam-time.js';

const run = (startS, endS, endReason = 'hand', discarded = undefined) => ({
  startedAtMs: 1000 * startS,
  endedAtMs: 1000 * endS,
  endReason,
  discarded,
});

test('every second of a shift has one cause', () => {
  const runs = [run(-50, 100), run(120, 300, 'fault'), run(400, 450, 'hand', 'Run marked bad'), run(900, 2000)];
  const alarms = [
    { severity: 'error', code: 'silent-plane', sinceMs: 190_000, clearedAtMs: 350_000 },
    { severity: 'warning', code: 'noisy-pixels', sinceMs: 0, clearedAtMs: null },
  ];
  expect(accountTime([0, 1_000_000], runs, [[160_000, 200_000]], alarms)).toEqual({
    goodS: 100 + 40 + 100,
    lost: [
      { cause: 'No run', lostS: 20 + 450 },
      { cause: 'Error alarm: silent plane', lostS: 100 },
      { cause: 'No run, after a fault', lostS: 100 },
      { cause: 'Run marked bad', lostS: 50 },
      { cause: 'No beam', lostS: 40 },
    ],
  });
});

test('good and lost time add up to the shift, however runs and gaps overlap', () => {
  const span = fc
    .tuple(fc.integer({ min: -20, max: 120 }), fc.nat(60))
    .map(([fromS, lengthS]) => [fromS, fromS + lengthS]);
  const property = fc.property(fc.array(span), fc.array(span), (runs, gaps) => {
    const noBeam = gaps.map((gap) => gap.map((timeS) => 1000 * timeS));
    const { goodS, lost } = accountTime(
      [0, 100_000],
      runs.map(([fromS, toS]) => run(fromS, toS)),
      noBeam,
      [],
    );
    expect(lost.reduce((sum, { lostS }) => sum + lostS, goodS)).toBe(100);
  });
  fc.assert(property, { seed: 1 });
});

test('a gap that lacked beam for a share of its time loses that share, whatever else the time was', () => {
  const alarms = [{ severity: 'error', code: 'hv-trip', sinceMs: 60_000, clearedAtMs: 80_000 }];
  expect(accountTime([0, 100_000], [run(0, 80)], [[40_000, 100_000, 0.25]], alarms)).toEqual({
    goodS: 40 + 15,
    lost: [
      { cause: 'No run', lostS: 20 },
      { cause: 'Error alarm: hv trip', lostS: 15 },
      { cause: 'No beam', lostS: 10 },
    ],
  });
});

test('a week is accounted for with a few looks at each alarm and gap, however many runs it has', () => {
  const WEEK_S = 604_800;
  const every = (periodS, make) => Array.from({ length: WEEK_S / periodS }, (_, index) => make(index * periodS));
  let looks = 0;
  const counting = (item) => new Proxy(item, { get: (target, key) => (looks++, target[key]) });
  const runs = every(120, (startS) => run(startS, startS + 100));
  const gaps = every(10, (startS) => counting([1000 * (startS + 4), 1000 * (startS + 10)]));
  const alarms = every(60, (startS) =>
    counting({ severity: 'error', code: 'packet-loss', sinceMs: 1000 * startS, clearedAtMs: 1000 * (startS + 10) }),
  );
  expect(accountTime([0, 1000 * WEEK_S], runs, gaps, alarms)).toEqual({
    goodS: 32 * runs.length,
    lost: [
      { cause: 'No beam', lostS: 60 * runs.length },
      { cause: 'No run', lostS: 20 * runs.length },
      { cause: 'Error alarm: packet loss', lostS: 8 * runs.length },
    ],
  });
  expect(looks).toBeLessThan(20 * (gaps.length + alarms.length));
});
