import { describe, expect, it, vi } from 'vitest';
import { DeviceLink } from '../device-link.js';
import { bench, expectNoJump, type Model, MODELS } from './bias.fixture.js';
import { leave, never, until } from './supplies.fixture.js';

const [, emulating, k2410] = MODELS;

async function biased(model: Model, settings: object = {}) {
  const parts = await bench(model, settings);
  await parts.device.connect();
  await parts.device.powerUp(never());
  parts.output.history.length = parts.lines.length = 0;
  return parts;
}

/** From now on the instrument refuses a query, or says nothing at all to a line that holds it. */
function spoil({ emulator }: Awaited<ReturnType<typeof bench>>, query: string, way: string): void {
  const run = emulator.run.bind(emulator);
  emulator.run = (line) =>
    way === 'ignores' && line.includes(query) ? undefined : run(line.replace(query, ':UNKNOWN?'));
}

/** Makes the last full read-back an old one. */
function passSeconds(seconds: number): void {
  const now = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => now() + 1000 * seconds);
}

describe.each(['refuses', 'ignores'])('a Keithley that %s', (way) => {
  it.each([':CALC1:STAT?', ':SOUR:VOLT:MODE?', ':SOUR:CLE:AUTO?', ':SOUR:VOLT:PROT?', ':READ?'])(
    '%s ramps down in steps',
    async (query) => {
      const parts = await biased(emulating, { timeoutS: 0.5 });
      spoil(parts, query, way);
      passSeconds(6);
      await parts.device.powerDown(never());
      expect(parts.output.settings).toMatchObject({ isOn: false, levelV: 0 });
      expectNoJump(parts.output, -85);
    },
  );

  it('a query stays connected, is not measured, alarms, ramps down while polled, and is not switched on', async () => {
    const parts = await bench(k2410, { timeoutS: 0.5, rampRateVPerS: 500 });
    const { device, emulator, output, lines, changed } = parts;
    leave(emulator, ':SOUR:VOLT -85;:OUTP ON', [output]);
    spoil(parts, ':SOUR:CLE:AUTO?', way);
    const timing = { timeoutMs: 20_000, pollMs: 5, firstRetryMs: 5, longestRetryMs: 5 };
    const link = new DeviceLink('unit', k2410.kind, device, timing);
    link.isConfigured = true;
    try {
      await link.call('be configured', () => device.configure(changed({})));
      expect(link.status.conditions).toMatchObject([
        { code: 'supply-unsafe', what: expect.stringContaining(':SOUR:CLE:AUTO?') },
      ]);
      await link.ramp('ramp down', (signal) => device.powerDown(signal), never());
      await expect(link.ramp('ramp up', (signal) => device.powerUp(signal), never())).rejects.toThrow(
        'not switched on',
      );
    } finally {
      await link.close();
    }
    expect([output.settings.isOn, lines.includes(':READ?')]).toEqual([false, false]);
    expectNoJump(output, -85);
  });

  it('a query still comes down at a trip', async () => {
    const parts = await biased(k2410, { timeoutS: 0.5 });
    spoil(parts, ':TRIG:COUN?', way);
    passSeconds(6);
    parts.output.trip();
    await parts.device.poll();
    await until(() => expect(parts.output.settings).toMatchObject({ isOn: false, levelV: 0 }));
  });
});

it.each([':CALC1:STAT?', ':SENS:RES:OCOM?', ':SOUR:VOLT:TRIG?'])(
  'a Keithley that does not know %s lacks that feature, and works',
  async (query) => {
    const parts = await bench(emulating);
    spoil(parts, query, 'refuses');
    await parts.device.connect();
    await parts.device.powerUp(never());
    expect(await parts.device.poll()).toMatchObject({ conditions: [], objections: [], readings: [{ value: -85 }, {}] });
    expect(parts.lines.filter((line) => line.includes(query))).toHaveLength(1);
  },
);

it.each(MODELS)('$kind $language is not read back in full at every poll or step', async (model) => {
  const { device, lines, changed, output } = await biased(model);
  const readBacks = (): number => lines.splice(0).filter((line) => line.includes(':FORM:DATA?')).length;
  for (let poll = 0; poll < 10; poll++) await device.poll();
  expect(readBacks()).toBeLessThanOrEqual(1);
  await device.apply(changed({ voltageV: -40 }));
  await until(() => expect(output.voltageV).toBe(-40));
  expect(readBacks()).toBeLessThanOrEqual(2);
  await device.powerDown(never());
  expect(readBacks()).toBeLessThanOrEqual(1);
});

it.each([':SOUR:CLE:AUTO ON', ':SENS:FUNC "RES";:SENS:RES:OCOM ON', ':SOUR:VOLT:TRIG -200', ':SOUR:VOLT:MODE LIST'])(
  'a reading right after %s, which would move the voltage, is not taken',
  async (commands) => {
    const { device, emulator, output } = await biased(k2410);
    leave(emulator, commands, []);
    expect([(await device.poll()).conditions[0]?.code, output.history]).toEqual(['supply-unsafe', []]);
    emulator.run(':READ?');
    expect(output.history).not.toEqual([]);
  },
);

it('any other setting is noticed after a few seconds, and on reconnecting', async () => {
  for (const notice of [() => passSeconds(6), (device) => device.connect()]) {
    const { device, emulator } = await biased(k2410);
    leave(emulator, ':CALC2:NULL:STAT ON', []);
    await notice(device);
    expect((await device.poll()).conditions).toMatchObject([{ code: 'supply-unsafe' }]);
  }
});

it('an output that somebody has just switched on is read back in full before it is measured', async () => {
  const { device, emulator, lines } = await bench(k2410);
  await device.connect();
  leave(emulator, ':TRIG:COUN 2500;:OUTP ON', []);
  expect([(await device.poll()).conditions[0]?.code, lines.includes(':READ?')]).toEqual(['supply-unsafe', false]);
});
