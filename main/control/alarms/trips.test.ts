import { beforeEach, expect, test } from 'vitest';
import { eventually, liveEngine } from '../live-engine.fixture.js';
import { hurryClock } from '../../runtime/clock.fixture.js';

beforeEach(hurryClock);

async function tripped() {
  const rig = await liveEngine();
  await rig.command('configure');
  await rig.command('ramp-up');
  await rig.inject({ kind: 'hv-trip' });
  await eventually(rig.alarms).toEqual(['hv-trip/hv']);
  return rig;
}

test('a second trip has its own row and acknowledgement, and is the only alarm', async () => {
  const rig = await tripped();
  await rig.api.alarms.acknowledge.mutate({ ids: [(await rig.snapshot()).alarms[0].id], by: 'shifter' });
  await rig.command('ramp-down');
  await expect(rig.command('take-data')).rejects.toThrow('current limit');

  expect(await rig.snapshot()).toMatchObject({
    state: 'error',
    alarms: [{ code: 'hv-trip', acknowledged: null, remedy: expect.stringMatching(/^Press Ramp down/) }],
  });
  await eventually(() => rig.api.alarms.history.query(), 10_000).toMatchObject([
    { what: expect.stringContaining('at -20 V'), clearedAtMs: null },
    { what: expect.stringContaining('at -60 V'), clearedAtMs: expect.any(Number) },
  ]);
});

test('another error during a trip still alarms, and does not say that the voltages have stayed', async () => {
  const rig = await tripped();
  await rig.set({ 'run.device_timeout': '1s' });
  await rig.inject({ kind: 'cut-link', device: 'lv' });
  await expect(rig.command('configure')).rejects.toThrow('lv could not');
  const { remedy } = rig.engine.services.live.look().alarms.find(({ code }) => code === 'run-control-error');
  expect(remedy).toBe('Mend the cause, then reset. A reset changes no voltage.');
});

test('once Ramp down has been pressed, neither the alarm nor the objection asks for it', async () => {
  const rig = await tripped();
  const texts = () => {
    const { alarms, devices } = rig.engine.services.live.look();
    return [alarms[0].remedy, ...devices.find(({ name }) => name === 'hv').objections];
  };
  expect(texts()).toEqual(new Array(2).fill(expect.stringContaining('Press Ramp down')));
  await rig.command('ramp-down');
  expect(texts()).toEqual([
    "Check the sensor's light shield, temperature and cable before you press Take data.",
    'hv has tripped. Find the cause before you switch it on again.',
  ]);
});
