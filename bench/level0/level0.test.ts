import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runCommand } from '../../main/cli/cli.fixture.js';
import { loadSetup } from '../../main/setup/load-setup.js';
import { withParameter } from '../../main/setup/parameters.js';
import { scratchFolder } from '../../main/test-data.fixture.js';
import { mediansOf } from '../live/medians.js';
import { settingsAt } from './level0.js';
import { RATE_STEPS_HZ, searchRate } from './search.js';
import { formatVerdict } from './text.js';
import { judge } from './trial.js';

const LAG = { p50Ms: 0.01, p99Ms: 0.02, p999Ms: 0.05, maxMs: 2, overDeadlinePercent: 0.01, skippedS: 0 };
const OUTSIDE = { decisions: 1000, latency_p50: 0.4, latency_p99: 0.5, latency_p999: 0.7, latency_max: 3 };
const GOOD = {
  status: 'complete',
  packets: { sent: 40, received: 40 },
  dropped: {},
  events: 1000,
  insideMs: { total: [0.3, 0.4, 0.6, 1] },
  outside: OUTSIDE,
  lag: LAG,
  emulator: { particles: 1000, skippedS: 0 },
};
const LATE = { outside: { ...OUTSIDE, latency_p999: 1.5 } };
const LAGGING = { lag: { ...LAG, p999Ms: 0.8 } };

test.each([
  ['all is in time', {}, 'kept'],
  ['a lagging emulator still left enough time', LAGGING, 'kept'],
  ['decisions are late', LATE, 'engine'],
  ['a packet is lost', { packets: { sent: 40, received: 39 } }, 'engine'],
  ['a fragment is dropped', { dropped: { 'merging: late': 1 } }, 'engine'],
  ['a decision is missing', { outside: { ...OUTSIDE, decisions: 999 } }, 'engine'],
  ['no decision came', { outside: { decisions: 0, latency_p50: null }, events: 0 }, 'engine'],
  ['the lag made decisions late', { ...LATE, ...LAGGING }, 'emulator'],
  ['beam was left out', { emulator: { particles: 1000, skippedS: 0.1 } }, 'emulator'],
  ['the meter dropped decisions', { outside: { ...OUTSIDE, decisions: 900, dropped_packets: 1 } }, 'emulator'],
  ['both are late', { ...LATE, ...LAGGING, insideMs: { total: [1, 1, 1.2, 2] } }, 'both'],
])('a run is judged when %s', (_, changes, outcome) => {
  expect(judge({ ...GOOD, ...changes }, 1e6, 1).outcome).toBe(outcome);
});

test('the search closes in on any limit to 15 %, in a bounded number of runs', async () => {
  const isFound = async (limitHz: number): Promise<void> => {
    let runs = 0;
    const found = await searchRate((rateHz) => (runs++, Promise.resolve(rateHz <= limitHz ? 'kept' : 'engine')));
    expect(found.highestRateHz).toBeLessThanOrEqual(limitHz);
    expect(found.limit.rateHz).toBeGreaterThan(limitHz);
    expect(found.limit.rateHz / found.highestRateHz).toBeLessThanOrEqual(1.15);
    expect(runs).toBeLessThanOrEqual(12);
  };
  const limitsHz = fc.integer({ min: 400, max: 760 }).map((exponent) => 10 ** (exponent / 100));
  await fc.assert(fc.asyncProperty(limitsHz, isFound), { seed: 1 });
});

test('a rate that the emulator missed gets one more run, and the verdict names the limit', async () => {
  const outcomes = ['emulator', 'kept'];
  const found = await searchRate(() => Promise.resolve(outcomes.shift() ?? 'emulator'));
  expect(found).toMatchObject({ highestRateHz: 1e4, limit: { by: 'emulator' } });
  expect(formatVerdict({ ...found, deadlineMs: 1, adapter: 'H100' })).toMatch(
    /^level0 on H100: a deadline of 1 ms is kept up to 10 kHz.\nAt 11 kHz the emulator was the limit, not the engine/,
  );
  expect(await searchRate(() => Promise.resolve('kept'))).toEqual({ highestRateHz: 4e7, limit: null });
});

test.each([0.01, 1, 10_000])('every rate has a valid setup for a deadline of %d ms', (deadlineMs) => {
  for (const rateHz of RATE_STEPS_HZ) {
    const changes = Object.entries(settingsAt(rateHz, { deadlineMs, seed: 1 }));
    const setup = changes.reduce((sum, [path, text]) => withParameter(sum, path, text), loadSetup('na62-rich'));
    expect([setup.simulation.beamRateHz, setup.trigger.deadlineMs]).toEqual([rateHz, deadlineMs]);
  }
});

test('medians are taken figure by figure', () => {
  const runs = [
    { status: 'complete', ms: [1, 9], dropped: { full: 7 }, lag: null },
    { status: 'complete', ms: [3, 7], dropped: {}, lag: null },
    { status: 'incomplete', ms: [2, 8], dropped: {}, lag: null },
  ];
  expect(mediansOf(runs)).toEqual({ status: ['complete', 'incomplete'], ms: [2, 8], dropped: { full: 0 }, lag: null });
});

test('the command takes real runs, and says so when no rate keeps the deadline', async () => {
  const words = ['bench', 'level0', '--backend', 'cpu', '--deadline', '10us', '--duration', '0.2s', '--json'];
  const { status, stdout, stderr } = await runCommand(scratchFolder(), ...words);
  expect([status, stderr]).toEqual([0, expect.stringContaining('no rate keeps a deadline of 0.01 ms')]);
  const [result] = JSON.parse(stdout);
  expect(result).toMatchObject({ name: 'level0', backend: 'cpu', highestRateHz: null, limit: { rateHz: 1e4 } });
  expect(result.trials[0].lag.maxMs).toBeGreaterThan(0);
});

test.each([
  [['level0', '--deadline', '1V'], '--deadline'],
  [['hit-count', '--deadline', '1ms'], 'only level0 takes it'],
  [['level0', 'rings'], 'there is none of that name'],
])('bench %j is refused before anything runs', async (words, message) => {
  const { status, stdout, stderr } = await runCommand(scratchFolder(), 'bench', ...words);
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)]);
});
