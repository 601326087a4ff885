import { expect, test } from 'vitest';
import { clopperPearson } from '../../../common/statistics/clopper-pearson.js';
import { correctedEfficiency } from '../../../common/statistics/corrected-efficiency.js';
import { IS_LONG } from '../live-engine.fixture.js';
import { scanningEngine } from './scans.fixture.js';

const CONFIDENCE = 0.999;
const isInside = (value, [low, high]) => low <= value && value <= high;

/** Each point of a scan with 5000 tracks a point, beside what the emulator really did in its run. */
async function scanWithTruth(vary, changes = {}) {
  const { engine, add, settled, truth } = await scanningEngine({
    changes: { 'simulation.beam_rate': '30kHz', ...changes },
  });
  const truths = new Map();
  engine.services.live.changes.on('change', () =>
    truth().then((found) => found.isRunning || truths.set(found.run, found)),
  );
  const { status, points } = await settled(await add(vary, { tracks: 5000 }), 1_000_000);
  expect(status).toBe('complete');
  return points.map(({ values, result: { run, efficiency, noise, doubt } }) => {
    const { planes, elapsedS, skippedS } = truths.get(run);
    const { crossed, detected, noiseHits } = planes[2];
    const interval = correctedEfficiency(efficiency, CONFIDENCE).interval;
    const real = { efficiency: detected / crossed, noiseHz: noiseHits / 1280 / elapsedS };
    if (IS_LONG)
      console.log(JSON.stringify({ values, real, ...efficiency, interval, noise: noise.value, skippedS, doubt }));
    return { efficiency, noise, interval, real };
  });
}

test("the true efficiency lies inside every point's 99.9 % interval", { timeout: 1_000_000 }, async () => {
  const values = IS_LONG ? '0.60V:0.68V:20mV, 0.700V:0.770V:0.005V' : '0.66V, 0.745V';
  const points = await scanWithTruth({ 'dut.threshold': values });
  expect(points).toHaveLength(IS_LONG ? 20 : 2);
  for (const { efficiency, interval, real } of points) {
    expect(efficiency.total).toBeGreaterThanOrEqual(5000);
    expect(isInside(real.efficiency, interval), `${real.efficiency} in ${interval}`).toBe(true);
  }

  const quiet = points.filter(({ real }) => real.noiseHz === 0);
  const noisy = points.filter(({ noise }) => noise.hits > 2000);
  expect(quiet, 'the highest threshold has no noise').toContain(points[0]);
  expect(noisy, 'the lowest has enough to measure').toContain(points.at(-1));
  // The beam gives each pixel 20 Hz, which must not pass for noise.
  for (const { noise } of quiet) expect(noise.hits).toBeLessThan(5);
  for (const { noise, real } of noisy) expect(Math.abs(noise.value / real.noiseHz - 1)).toBeLessThan(0.1);
});

test(
  'where noise stands in for missing hits, only the corrected efficiency is true',
  { timeout: 1_000_000 },
  async () => {
    const wide = { 'pipeline.match_x': '3mm', 'pipeline.match_y': '3mm', 'pipeline.time_window': '400ns' };
    const [{ efficiency, interval, real }] = await scanWithTruth(
      { 'dut.threshold': '0.75V' },
      { ...wide, 'hv.voltage': '0V' },
    );
    expect(isInside(real.efficiency, clopperPearson(efficiency.matched, efficiency.total, CONFIDENCE))).toBe(false);
    expect(isInside(real.efficiency, interval), `${real.efficiency} in ${interval}`).toBe(true);
  },
);
