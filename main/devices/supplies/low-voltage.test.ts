import { expect, it } from 'vitest';
import { Hmp4040Emulator } from '../../simulation/supplies/hmp4040-emulator.js';
import { resistorLoad } from '../../simulation/supplies/loads.js';
import { benchOf, never } from './supplies.fixture.js';

async function bench() {
  const emulator = new Hmp4040Emulator({ loads: [resistorLoad(10), undefined, resistorLoad(6)] });
  emulator.outputs[1].set({ isOn: true, levelV: 12 });
  const settings = { voltage1V: 5, voltage3V: 1.8, compliance3A: 0.4, rampRateVPerS: 1000, commandGapS: 0 };
  const parts = await benchOf(emulator, 'hmp4040', settings);
  await parts.device.connect();
  return { ...parts, outputs: emulator.outputs, voltages: () => emulator.outputs.map(({ voltageV }) => voltageV) };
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
