import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { connectionTo } from '../../campaign/store/connection.js';
import { SUPERVISION_SCHEMA } from '../../campaign/store/supervision-schema.js';
import { TrendStore } from '../../campaign/store/trend-store.js';
import { presetWith, SimulatedShift } from '../alarms/simulated-shift.fixture.js';
import { beamGaps } from './beam-time-gaps.js';
import { accountTime } from './beam-time.js';

/** Of one run, in a report that by default covers just that. */
function goodS(samples, [startedAtMs, endedAtMs], span = [startedAtMs, endedAtMs]) {
  const database = new Database(':memory:');
  database.exec(SUPERVISION_SCHEMA);
  const trends = new TrendStore(connectionTo(database));
  for (const { atMs, value } of samples)
    trends.add(Math.round(atMs), [{ path: 'run.beam', title: '', unit: '', value }]);
  return accountTime(span, [{ startedAtMs, endedAtMs, endReason: 'hand' }], beamGaps(trends, span), []).goodS;
}

/** Good beam time less the emulator's true beam time. */
async function excessS(changes, act) {
  const shift = await SimulatedShift.open(presetWith({ 'simulation.beam_rate': '300Hz', ...changes }));
  const fromMs = shift.wallMs;
  await act(shift);
  const samples = shift.samples.filter(({ path }) => path === 'run.beam');
  return { excessS: goodS(samples, [fromMs, shift.wallMs]) - shift.trueBeamS, trueS: shift.trueBeamS };
}

test.each([
  [300, 0.15],
  [20, 0.8],
])('at %i Hz, a gap in the beam costs its length to %f s', async (rateHz, toleranceS) => {
  const gapsS = [1.3, 2.1, 4.4, 7.7, 3.2];
  const result = await excessS({ 'simulation.beam_rate': `${rateHz}Hz` }, async (shift) => {
    await shift.pass(6);
    for (const gapS of gapsS) {
      shift.inject({ kind: 'beam-loss' });
      await shift.pass(gapS);
      shift.clear();
      await shift.pass(5.35);
    }
  });
  expect(Math.abs(result.excessS) / gapsS.length).toBeLessThan(toleranceS);
});

test.each([
  [1, 1],
  [4.8, 9.6],
  [2, 1.2],
])('with spills of %f s and pauses of %f s, good beam time is the true one', async (onS, offS) => {
  const spills = { 'simulation.spill_on': `${onS}s`, 'simulation.spill_off': `${offS}s` };
  const result = await excessS(spills, async (shift) => {
    await shift.pass(57);
    // The last seconds of a run go by the last sample.
    shift.inject({ kind: 'beam-loss' });
    await shift.pass(6);
  });
  expect(Math.abs(result.excessS / result.trueS)).toBeLessThan(0.04);
});

test('a run without beam has no good time', async () => {
  expect(await excessS({ 'simulation.beam_rate': '0Hz' }, (shift) => shift.pass(9))).toEqual({ excessS: 0, trueS: 0 });
});

test("the 0s and 1s of release 0.1.0 give the same time in a week's report as in the run's", () => {
  const startMs = Date.UTC(2026, 0, 8);
  // Two samples in five have beam, so no interval of a week's report has it for half of the time.
  const samples = Array.from({ length: 1800 }, (_, at) => ({
    atMs: startMs + 2000 * (at + 1),
    value: Number(at % 5 < 2),
  }));
  const run = [startMs, startMs + 3_600_000];
  for (const days of [0, 7, 90]) {
    expect(goodS(samples, run, [run[0] - days * 86_400_000, run[1]]) / 3600).toBeCloseTo(0.4, 2);
  }
});
