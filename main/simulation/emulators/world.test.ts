import { expect, onTestFinished, test } from 'vitest';
import type { Setup } from '../../../common/setup/setup.js';
import { DEVICE_KINDS } from '../../devices/kinds.js';
import { PIPELINE_DEFINITIONS } from '../../pipelines/definitions.js';
import { loadDefault } from '../../runtime/load-default.js';
import { loadSetup, parseSetup } from '../../setup/load-setup.js';
import { simulationOf } from '../pipeline-simulation.js';
import type { Emulators } from './emulators.js';
import { openEmulators } from './world.js';

const presetAnd = (preset: string, more: string): Setup => {
  const previous = loadSetup(preset);
  return parseSetup(`${previous.text}\n${more}`, { previous });
};

async function opened(setup: Setup): Promise<Emulators> {
  const emulators = await openEmulators(setup);
  onTestFinished(() => emulators.close());
  return emulators;
}

test('every emulator that a kind names can be loaded, and every pipeline of packet sources has a feed', async () => {
  for (const { kind, emulator } of DEVICE_KINDS.filter((it) => it.emulator)) {
    expect(await loadDefault(emulator!), kind).toBeTypeOf('function');
  }
  const fed = [];
  for (const { kind } of PIPELINE_DEFINITIONS) if ((await simulationOf(kind)).createFeed) fed.push(kind);
  expect(fed).toEqual(expect.arrayContaining(['hit-count', 'chod', 'rich', 'velo', 'fast-velo']));
});

test('a setup takes the faults of its own emulators, and no others', async () => {
  const emulators = await opened(presetAnd('eudet-telescope', '[devices.hall]\nkind = "scpi-thermometer"'));
  await emulators.inject({ kind: 'cut-link', device: 'hall' });
  await expect(emulators.inject({ kind: 'cut-link', device: 'eudaq' })).rejects.toThrow('no device "eudaq"');
  await expect(emulators.inject({ kind: 'power-cycle' })).rejects.toThrow('no fault of these emulators');
  expect((await emulators.truth()).faults).toEqual([{ kind: 'cut-link', device: 'hall' }]);
});

test('a device of another kind needs new emulators, though it keeps its name', async () => {
  const withGauge = (kind: string): Setup => presetAnd('na62-chod', `[devices.gauge]\nkind = "${kind}"`);
  const emulators = await opened(withGauge('scpi-thermometer'));
  await expect(emulators.update(withGauge('scpi-stage'))).rejects.toThrow('Start new emulators');
});

test.each([
  ['', 'it has no source of data'],
  ['[devices.board]\nkind = "mupix-readout"', 'board: a readout without planes has no emulator'],
])('a trigger with the devices %j cannot be emulated', async (devices, message) => {
  await expect(openEmulators(parseSetup(`name = "own"\n[pipeline]\nkind = "chod"\n${devices}`))).rejects.toThrow(
    message,
  );
});

test('a kind without an emulator is named', async () => {
  const setup = loadSetup('eudet-telescope');
  const devices = [{ ...setup.devices[0], kind: 'eudaq-monitor' }];
  await expect(openEmulators({ ...setup, devices })).rejects.toThrow('the kind "eudaq-monitor" has no emulator');
});
