import { describe, expect, it } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { KeithleyEmulator } from '../../simulation/supplies/keithley-emulator.js';
import { bench, expectNoJump, type Model, MODELS, SETTINGS } from './bias.fixture.js';
import { benchOf, kindOf, never, setupWith, until } from './supplies.fixture.js';

async function biased(model: Model) {
  const parts = await bench(model);
  await parts.device.connect();
  await parts.device.powerUp(never());
  parts.output.history.length = 0;
  return parts;
}

describe.each(MODELS)('$kind $language', (model) => {
  it('comes up from zero with its compliance set, although a stale level was left in it', async () => {
    const { device, output, lines } = await bench(model);
    output.set({ levelV: -200 });
    output.history.length = 0;
    await device.connect();
    expect((await device.poll()).objections).toEqual(['unit is off, and its working point is -85 V. Ramp up.']);
    await device.powerUp(never());
    expectNoJump(output, 0);
    expect(output.history.find(({ isOn }) => isOn)).toMatchObject({ levelV: 0, complianceA: 5e-6 });
    const report = await device.poll();
    expect(report).toMatchObject({ objections: [], conditions: [], ramp: undefined });
    expect(report.values[0]).toMatchObject({ path: 'unit.voltage', requested: -85, applied: -85, readBack: -85 });
    expect(report.readings[1].value! / output.currentA).toBeCloseTo(1, 5);
    await device.powerDown(never());
    expectNoJump(output, 0);
    expect(output.settings).toMatchObject({ isOn: false, levelV: 0 });
    expect(lines.join()).not.toContain('*RST');
  });

  it.each([
    ['on at another voltage', { isOn: true, levelV: -40 }],
    ['off with a stale level', { isOn: false, levelV: -150 }],
    ['in compliance', { isOn: true, levelV: -120, complianceA: 1e-6 }],
    ['drawing more than the new compliance', { isOn: true, levelV: -97.5, complianceA: 1e-3 }],
  ])('leaves a supply that is found %s as it is', async (_, found) => {
    const { output, restart, changed } = await bench(model);
    output.set(found);
    output.history.length = 0;
    for (const device of [restart(), restart()]) {
      await device.connect();
      await device.configure(changed({ voltageV: -60 }));
      await device.apply(changed({ voltageV: -60, rampStepV: 2 }));
      await device.verify();
      for (let poll = 0; poll < 5; poll++) expect((await device.poll()).objections).toHaveLength(1);
      await device.disconnect();
    }
    expect(output.history).toEqual([]);
  });

  it('keeps the voltage while its link is cut and restored 100 times', async () => {
    const { device, emulator, output, lines } = await biased(model);
    lines.length = 0;
    await device.poll();
    for (let cut = 0; cut < 100; cut++) {
      let linesLeft = cut % lines.length;
      emulator.onLine = () => linesLeft-- === 0 && emulator.cutLink();
      await expect(device.poll()).rejects.toThrow('127.0.0.1');
      await expect(device.connect()).rejects.toThrow('127.0.0.1');
      emulator.restoreLink();
      await device.connect();
      expect(await device.verify()).toBe(false);
    }
    expect(await device.poll()).toMatchObject({ objections: [], conditions: [] });
    expect([output.history, output.voltageV]).toEqual([[], -85]);
  }, 60_000);

  it('stops at compliance in a ramp, and comes down in steps', async () => {
    const { device, output } = await bench(model, {}, 50);
    await device.connect();
    await expect(device.powerUp(never())).rejects.toThrow('current limit of 5 µA at -55 V');
    expect(Math.min(...output.history.map(({ levelV }) => levelV))).toBe(-55);
    expectNoJump(output, 0);
    expect(output.settings.isOn).toBe(false);
  });

  it('latches a trip until the next power-up', async () => {
    const { device, output, changed } = await biased(model);
    output.trip();
    expect((await device.poll()).conditions).toMatchObject([
      { code: 'hv-trip', what: expect.stringContaining('ramping down') },
    ]);
    await until(() => expect(output.settings).toMatchObject({ isOn: false, levelV: 0 }));
    output.clearTrip();
    await device.connect();
    await device.configure(changed({}));
    await device.apply(changed({ voltageV: -70 }));
    await device.powerDown(never());
    expect((await device.poll()).conditions[0].what).toMatch(/It is off\.$/);
    expect(output.voltageV).toBe(0);
    await device.powerUp(never());
    expect([(await device.poll()).conditions, output.voltageV]).toEqual([[], -70]);
  });

  it('restores the compliance but not the voltage after a power cycle', async () => {
    const { device, emulator, output } = await biased(model);
    emulator.powerCycle();
    await device.connect();
    expect(await device.verify()).toBe(true);
    expect(output.settings).toEqual({ isOn: false, levelV: 0, complianceA: 5e-6 });
    expect((await device.poll()).conditions[0].what).toContain('went off');
  });
});

describe('a bias supply', () => {
  const [model] = MODELS;

  it('ramps from the voltage that it finds, no faster than its rate', async () => {
    const { device, output } = await bench(model, { rampRateVPerS: 100 });
    output.set({ isOn: true, levelV: -62 });
    output.history.length = 0;
    await device.connect();
    await device.powerUp(never());
    expect(output.history.map(({ voltageV }) => voltageV)).toEqual([-67, -72, -77, -82, -85]);
    expect(output.history[4].atMs - output.history[0].atMs).toBeGreaterThan(190);
  });

  it('reports progress, and holds where it is aborted', async () => {
    const { device, output } = await bench(model, { rampRateVPerS: 0.01 });
    const abort = new AbortController();
    await device.connect();
    const ramp = device.powerUp(abort.signal);
    await until(() => expect(output.voltageV).toBeLessThan(0));
    expect((await device.poll()).ramp).toMatchObject({ fromV: 0, toV: -85 });
    abort.abort();
    await expect(ramp).rejects.toThrow(/abort/);
    const held = expect.stringContaining(`at ${output.voltageV} V`);
    expect(await device.poll()).toMatchObject({ ramp: undefined, objections: [held] });
    expect(output.history[1].voltageV).toBe(-0.01);
  });

  it('follows a changed voltage in the background, and a second change from where it is', async () => {
    const { device, output, changed } = await biased(model);
    await device.apply(changed({ voltageV: -20, rampRateVPerS: 0.01 }));
    await until(() => expect(output.voltageV).toBeGreaterThan(-85));
    expect((await device.poll()).objections[0]).toContain('ramping to -20 V');
    await device.apply(changed({ voltageV: -50 }));
    await until(async () => expect((await device.poll()).objections).toEqual([]));
    expect(output.voltageV).toBe(-50);
    expectNoJump(output, -85);
  });

  it('does not resume a ramp after reconnecting', async () => {
    const { device, output, changed } = await biased(model);
    await device.apply(changed({ voltageV: -20, rampRateVPerS: 0.01 }));
    await until(() => expect(output.voltageV).toBeGreaterThan(-85));
    await device.connect();
    const heldV = output.voltageV;
    await device.verify();
    expect([(await device.poll()).ramp, output.voltageV]).toEqual([undefined, heldV]);
  });

  it.each([
    [{ voltageV: 20 }, 'voltageV', 'forwards'],
    [{ voltageV: -91 }, 'voltageV', '90 V that dut may be given'],
    [{ complianceA: 2e-5 }, 'complianceA', '10 µA that dut may draw'],
    [{ planes: ['dutt'] }, 'planes', 'no plane "dutt"'],
  ])('refuses %o in the setup and again before a write', async (change, key, problem) => {
    const setup = setupWith(model.kind, { ...SETTINGS, ...change });
    expect(kindOf(model.kind).check!(setup.devices[0], setup)).toMatchObject([
      { key, problem: expect.stringContaining(problem) },
    ]);
    const { device, lines } = await bench(model, change);
    await device.connect();
    for (const call of [() => device.configure(setup), () => device.apply(setup), () => device.powerUp(never())]) {
      await expect(call()).rejects.toThrow(InputError);
    }
    expect(lines.filter((line) => !line.includes('?'))).toEqual([]);
  });

  it('heeds only the limits of its own planes', () => {
    const setup = setupWith(model.kind, { voltageV: -110, planes: ['plane0'] });
    expect(kindOf(model.kind).check!(setup.devices[0], setup)).toEqual([]);
  });

  it('refuses another model, and a 2450 in its scripting language', async () => {
    const other = await benchOf(new KeithleyEmulator({ kind: 'keithley-2410', load: () => 0 }), model.kind, {});
    await expect(other.device.connect()).rejects.toThrow(/found .*2410.* not MODEL 2450/);
    await expect((await bench({ ...model, language: 'TSP' })).device.connect()).rejects.toThrow('TSP command set');
  });
});
