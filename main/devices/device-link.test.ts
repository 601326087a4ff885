import { expect, onTestFinished, test, vi } from 'vitest';
import { DeviceLink } from './device-link.js';

// Each pause between polls lasts until the test ends it.
const pauses = vi.hoisted(() => []);
vi.mock('node:timers/promises', () => ({
  setTimeout: (_ms, _value, { signal }) =>
    new Promise((resolve) => {
      pauses.push(resolve);
      if (signal.aborted) resolve();
      signal.onabort = resolve;
    }),
}));

test('a device at rest is polled less often, but not in a run, with an alarm or after a call', async () => {
  const conditions = [];
  const device = { connect: async () => {}, disconnect: async () => {}, poll: vi.fn(async () => ({ conditions })) };
  const link = new DeviceLink('hv', 'supply', device, {
    timeoutMs: 60_000,
    pollMs: 1,
    firstRetryMs: 1,
    longestRetryMs: 1,
  });
  onTestFinished(() => link.close());
  const pollsIn = async (periods) => {
    await new Promise(setImmediate);
    device.poll.mockClear();
    for (let period = 0; period < periods; period++) {
      pauses.shift()();
      await new Promise(setImmediate);
    }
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
