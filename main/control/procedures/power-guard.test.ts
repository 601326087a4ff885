import { EventEmitter, once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SetupStore } from '../../campaign/store/setup-store.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { parseSetup } from '../../setup/load-setup.js';
import { openEmulators } from '../../simulation/emulators/world.js';
import { changesOf, eventually, QUICK_SETUP, setupFile } from '../live-engine.fixture.js';
import * as plan from '../scans/plan.js';
import { scanningEngine } from '../scans/scans.fixture.js';

const LIVE_SETUP = QUICK_SETUP.replace(/\[simulation\]\n.*\n/, '');

/** An engine with a simulated setup, and beside it hardware that `goLive` connects it to. */
async function engineBesideHardware() {
  const hardware = await openEmulators(parseSetup(QUICK_SETUP));
  onTestFinished(() => hardware.close());
  const engine = await scanningEngine();
  const ports = Object.entries(hardware.ports).map(([name, port]) => [`${name}.port`, port]);
  const changes = changesOf(Object.fromEntries(ports));
  return {
    ...engine,
    hardware,
    goLive: () => engine.api.setups.load.mutate({ source: { name: setupFile(LIVE_SETUP) }, changes }),
    biasV: async () => Math.abs((await hardware.truth()).suppliesV.hv[0]),
  };
}

test('on a real detector, a retake switches nothing on and clears no trip, unless it is allowed to', async () => {
  const { api, root, hardware, goLive, biasV, add, get, settled, command, snapshot, alarms } =
    await engineBesideHardware();
  await goLive();
  // Released scripts start a scan from cold, and retake while all is on.
  const id = await add({ 'dut.threshold': '0.72V' });
  await settled(id);
  const retake = (more = {}) => api.scans.retake.mutate({ id, point: 0, ...more });
  await command('reset');
  await retake();
  expect(await settled(id)).toMatchObject({ status: 'complete', mode: 'LIVE', points: [{ result: { run: 2 } }] });

  await command('ramp-down');
  const refusal = { data: { code: 'PRECONDITION_FAILED', needsPowerUp: expect.stringMatching(/hv.* off/) } };
  await expect(retake()).rejects.toMatchObject(refusal);
  const request = { vary: [{ path: 'dut.threshold', values: '0.7V' }], end: { durationS: 1 } };
  await expect(api.scans.add.mutate({ request, powerUp: false })).rejects.toMatchObject(refusal);
  await expect(api.tunings.start.mutate({ request: { kind: 'iv' }, powerUp: false })).rejects.toMatchObject(refusal);
  expect(await runCommand(root, 'scans', 'retake', '1', '1', '--force')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--power-up'),
  });
  expect([(await snapshot()).state, await biasV(), (await get(id)).points[0].status]).toEqual(['safe', 0, 'done']);

  await hardware.inject({ kind: 'hv-trip' });
  await command('take-data').catch(() => {});
  await hardware.clear();
  await eventually(biasV).toBe(0);
  await expect(retake()).rejects.toThrow(/Nothing was switched on.*current limit/);
  expect([(await snapshot()).state, await biasV()]).toEqual(['error', 0]);
  expect(await alarms()).toContain('hv-trip/hv');

  await retake({ powerUp: true });
  expect([(await settled(id)).points[0].result.run, await biasV()]).toEqual([3, 60]);
});

test('nothing that was simulated moves the real detector, or joins its results', async () => {
  const { api, goLive, biasV, add, get, settled, untilAt, command, snapshot } = await engineBesideHardware();
  const done = await add({ 'hv.voltage': '-85V' });
  await settled(done);
  await api.scans.use.mutate({ id: done, point: 0 });
  expect((await api.setups.get.query()).note).toBe('hv.voltage = -85V');
  const { id: tuning } = await api.tunings.start.mutate({ request: { kind: 'timing', durationS: 0.2 } });
  await eventually(async () => (await snapshot()).procedure).toBeNull();
  const paused = await add({ 'hv.voltage': '-60V' }, { durationS: 1000 });
  const queued = await add({ 'hv.voltage': '-80V' });
  await untilAt('Point 1 of 1', 'collecting');
  await api.scans.pause.mutate({ id: paused });

  await goLive();
  await command('configure').then(() => command('ramp-up'));
  const { version } = (await snapshot()).setup;
  await expect(api.scans.use.mutate({ id: done, point: 0 })).rejects.toThrow('was simulated');
  await expect(api.scans.retake.mutate({ id: done, point: 0, powerUp: true })).rejects.toThrow('another detector');
  await expect(api.scans.resume.mutate({ id: paused })).rejects.toThrow('another detector');
  await expect(api.tunings.accept.mutate({ id: tuning })).rejects.toThrow('was simulated');
  // The real bias happens to have the value that the simulated scan left, and must not be given the one before.
  await api.scans.abort.mutate({ id: paused });
  expect((await get(paused)).problem).toContain('could not be restored');
  expect(await settled(queued)).toMatchObject({
    status: 'halted',
    problem: expect.stringContaining('another detector'),
  });
  expect([(await snapshot()).setup.version, await biasV()]).toEqual([version, 60]);
});

test('a ramp-down withdraws the consent of a scan that is still being checked', async () => {
  const { add, command, settled, truth } = await scanningEngine();
  const checked = new EventEmitter();
  const checkPoints = vi.spyOn(plan, 'checkPoints').mockImplementation(() => once(checked, 'done'));
  const added = add({ 'dut.threshold': '0.72V' });
  await eventually(() => checkPoints.mock.calls.length).toBe(1);
  await command('ramp-down');
  checked.emit('done');
  expect(await settled(await added)).toMatchObject({
    status: 'halted',
    problem: expect.stringContaining('ramped down'),
  });
  expect((await truth()).suppliesV.hv.map(Math.abs)).toEqual([0]);
});

test('a trip in the first ramp halts the scan, also if that point was skipped meanwhile', async () => {
  const { api, hardware, goLive, add, untilAt, settled, set, alarms, snapshot } = await engineBesideHardware();
  await goLive();
  await set({ 'hv.ramp_rate': '20V/s' });
  const id = await add({ 'dut.threshold': '0.71V,0.72V' });
  await untilAt('Point 1 of 2', 'powering-up');
  await eventually(async () => (await snapshot()).state).toBe('ramping-up');
  await api.scans.skip.mutate({ id, point: 0 });
  await hardware.inject({ kind: 'hv-trip' });
  await eventually(alarms).toContain('hv-trip/hv');
  await hardware.clear();
  expect(await settled(id)).toMatchObject({ status: 'halted', problem: expect.stringContaining('current limit') });
  expect([(await snapshot()).state, await api.runs.list.query()]).toEqual(['error', []]);
});

test('an IV curve goes back to the working point also if the database cannot be read', async () => {
  const { api, command, snapshot, truth } = await scanningEngine();
  await command('configure').then(() => command('ramp-up'));
  const list = vi.spyOn(SetupStore.prototype, 'list').mockImplementation(() => {
    throw new Error('unreadable');
  });
  onTestFinished(() => list.mockRestore());
  const { id } = await api.tunings.start.mutate({ request: { kind: 'iv', toV: -85, stepV: 85, settleS: 0 } });
  await eventually(async () => (await snapshot()).procedure).toBeNull();
  expect((await api.tunings.get.query({ id })).result.points.at(-1).voltageV).toBeCloseTo(-85, 0);
  expect((await truth()).suppliesV.hv).toEqual([-60]);
});
