import { expect, it } from 'vitest';
import type { EmulatedOutput } from '../../simulation/supplies/emulated-output.js';
import { Hmp4040Emulator } from '../../simulation/supplies/hmp4040-emulator.js';
import { resistorLoad } from '../../simulation/supplies/loads.js';
import { benchOf, leave, never } from './supplies.fixture.js';

async function bench(left = 'INST:NSEL 2;:VOLT 12;:OUTP ON') {
  const emulator = new Hmp4040Emulator({ loads: [resistorLoad(10), undefined, resistorLoad(6)] });
  leave(emulator, left, emulator.outputs);
  const settings = { voltage1V: 5, voltage3V: 1.8, compliance3A: 0.4, rampRateVPerS: 1000, commandGapS: 0 };
  const parts = await benchOf(emulator, 'hmp4040', settings);
  await parts.device.connect();
  return {
    ...parts,
    emulator,
    outputs: emulator.outputs,
    voltages: () => emulator.outputs.map(({ voltageV }) => voltageV),
  };
}

it('powers its own channels in order while being polled, and leaves the others alone', async () => {
  const { device, outputs, voltages, changed } = await bench();
  await device.configure(changed({}));
  expect(voltages()).toEqual([0, 12, 0, 0]);
  let isUp = false;
  const ramp = device.powerUp(never()).finally(() => (isUp = true));
  while (!isUp) expect((await device.poll()).conditions).toEqual([]);
  await ramp;
  expect(voltages()).toEqual([5, 12, 1.8, 0]);
  expect(outputs[0].history.at(-1)!.atMs).toBeLessThan(outputs[2].history[0].atMs);
  const { readings, objections } = await device.poll();
  expect(Object.fromEntries(readings.map(({ path, value }) => [path, value]))).toEqual({
    'unit.voltage1': 5,
    'unit.current1': 0.5,
    'unit.voltage3': 1.8,
    'unit.current3': 0.3,
  });
  expect(objections).toEqual([]);
  await device.powerDown(never());
  expect(voltages()).toEqual([0, 12, 0, 0]);
  expect(outputs[2].history.at(-1)!.atMs).toBeLessThan(outputs[0].history.at(-1)!.atMs);
});

it('reports a channel at its limit but keeps it on, since the sensor may be biased', async () => {
  const { device, outputs } = await bench();
  await device.powerUp(never());
  outputs[2].trip();
  await device.poll();
  expect((await device.poll()).conditions).toMatchObject([{ code: 'lv-trip', subject: 'unit.3' }]);
  expect(outputs[2].settings).toMatchObject({ isOn: true, levelV: 1.8 });
});

it('refuses a voltage above its limit', async () => {
  const { device, changed } = await bench();
  await expect(device.apply(changed({ voltage3V: 18 }))).rejects.toThrow('channel 3 is set above the limit of 5.5 V');
});

const voltagesOf = ({ history }: EmulatedOutput): number[] => history.map(({ voltageV }) => voltageV).filter(Boolean);
const ALL_ACTIVATED = [1, 2, 3, 4].map((channel) => `:INST:NSEL ${channel};:VOLT 12;:OUTP:SEL 1`).join(';');
const CHANNEL_1_ON = 'INST:NSEL 1;:VOLT 5;:OUTP ON';
const SEQUENCE = ':ARB:DATA 4.5,1,60,9,1,60;:ARB:TRAN 1;:ARB:STAR 1';

it('takes activated channels for off while the general output is, and brings up none but its own, in steps', async () => {
  const { device, outputs, voltages, changed, lines } = await bench(ALL_ACTIVATED);
  await device.configure(changed({}));
  expect((await device.poll()).objections).toEqual([
    'unit channel 1 is off, and its working point is 5 V. Ramp up.',
    'unit channel 3 is off, and its working point is 1.8 V. Ramp up.',
  ]);
  await device.powerUp(never());
  expect(voltages()).toEqual([5, 0, 1.8, 0]);
  expect(outputs.map(voltagesOf)).toEqual([[1, 2, 3, 4, 5], [], [1, 1.8], []]);
  expect(lines.filter((line) => /^OUTP(:STAT)?[ ?]/.test(line))).toEqual([]);
});

it('leaves its channels deactivated at 0 V, so that the general output cannot power them later', async () => {
  const { device, emulator, voltages } = await bench(ALL_ACTIVATED);
  await device.powerDown(never());
  expect(voltages()).toEqual([0, 0, 0, 0]);
  emulator.run('OUTP:GEN 1');
  expect(voltages()).toEqual([0, 12, 0, 12]);
});

it('sees the general output go off as a trip of every channel', async () => {
  const { device, emulator } = await bench();
  await device.powerUp(never());
  emulator.run('OUTP:GEN 0');
  expect((await device.poll()).conditions).toMatchObject([
    { code: 'lv-trip', subject: 'unit.1', what: expect.stringContaining('went off') },
    { code: 'lv-trip', subject: 'unit.3' },
  ]);
});

it.each([
  ['none', 'VOLT:PROT 32.5', 5.6],
  ['one that the working point would trip', 'VOLT:PROT 3', 5.6],
  ['one that has tripped', 'VOLT 4;:VOLT:PROT 3;:OUTP ON', 5.6],
  ['a tighter one', 'VOLT:PROT 5.2', 5.2],
])('comes up with a fitting overvoltage protection where it finds %s', async (_, left, protectionV) => {
  const { device, emulator, voltages } = await bench(left);
  await device.powerUp(never());
  expect([voltages()[0], Number(emulator.run('INST:NSEL 1;:VOLT:PROT?'))]).toEqual([5, protectionV]);
});

it('alarms on a live channel whose protection is below its working point, and mends that in place', async () => {
  const { device, outputs, changed } = await bench('VOLT 2;:VOLT:PROT 3;:OUTP ON');
  expect((await device.poll()).conditions).toMatchObject([{ code: 'supply-unsafe', subject: 'unit.1' }]);
  await device.configure(changed({}));
  expect([(await device.poll()).conditions, outputs[0].history]).toEqual([[], []]);
});

it('does not trip a channel that it finds above its limit by lowering the protection', async () => {
  const { device, outputs, changed } = await bench('VOLT 7;:OUTP ON');
  await device.configure(changed({}));
  expect(outputs[0].history).toEqual([]);
});

it("names a fuse that takes a channel off, and keeps fuses and links, which are somebody's protection", async () => {
  const { device, emulator, outputs } = await bench('INST:NSEL 2;:VOLT 12;:FUSE ON;:FUSE:LINK 1;:OUTP ON');
  await device.powerUp(never());
  outputs[1].trip();
  expect((await device.poll()).conditions).toMatchObject([
    { code: 'lv-trip', what: 'unit channel 1 went off by its electronic fuse, or a fuse linked to it. It is off.' },
  ]);
  await device.powerDown(never());
  await device.powerUp(never());
  expect([outputs[0].voltageV, emulator.run('INST:NSEL 2;:FUSE?;:FUSE:LINK? 1')]).toEqual([5, '1;1']);
});

it('stops an arbitrary sequence before it switches a channel on', async () => {
  const { device, outputs } = await bench(SEQUENCE);
  await device.powerUp(never());
  expect(voltagesOf(outputs[0])).toEqual([1, 2, 3, 4, 5]);
});

it('objects to a live channel that a sequence drives, and stops that to ramp down', async () => {
  const { device, outputs } = await bench(`${CHANNEL_1_ON};${SEQUENCE}`);
  expect((await device.poll()).objections[0]).toMatch(/is set to 5 V, but gives 4.5 V. Press Ramp down/);
  await device.powerDown(never());
  expect(voltagesOf(outputs[0])).toEqual([5, 4, 3, 2, 1]);
});
