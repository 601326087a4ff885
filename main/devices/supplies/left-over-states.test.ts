import { describe, expect, it } from 'vitest';
import { bench, expectNoJump, type Model, MODELS } from './bias.fixture.js';
import { kindOf, leave, never, until } from './supplies.fixture.js';

/** What somebody left, what the alarm says of it, and whether it can be put right with the output on. */
type LeftOver = [commands: string, alarm: string, isMendable: boolean];

const IN_BOTH_SETS: LeftOver[] = [
  [':SOUR:FUNC CURR;:SOUR:CURR -1e-6', 'as a current source', false],
  [':ROUT:TERM REAR', 'on at its rear terminals, although the setup has the sensor at the front', false],
  [':FORM:DATA SRE', 'binary readings', true],
];
const IN_2400_SET: LeftOver[] = [
  [':SOUR:VOLT:STAR 0;STOP -200;MODE SWE;:TRIG:COUN 11', 'run a sweep or a list', false],
  [':SOUR:LIST:VOLT 150;:SOUR:VOLT:MODE LIST', 'run a sweep or a list', false],
  [':TRIG:COUN 2500', 'many readings', true],
  [':ARM:COUN 100', 'many readings', true],
  [':ARM:SOUR BUS', 'wait for a trigger', true],
  [':TRIG:SOUR TLIN', 'wait for a trigger', true],
  [':TRIG:DEL 30', 'delay its readings', true],
  [':SOUR:DEL 30', 'delay its readings', true],
  [':SOUR:CLE:AUTO ON', 'off after each reading', true],
  [':SENS:FUNC "RES";:SENS:RES:OCOM ON', 'offset-compensated ohms', true],
  [':SOUR:VOLT:TRIG -200', 'another voltage at its next reading', true],
  [':CALC2:NULL:STAT ON', 'subtract an offset', true],
  [':CALC:STAT ON', 'apply a formula', true],
  [':SENS:AVER ON', 'average', true],
  [':FORM:ELEM CURR,TIME', 'no voltage or no current', true],
];
const IN_2450_SET: LeftOver[] = [
  [':SENS:FUNC "VOLT"', 'not set to measure current', false],
  [':SENS:CURR:REL 1e-6;REL:STAT ON', 'subtract an offset', true],
  [':CALC:CURR:MATH:MMF 1000;STAT ON', 'apply a formula', true],
  [':SENS:CURR:UNIT OHM', 'as a resistance', true],
  [':SENS:CURR:AVER ON', 'average', true],
  [':SENS:COUN 1000', 'many readings', true],
  [':SOUR:VOLT:DEL 30', 'delay its readings', true],
];
const ON_AT_MINUS_30_V = ':SOUR:VOLT -30';

const measurements = (lines: string[]): string[] => lines.filter((line) => /^:(READ|MEAS)/.test(line));

async function found(model: Model, left: string, settings: object = { terminals: 'front' }) {
  const parts = await bench(model, settings);
  leave(parts.emulator, left, [parts.output]);
  await parts.device.connect();
  return parts;
}

async function expectWorkingPoint({ device, output }: Awaited<ReturnType<typeof found>>): Promise<void> {
  const report = await device.poll();
  expect(report).toMatchObject({ objections: [], conditions: [] });
  expect([report.readings[0].value, output.voltageV, output.settings.complianceA]).toEqual([-85, -85, 5e-6]);
  expect(report.readings[1].value! / output.currentA).toBeCloseTo(1, 5);
}

describe.each(MODELS)('$kind $language', (model) => {
  const isNative = model.language === 'SCPI';
  const leftOvers = [...IN_BOTH_SETS, ...(isNative ? IN_2450_SET : IN_2400_SET)];
  const fourWire = isNative ? ':SENS:CURR:RSEN ON' : ':SYST:RSEN ON';
  const protection = (stepV: number): string => `:SOUR:VOLT:PROT ${isNative ? 'PROT' : ''}${stepV}`;
  const compliance = isNative ? ':SOUR:VOLT:ILIM' : ':SENS:CURR:PROT';
  const offState = isNative ? ':OUTP:VOLT:SMOD' : ':OUTP:SMOD';

  it.each([
    ...leftOvers.map(([commands]) => commands),
    fourWire,
    protection(20),
    `${compliance} 0.1;:SENS:CURR:RANG 0.1`,
    `${compliance} 0.1;:SENS:CURR:RANG 0.1;:SOUR:FUNC CURR`,
    ':SENS:CURR:RANG 1e-6;:SOUR:VOLT:RANG 2',
    `${offState} GUAR`,
  ])('found off after %s, comes up in steps', async (left) => {
    for (const isConfigured of [false, true]) {
      const parts = await found(model, left);
      const { device, output, emulator, changed } = parts;
      if (isConfigured) await device.configure(changed({}));
      expect([(await device.poll()).conditions, output.history]).toEqual([[], []]);
      await device.powerUp(never());
      await expectWorkingPoint(parts);
      expectNoJump(output, 0);
      expect(emulator.run(`:SOUR:VOLT:PROT?;${offState}?`)).toMatch(/^(PROT100|1.000000E\+2);NORM$/);
    }
  });

  it.each(leftOvers)('found on after %s, is not measured, alarms, and ramps down in steps', async (left, alarm) => {
    const parts = await found(model, `${ON_AT_MINUS_30_V};${left};:OUTP ON`);
    const { device, output, lines } = parts;
    const fromV = output.voltageV;
    expect(await device.poll()).toMatchObject({
      conditions: [{ code: 'supply-unsafe', severity: 'error', what: expect.stringContaining(alarm) }],
      objections: [expect.stringContaining(alarm)],
      readings: [{ value: null }, { value: null }],
    });
    expect([output.history, lines.filter((line) => !line.includes('?'))]).toEqual([[], []]);
    expect(measurements(lines)).toEqual([]);
    await device.powerDown(never());
    expect([output.settings.isOn, (await device.poll()).conditions]).toEqual([false, []]);
    await device.powerUp(never());
    await expectWorkingPoint(parts);
    expectNoJump(output, fromV);
  });

  it.each(leftOvers)('found on after %s, keeps its voltage when configured', async (left, alarm, isMendable) => {
    const parts = await found(model, `${ON_AT_MINUS_30_V};${left};:OUTP ON`);
    const { device, output, changed } = parts;
    expect((await device.poll()).conditions[0].remedy.includes('Configure')).toBe(isMendable);
    await device.configure(changed({}));
    if (!isMendable) {
      await device.apply(changed({ voltageV: -50 }));
      await expect(device.powerUp(never())).rejects.toThrow(alarm);
    }
    expect([(await device.poll()).conditions.length, output.history]).toEqual([isMendable ? 0 : 1, []]);
    if (!isMendable) return;
    await device.powerUp(never());
    await expectWorkingPoint(parts);
    expectNoJump(output, -30);
  });

  it('found on with 4-wire sensing, is switched off without ever going further', async () => {
    const { device, output, changed } = await found(model, `${protection(40)};${fourWire};:SOUR:VOLT -30;:OUTP ON`);
    await device.configure(changed({}));
    expect([(await device.poll()).conditions[0].what, output.history]).toEqual([expect.stringContaining('4-wire'), []]);
    await device.powerDown(never());
    expect([Math.min(...output.history.map(({ voltageV }) => voltageV)), output.settings.isOn]).toEqual([-40, false]);
  });

  it.each([
    [protection(20), 'within 20 V by its overvoltage protection', -30, -20],
    [':SOUR:VOLT:RANG 20', 'within 21 V by its source range', -20, -20],
  ])('found on and held by %s, is not released with a jump', async (left, alarm, levelV, heldV) => {
    const parts = await found(model, `${left};:SOUR:VOLT ${levelV};:OUTP ON`);
    const { device, output, changed } = parts;
    await device.configure(changed({}));
    await expect(device.powerUp(never())).rejects.toThrow(alarm);
    expect([(await device.poll()).readings[0].value, output.history]).toEqual([heldV, []]);
    await device.powerDown(never());
    await device.powerUp(never());
    await expectWorkingPoint(parts);
    expectNoJump(output, heldV);
  });

  it.each([protection(40), `${compliance} 0.1;:SENS:CURR:RANG 0.1`, ':SENS:CURR:RANG 1e-6'])(
    'found on after %s, which does not act yet, is put right in place',
    async (left) => {
      const parts = await found(model, `${left};${ON_AT_MINUS_30_V};:OUTP ON`);
      const { device, output, emulator, changed } = parts;
      await device.configure(changed({}));
      expect([output.history, emulator.run(':SENS:CURR:RANG:AUTO?')]).toEqual([[], '1']);
      await device.powerUp(never());
      await expectWorkingPoint(parts);
    },
  );

  it.each(['*CLS', ':SOUR:VOLT -10;:OUTP ON'])(
    'keeps a tighter protection that clears the working point, until a higher voltage is asked for (%s)',
    async (left) => {
      const parts = await found(model, `${protection(20)};${left}`, { voltageV: -10 });
      const { device, emulator, output, changed } = parts;
      const [fromV, stepV] = [output.voltageV, () => Number(emulator.run(':SOUR:VOLT:PROT?')!.replace('PROT', ''))];
      await device.configure(changed({}));
      await device.powerUp(never());
      expect([await device.verify(), stepV(), (await device.poll()).objections]).toEqual([false, 20, []]);
      // Within the protection's accuracy of its step, which it could already hold down.
      await device.apply(changed({ voltageV: -19.5 }));
      expect(stepV()).toBe(100);
      await device.apply(changed({ voltageV: -85 }));
      await until(() => expectWorkingPoint(parts));
      expectNoJump(output, fromV);
    },
  );

  it('sets the protection that the setup names, also over a tighter one', async () => {
    const { device, emulator, changed } = await found(model, protection(20), { voltageV: -10, overvoltageV: 40 });
    await device.configure(changed({}));
    expect(emulator.run(':SOUR:VOLT:PROT?')).toMatch(/^(PROT40|4.000000E\+1)$/);
  });

  it('found held down by a fixed measure range, counts as tripped and is not released', async () => {
    const { device, output, changed } = await found(model, ':SENS:CURR:RANG 1e-6;:SOUR:VOLT -120;:OUTP ON');
    await device.configure(changed({}));
    expect(output.history).toEqual([]);
    expect((await device.poll()).conditions[0].what).toContain('current limit of 1.05 µA');
  });

  it('sets the terminals that the setup names, and only while the output is off', async () => {
    const parts = await found({ ...model, wiredTo: 'rear' }, '*CLS', { terminals: 'rear' });
    const { device, output, changed } = parts;
    await device.powerUp(never());
    await expectWorkingPoint(parts);
    output.history.length = 0;
    await device.apply(changed({ terminals: 'front' }));
    const { conditions, values } = await device.poll();
    expect([conditions[0].code, output.history]).toEqual(['supply-unsafe', []]);
    expect(values[2]).toMatchObject({ path: 'unit.terminals', requested: 'front', readBack: 'rear' });
  });

  it('keeps a sensor on the rear biased under a setup that names no terminals, also after a ramp-down', async () => {
    const parts = await found({ ...model, wiredTo: 'rear' }, ':ROUT:TERM REAR;:SOUR:VOLT -85;:OUTP ON', {});
    const { device, output, changed } = parts;
    await device.configure(changed({}));
    await device.powerUp(never());
    await expectWorkingPoint(parts);
    expect(output.history).toEqual([]);
    await device.powerDown(never());
    await device.powerUp(never());
    await expectWorkingPoint(parts);
  });

  it('warns that no current flows where the setup names no terminals and the sensor is on the others', async () => {
    const { device } = await found({ ...model, wiredTo: 'rear' }, '*CLS', {});
    await device.powerUp(never());
    expect((await device.poll()).conditions).toMatchObject([
      { code: 'bias-no-current', what: expect.stringContaining('front terminals') },
    ]);
  });
});

describe('a Keithley', () => {
  const [native, emulating, k2410] = MODELS;

  it('that is running a trigger model is left to it until a ramp-down, which stops it', async () => {
    const { device, output, changed, lines } = await found(native, ':SOUR:SWE:VOLT:LIN -60,-200,15,600;:INIT');
    await device.configure(changed({}));
    await expect(device.powerUp(never())).rejects.toThrow('is running a sweep');
    expect([output.history, measurements(lines)]).toEqual([[], []]);
    await device.powerDown(never());
    expect([output.settings.isOn, (await device.poll()).conditions]).toEqual([false, []]);
    expectNoJump(output, -60);
  });

  it('that is off between the points of a trigger model alarms, and has it stopped', async () => {
    const { device, emulator, changed } = await found(native, ':SOUR:SWE:VOLT:LIN 0,-200,15,600;:INIT;:OUTP OFF');
    expect((await device.poll()).conditions).toMatchObject([{ code: 'supply-unsafe' }]);
    await device.configure(changed({}));
    expect(emulator.run(':TRIG:STAT?')).toMatch(/^IDLE/);
  });

  it('that is set to sweep in the middle of a ramp is not triggered, and the ramp ends', async () => {
    const { device, emulator, output } = await found(k2410, '*CLS');
    emulator.onLine = (line) => {
      if (line.includes('MODE?') && output.voltageV === -20) emulator.run(':SOUR:LIST:VOLT -900;:SOUR:VOLT:MODE LIST');
    };
    await expect(device.powerUp(never())).rejects.toThrow('run a sweep or a list');
    expect(Math.min(...output.history.map(({ voltageV }) => voltageV))).toBe(-20);
  });

  it('that cannot be measured still comes down at a trip', async () => {
    const { device, output } = await found(k2410, ':SOUR:VOLT -30;:TRIG:COUN 9;:OUTP ON');
    output.trip();
    await device.poll();
    await until(() => expect(output.settings).toMatchObject({ isOn: false, levelV: 0 }));
  });

  it('that does not keep a setting is not switched on', async () => {
    const { device, emulator, output } = await found(k2410, '*CLS');
    emulator.onLine = () => emulator.run(':SYST:RSEN ON');
    await expect(device.powerUp(never())).rejects.toThrow('does not keep the setting ":SYST:RSEN OFF"');
    expect(output.history).toEqual([]);
  });

  it('that refuses a setting fails Configure, but stays within reach of a ramp-down after reconnecting', async () => {
    const { device, emulator, output, changed } = await found(k2410, ':SOUR:VOLT -30;:OUTP ON');
    emulator.onLine = (line) => line.startsWith(':SENS:CURR:PROT ') && emulator.run(':SENS:CURR:RANG 0.1');
    await expect(device.configure(changed({}))).rejects.toThrow('Too small for sense range');
    await device.connect();
    expect(await device.verify()).toBe(true);
    await device.powerDown(never());
    expect(output.settings.isOn).toBe(false);
  });

  it.each([
    [native, { planes: ['plane0'] }, 'PROT120'],
    [native, { overvoltageV: 130 }, 'PROT140'],
    [native, { overvoltageV: 181 }, 'NONE'],
    [emulating, { overvoltageV: 130 }, '1.600000E+2'],
    [k2410, { planes: ['plane0'] }, '2.000000E+2'],
    [k2410, { overvoltageV: 600 }, '1.100000E+3'],
  ])('%o takes for %o the protection %s', async (model, settings, reply) => {
    const { device, emulator } = await found(model, model === native ? ':SOUR:VOLT:PROT PROT20' : '*CLS', settings);
    await device.powerUp(never());
    expect(emulator.run(':SOUR:VOLT:PROT?')).toBe(reply);
  });

  it('has no default for terminals or protection, so a stored setup without them differs in nothing', () => {
    const settings = kindOf('keithley-2410').schema.parse({});
    expect(Object.keys(settings).filter((key) => /terminals|overvoltage/.test(key))).toEqual([]);
  });
});
