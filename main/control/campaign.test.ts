import { copyFileSync, readdirSync, renameSync, rmSync, truncateSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { connect } from '../api/served-campaign.fixture.js';
import { readRunSummary } from '../formats/raw/read-run.js';
import { scratchFolder } from '../test-data.fixture.js';
import { eventually, liveEngine } from './live-engine.fixture.js';
import { hurryClock } from '../runtime/clock.fixture.js';

beforeEach(hurryClock);

const reopened = (root) => liveEngine({ root, setup: null });

function removeDatabase(root) {
  for (const name of readdirSync(root)) if (name.startsWith('campaign.sqlite')) rmSync(join(root, name));
}

test('chips that wake up with their low voltage are set again before a run, and that is no alarm', async () => {
  const { command, snapshot, takeRun, api } = await liveEngine();
  for (let cycle = 0; cycle < 2; cycle++) {
    await command('configure');
    await command('ramp-up');
    const { values } = (await snapshot()).devices.find(({ name }) => name === 'readout');
    expect(values.map(({ readBack }) => readBack)).toEqual(values.map(({ applied }) => applied));
    expect((await takeRun()).tracks).toBeGreaterThan(20);
    await command('ramp-down');
  }
  expect(await api.alarms.history.query()).toEqual([]);
});

test('a setting changed in a run reaches the chip, is stored with its time and flags the run', async () => {
  const { command, set, stop, root, api, truth } = await liveEngine();
  await command('take-data');
  const heightV = async () => (await truth({ pixelsOf: 'dut' })).planes[2].pixels.thresholdV[0];
  const [beforeV, beforeMs] = [await heightV(), Date.now()];
  await set({ 'dut.threshold': '0.71V' });
  expect((await heightV()) - beforeV).toBeCloseTo(0.02, 2);
  await expect(set({ 'dut.threshold': '0.72V', 'recording.keep': 'triggered' })).rejects.toThrow(
    /recording.keep cannot be changed during a run/,
  );
  await expect(api.setups.load.mutate({ source: { name: 'mupix-mami' } })).rejects.toThrow('Stop the run first');

  const record = await stop();
  const change = { kind: 'setting', path: 'dut.threshold', from: '0.73V', to: '0.71V', by: 'shifter' };
  expect(record).toMatchObject({ setupVersion: 1, flags: ['settings-changed'], runEvents: [change] });
  expect(record.runEvents[0].atMs).toBeGreaterThanOrEqual(beforeMs);
  const { events, setup, changes } = readRunSummary(join(root, record.files[0]));
  expect(events).toEqual(record.runEvents);
  expect([setup, changes[0].setup].map(({ planes }) => planes[2].thresholdV)).toEqual([0.73, 0.71]);
});

test('one client holds control; the others watch, until it is released, taken over or disconnects', async () => {
  const { address, api, command, snapshot } = await liveEngine();
  const script = connect(address, 'script');
  const { control, parameters } = script.api;
  const busy = { message: expect.stringContaining('shifter holds control'), data: { code: 'CONFLICT' } };
  await expect(control.command.mutate({ command: 'configure' })).rejects.toMatchObject(busy);
  await expect(parameters.set.mutate({ changes: [{ path: 'hv.voltage', value: '0V' }] })).rejects.toMatchObject(busy);
  await expect(control.command.mutate({ command: 'stop', force: true })).rejects.toThrow('No run');
  await control.release.mutate();
  expect((await control.snapshot.query()).holder.name).toBe('shifter');

  await api.control.release.mutate();
  await control.take.mutate();
  await expect(command('configure')).rejects.toThrow('script holds control');
  await api.control.take.mutate({ force: true });
  await control.take.mutate({ force: true });
  script.close();
  await eventually(async () => (await snapshot()).holder).toBeNull();
  expect(await api.log.list.query({ search: 'took control over from' })).toHaveLength(2);
});

test('a campaign can be moved, restored from a backup, and rebuilt from its raw files', async () => {
  const first = await liveEngine();
  await first.takeRun();
  await first.close();
  const root = join(scratchFolder(), 'moved campaign');
  renameSync(first.root, root);

  const moved = await reopened(root);
  expect((await moved.client.histogram({ source: 'run/1', id: 'hit-map/dut' })).entries).toBeGreaterThan(20);
  await moved.set({ 'dut.threshold': '0.72V' });
  await moved.takeRun();
  await moved.takeRun();
  const runs = await moved.api.runs.list.query();
  await moved.close();
  const essence = (listings) => listings.map(({ run, status, packets, tracks }) => ({ run, status, packets, tracks }));

  removeDatabase(root);
  const [backup] = readdirSync(moved.folder.backups);
  copyFileSync(join(moved.folder.backups, backup), moved.folder.database);
  const restored = await reopened(root);
  expect((await restored.api.runs.rebuild.mutate()).added).toEqual(expect.arrayContaining([2, 3]));
  expect(essence(await restored.api.runs.list.query())).toEqual(essence(runs));
  await restored.close();

  removeDatabase(root);
  const [third, second] = runs.map(({ files }) => join(root, files[0]));
  truncateSync(second, Math.floor(0.6 * statSync(second).size));
  rmSync(third);
  writeFileSync(join(root, 'raw/run-000000.mcap'), 'notes');
  const { api, takeRun } = await reopened(root);
  expect(await api.runs.rebuild.mutate()).toMatchObject({ added: [1, 2], skipped: [{ file: 'raw/run-000000.mcap' }] });
  expect(await api.runs.list.query()).toMatchObject([
    { run: 2, status: 'interrupted', flags: ['rebuilt'] },
    { ...essence(runs)[2], flags: ['rebuilt'] },
  ]);
  expect((await takeRun()).run).toBe(4);
});
