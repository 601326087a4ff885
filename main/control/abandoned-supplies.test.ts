import { beforeEach, test } from 'vitest';
import { parseSetup } from '../setup/load-setup.js';
import { openEmulators } from '../simulation/emulators/world.js';
import { eventually, liveEngine, QUICK_SETUP, setupFile } from './live-engine.fixture.js';
import { hurryClock } from '../runtime/clock.fixture.js';

beforeEach(hurryClock);

test('a supply that the setup ceases to name is alarmed until it is named again', async ({ onTestFinished }) => {
  const simulated = parseSetup(QUICK_SETUP);
  const hardware = await openEmulators(simulated);
  onTestFinished(() => hardware.close());
  const ports = hardware.addressed(simulated).devices.map(({ name, settings }) => [`${name}.port`, settings.port]);
  const rig = await liveEngine({ changes: { 'simulation.external': true, ...Object.fromEntries(ports) } });
  const leftOn = async () => (await rig.alarms()).filter((alarm) => alarm.startsWith('supply-left-on'));
  await rig.command('configure');
  await rig.command('ramp-up');

  await rig.set({ 'lv.voltage1': 'default' });
  await eventually(leftOn).toEqual(['supply-left-on/lv.voltage1']);
  await rig.set({ 'lv.voltage1': '5V' });
  await eventually(leftOn).toEqual([]);

  const { version } = (await rig.snapshot()).setup;
  await rig.api.setups.load.mutate({ source: { name: setupFile() } });
  await eventually(leftOn).toContain('supply-left-on/hv.voltage');
  await rig.engine.services.editing.revert(
    { id: 0, name: 'expert' },
    { version, openVersion: version + 1, force: true },
  );
  await eventually(leftOn).toEqual([]);
});
