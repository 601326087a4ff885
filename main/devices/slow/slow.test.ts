import { expect, it } from 'vitest';
import { SlowEmulator } from '../../simulation/slow/slow-emulator.js';
import { benchOf, kindOf, setupWith } from '../supplies/supplies.fixture.js';

it('scales a reading, and warns beyond its limits or without a value', async () => {
  let kelvin: number | null = 293.15;
  const declared = { query: 'KRDG? A', field: 2 };
  const emulator = new SlowEmulator({ settings: declared, value: () => kelvin });
  const { device, lines } = await benchOf(emulator, 'scpi-thermometer', {
    ...declared,
    offset: -273.15,
    warnAboveDegC: 40,
  });
  await device.connect();
  expect(await device.poll()).toMatchObject({
    readings: [{ path: 'unit.temperature', role: 'temperature', unit: 'degC', value: expect.closeTo(20) }],
    conditions: [],
  });
  kelvin = 320;
  expect((await device.poll()).conditions).toMatchObject([{ what: 'unit is above 40 degC' }]);
  kelvin = null;
  expect(await device.poll()).toMatchObject({ readings: [{ value: null }], conditions: [{ code: 'reading-invalid' }] });
  expect(lines.filter((line) => !line.includes('?'))).toEqual([]);
});

it.each(['OUTP OFF', '*RST', 'POS?;*RST', 'POS?\n*RST', 'POS? 1;OUTP 0'])('refuses %j as a query', (query) => {
  expect(() => setupWith('scpi-stage', { query })).toThrow('Write one query');
});

it("refuses a supply's address, and crossed limits", () => {
  const setup = setupWith('scpi-reading', { warnBelow: 2, warnAbove: 1 });
  setup.devices.push(setupWith('keithley-2410', {}).devices[0]);
  expect(kindOf('scpi-reading').check!(setup.devices[0], setup)).toMatchObject([{ key: 'warnBelow' }, { key: 'port' }]);
});
