import { expect, onTestFinished, test, vi } from 'vitest';
import { stopClock } from '../runtime/clock.fixture.js';
import { DeviceLink } from './device-link.js';

test('a device at rest is polled less often, but not in a run, with an alarm or after a call', async () => {
  stopClock();
  const conditions = [];
  const device = { connect: async () => {}, disconnect: async () => {}, poll: vi.fn(async () => ({ conditions })) };
  const link = new DeviceLink('hv', 'supply', device, {
    timeoutMs: 60_000,
    pollMs: 500,
    firstRetryMs: 1,
    longestRetryMs: 1,
  });
  onTestFinished(() => link.close());
  const pollsIn = async (periods) => {
    await vi.advanceTimersByTimeAsync(0);
    device.poll.mockClear();
    await vi.advanceTimersByTimeAsync(500 * periods);
    return device.poll.mock.calls.length;
  };
  await pollsIn(12);
  expect(await pollsIn(8)).toBe(2);
  link.isInRun = true;
  expect(await pollsIn(8)).toBe(8);
  link.isInRun = false;
  conditions.push({ code: 'leakage' });
  expect(await pollsIn(8)).toBe(8);
  conditions.pop();
  await link.call('be set', async () => {});
  expect(await pollsIn(8)).toBe(8);
});
