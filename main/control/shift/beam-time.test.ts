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
