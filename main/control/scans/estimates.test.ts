import { expect, test } from 'vitest';
import { correctedEfficiency } from '../../../common/statistics/corrected-efficiency.js';
import { poissonInterval } from '../../../common/statistics/poisson.js';
import { proposeWorkingPoint } from '../../../common/procedures/working-point.js';
import { Random } from '../../simulation/random.js';

test.each([
  [0.99, 0],
  [0.9, 0.3],
  [0.3, 0.5],
  [0, 0.2],
])('the interval covers an efficiency of %f when noise matches %f of the tracks', (truth, chance) => {
  const random = new Random(1);
  const estimates = Array.from({ length: 300 }, () => {
    const counts = { total: 1000, matched: 0, accidental: 0 };
    for (let track = 0; track < counts.total; track++) {
      if (random.uniform() < truth || random.uniform() < chance) counts.matched++;
      if (random.uniform() < chance) counts.accidental++;
    }
    return correctedEfficiency(counts);
  });
  const covered = estimates.filter(({ interval: [low, high] }) => low <= truth && truth <= high).length / 300;
  expect(covered).toBeGreaterThan(0.62);
  expect(covered).toBeLessThan(0.9);
});

test('no tracks are no data, and Poisson intervals are those of the tables', () => {
  expect(correctedEfficiency({ total: 0, matched: 0, accidental: 0 })).toBeNull();
  // Gehrels, "Confidence limits for small numbers of events in astrophysical data".
  expect(poissonInterval(3)).toEqual([expect.closeTo(1.367, 2), expect.closeTo(5.918, 2)]);
});

const scanOf = (path, results) => ({
  ...{ plane: 'dut', axes: [{ path }], request: { maxNoiseHz: 1 }, maxMissedShare: 0.001 },
  points: results.map((result) => ({ status: 'done', result })),
});

test('the working point is the quietest of the most efficient points within the noise limit', () => {
  const point = (value, noiseHz) => ({
    efficiency: { value, interval: [value - 0.001, value + 0.001] },
    noise: { value: noiseHz },
    figures: [],
  });
  const points = [point(0.9, 0.001), point(0.9945, 0.01), point(0.995, 0.5), point(0.999, 20)];
  expect(proposeWorkingPoint(scanOf('dut.threshold', points)).index).toBe(1);
  expect(proposeWorkingPoint(scanOf('dut.threshold', points.slice(3))).index).toBeNull();

  const unmeasured = points.map((one) => ({ ...one, noise: null }));
  expect(proposeWorkingPoint(scanOf('dut.threshold', [points[0], unmeasured[3]])).index).toBe(0);
  expect(proposeWorkingPoint(scanOf('dut.threshold', unmeasured))).toMatchObject({
    index: 3,
    isCompromise: true,
    reason: expect.stringContaining('Noise was not measured'),
  });
});

test('the operating point has the lowest latency at full throughput, without drops or misses', () => {
  const point = (eventRateHz, p99, more) => ({
    performance: { eventRateHz, latencyMs: { p99 }, droppedShare: 0, missedShare: 0, ...more },
  });
  const points = [
    point(1e6, 1, { droppedShare: 0.1 }),
    point(5e5, 2),
    point(0.99e6, 5),
    point(1e6, 4, { missedShare: 0.01 }),
    point(1e6, 9),
  ];
  expect(proposeWorkingPoint(scanOf('trigger.batch_events', points)).index).toBe(2);
  expect(proposeWorkingPoint(scanOf('trigger.batch_events', [points[0], points[3]]))).toMatchObject({
    index: 1,
    isCompromise: true,
  });
});
