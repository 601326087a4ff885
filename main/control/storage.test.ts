import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isOwned } from '../api/ownership.js';
import { connect } from '../api/served-campaign.fixture.js';
import { runCommand, startCommand } from '../cli/cli.fixture.js';
import { readRunSummary } from '../formats/raw/read-run.js';
import { rawFileOf } from '../campaign/store/run-numbers.js';
import { scratchFolder } from '../test-data.fixture.js';
import { eventually, liveEngine, setupFile } from './live-engine.fixture.js';

const notesOf = async ({ logbook }) => (await logbook.list.query()).map(({ text }) => text);

function removeDatabase(root, names = ['campaign.sqlite', 'campaign.sqlite-wal', 'campaign.sqlite-shm']) {
  for (const name of names) rmSync(join(root, name), { force: true });
}

test('while another program holds the database, runs, settings and a ramp-down go on, and all is stored later', async () => {
  const { api, folder, command, set, stop, truth, alarms, snapshot } = await liveEngine();
  await command('take-data');
  const holder = new Database(folder.database).exec('BEGIN IMMEDIATE');
  onTestFinished(() => void holder.close());
  await eventually(alarms).toContain('database-held');

  await set({ 'hv.voltage': '-40V' });
  expect(await stop()).toMatchObject({ run: 1, status: 'complete', flags: ['settings-changed'] });
  await command('take-data');
  expect((await command('ramp-down')).state).toBe('safe');
  expect((await truth()).suppliesV.hv.map(Math.abs)).toEqual([0]);
  const taken = [
    { run: 2, status: 'complete', endReason: 'ramp-down', setupVersion: 2 },
    { run: 1, status: 'complete' },
  ];
  expect(await api.runs.list.query()).toMatchObject(taken);
  await expect(api.logbook.add.mutate({ text: 'refused' })).rejects.toThrow(/Nothing was changed. Another program/);
  const stored = holder.prepare('SELECT run, status, end_reason AS endReason, setup_version AS setupVersion FROM runs');
  expect(stored.all()).toMatchObject([{ run: 1, status: 'running' }]);

  holder.exec('ROLLBACK');
  await eventually(alarms).toEqual([]);
  expect(stored.all().reverse()).toMatchObject(taken);
  expect((await snapshot()).setup.version).toBe(2);
  expect(await api.log.list.query({ search: 'Ramp down' })).toHaveLength(1);
  expect((await api.alarms.history.query()).map(({ code }) => code)).toContain('database-held');
});

test.each([
  ['deleted', (path) => rmSync(path)],
  ['moved to a bin', (path) => renameSync(path, join(scratchFolder(), 'binned'))],
])('a run whose raw file is %s ends at once, incomplete', async (_, remove) => {
  const { root, api, command, snapshot, lastRun } = await liveEngine();
  await command('take-data');
  remove(join(root, rawFileOf(1)));
  await eventually(async () => (await snapshot()).error).toMatch(/Run 1 has ended.*deleted/);
  expect(await lastRun()).toMatchObject({ status: 'incomplete', problem: expect.stringContaining('deleted') });
  await eventually(async () => (await api.runs.list.query())[0].flags).toEqual(['raw-missing']);
});

test('a raw file that is deleted just before the stop is missed too, and one that comes back loses its flag', async () => {
  const { root, api, command, lastRun, takeRun } = await liveEngine();
  await takeRun();
  await command('start');
  rmSync(join(root, rawFileOf(2)));
  await command('stop').catch(() => {});
  expect((await lastRun()).status).toBe('incomplete');

  const flagged = async () => (await api.runs.search.query({ search: 'raw-missing' })).rows.map((row) => row.run);
  renameSync(join(root, rawFileOf(1)), join(root, 'aside'));
  expect(await flagged()).toEqual([2, 1]);
  renameSync(join(root, 'aside'), join(root, rawFileOf(1)));
  expect(await flagged()).toEqual([2]);
});

test('a folder that is moved is not begun again in its old place, and its run ends well in the new one', async () => {
  const root = join(scratchFolder(), 'campaign');
  const { api, address, folder, command, stop, alarms, truth } = await liveEngine({ root });
  await command('take-data');
  renameSync(root, `${root}-moved`);
  await eventually(alarms).toEqual(['campaign-moved']);
  const record = await stop();
  expect([record.status, readRunSummary(join(`${root}-moved`, record.files[0])).status]).toEqual([
    'complete',
    'complete',
  ]);
  await expect(command('start')).rejects.toThrow(/no longer at .*Move it back/);
  await expect(api.logbook.add.mutate({ text: 'where?' })).rejects.toThrow('Nothing was changed');
  const headers = { Authorization: `Bearer ${address.token}` };
  expect((await fetch(`${address.url}/upload?folder=a&name=b`, { method: 'POST', body: 'x', headers })).status).toBe(
    409,
  );
  expect((await fetch(`${address.url}/export?what=runs&format=csv`, { headers })).status).toBe(409);
  const atOldPlace = (...words) => runCommand(scratchFolder(), ...words, '--data', root);
  await eventually(() => existsSync(folder.forwardingAddress)).toBe(true);
  expect((await atOldPlace('run', '--duration', '1s', '--force')).stderr).toContain('no longer at');
  await atOldPlace('analyses');
  expect((await atOldPlace('ramp-down', '--force')).status).toBe(0);
  expect((await truth()).suppliesV.hv.map(Math.abs)).toEqual([0]);
  expect(existsSync(root)).toBe(false);

  renameSync(`${root}-moved`, root);
  expect((await command('take-data')).run.number).toBe(2);
  expect(await alarms()).toEqual([]);
  await eventually(() => existsSync(folder.forwardingAddress)).toBe(false);
});

test('"ramp-down" does not call a campaign safe that is not there', async () => {
  const root = join(scratchFolder(), 'mistyped');
  const { status, stderr } = await runCommand(scratchFolder(), 'ramp-down', '--data', root);
  expect([status, stderr, existsSync(root)]).toEqual([2, expect.stringContaining('nothing was ramped down'), false]);
});

test('a rebuild without a backup warns that the open setup is that of the last run', async () => {
  const { root, takeRun, close } = await liveEngine();
  await takeRun();
  await close();
  removeDatabase(root);
  expect((await runCommand(root, 'rebuild')).stderr).toMatch(/open setup is now quick, .* run 1\. .*trial values/);
});

test.each([
  ['the database is deleted', (root) => removeDatabase(root)],
  ['its journal alone is deleted', (root) => removeDatabase(root, ['campaign.sqlite-wal'])],
  [
    'it is replaced by an empty one',
    (root) => {
      removeDatabase(root);
      new Database(join(root, 'campaign.sqlite')).exec('CREATE TABLE other (x)').close();
    },
  ],
])('when %s under the engine, no note is lost', async (_, harm) => {
  const { root, api, alarms, close } = await liveEngine();
  await api.logbook.add.mutate({ text: 'before' });
  expect(await notesOf(api)).toEqual(['before']);
  harm(root);
  await api.logbook.add.mutate({ text: 'after' });
  expect(await alarms()).toEqual(['database-restored']);
  expect(await notesOf(api)).toEqual(['after', 'before']);
  await close();
  const stored = new Database(join(root, 'campaign.sqlite'), { readonly: true });
  onTestFinished(() => void stored.close());
  expect(stored.prepare('SELECT text FROM notes').pluck().all()).toEqual(['before', 'after']);
  expect(stored.pragma('integrity_check', { simple: true })).toBe('ok');
});

test('beside raw files that a new database lacks, "runs" names the backup and rebuild, and both work', async () => {
  const { root, folder, api, takeRun, close } = await liveEngine();
  await api.logbook.add.mutate({ text: 'kept' });
  await takeRun();
  await close();
  removeDatabase(root);

  const { stdout, stderr } = await runCommand(root, 'runs');
  expect(stdout).not.toContain('no runs yet');
  expect(stderr).toMatch(/1 raw file in .* is missing.*"beamdesk rebuild"/s);
  const [backup] = readdirSync(folder.backups);
  expect(backup).toMatch(/before-loss/);
  expect(stderr).toContain(join(folder.backups, backup));

  execFileSync('cp', [join(folder.backups, backup), folder.database]);
  const mended = await liveEngine({ root, setup: null });
  await mended.api.runs.rebuild.mutate();
  expect([await notesOf(mended.api), await mended.alarms()]).toEqual([['kept'], []]);
  expect(await mended.api.runs.list.query()).toMatchObject([{ run: 1, status: 'complete' }]);
});

test('with its lock and address deleted, the engine keeps the campaign, and "runs" leaves the live run alone', async () => {
  const { root, folder, command, stop } = await liveEngine();
  await command('take-data');
  rmSync(join(root, 'locks'), { recursive: true });
  rmSync(folder.engineAddress);
  // Blocks the engine, which thus has no time to replace them.
  const script = `const { isOwned } = await import(process.argv[1] + '/api/ownership.js');
    const { CampaignFolder } = await import(process.argv[1] + '/campaign/store/campaign-folder.js');
    console.log(isOwned(new CampaignFolder(process.argv[2])));`;
  const compiled = new URL('../../dist/main', import.meta.url).href;
  expect(String(execFileSync(process.execPath, ['--input-type=module', '-e', script, compiled, root]))).toBe('true\n');
  expect(JSON.parse((await runCommand(root, 'runs', '--json')).stdout)).toMatchObject([{ run: 1, status: 'running' }]);
  rmSync(folder.ownerLock);
  expect(isOwned(folder)).toBe(true);
  expect((await stop()).status).toBe('complete');
});

test('a folder that turns immutable ends the run, but neither the engine nor its ramp-down', async (context) => {
  const root = scratchFolder();
  const chattr = (flag) => spawnSync('chattr', ['-R', flag, root]).status === 0;
  if (!(chattr('+i') && chattr('-i'))) context.skip('this needs root, chattr and a file system such as ext4');
  const engine = startCommand(root, 'serve', '--json', '--backend', 'cpu');
  onTestFinished(() => void chattr('-i'));
  await eventually(() => engine.output.stdout).toContain('\n');
  const { api } = connect(JSON.parse(engine.output.stdout));
  const command = (name) => api.control.command.mutate({ command: name });
  const holding = async () =>
    (await api.control.snapshot.query()).alarms.flatMap(({ code, clearedAtMs }) => (clearedAtMs ? [] : code));
  await api.setups.load.mutate({ source: { name: setupFile() } });
  await command('take-data');
  await api.log.list.query();

  chattr('+i');
  await eventually(holding).toEqual(expect.arrayContaining(['campaign-unwritable', 'run-control-error']));
  await expect(api.log.list.query()).rejects.toThrow('writable again');
  await expect(api.runs.list.query()).rejects.toThrow('writable again');
  expect(JSON.parse((await runCommand(root, 'ramp-down', '--force', '--json')).stdout).state).toBe('safe');
  await expect(command('take-data')).rejects.toThrow('cannot be written');

  chattr('-i');
  await eventually(holding).toEqual([]);
  expect(await api.runs.list.query()).toMatchObject([{ run: 1, status: 'incomplete', endReason: 'fault' }]);
  await api.engine.shutdown.mutate();
  expect((await engine.ended).status).toBe(0);
});

test('a rebuild under a held database keeps neither the run table nor the shutdown waiting', async () => {
  const first = await liveEngine();
  await first.takeRun();
  await first.close();
  removeDatabase(first.root);
  const { api, engine, folder } = await liveEngine({ root: first.root });
  const holder = new Database(folder.database).exec('BEGIN IMMEDIATE');
  const rebuilt = engine.services.runs.rebuild();
  await eventually(() => api.runs.list.query()).toHaveLength(1);
  await engine.stop();
  expect((await rebuilt).skipped).toMatchObject([{ reason: 'the engine was shut down' }]);
  holder.close();
});

test("a clock that is set back five hours changes no run's length, and raises an alarm", async () => {
  const { root, command, stop, set, alarms } = await liveEngine();
  await command('take-data');
  const now = Date.now;
  vi.spyOn(Date, 'now').mockImplementation(() => now() - 5 * 3_600_000);
  await set({ 'dut.threshold': '0.72V' });
  await eventually(alarms).toEqual(['clock-step']);
  const { startedAtMs, endedAtMs, runEvents, acquisition, files } = await stop();
  for (const endMs of [endedAtMs, readRunSummary(join(root, files[0])).endedAtMs]) {
    expect((endMs - startedAtMs) / 1000).toBeGreaterThanOrEqual(acquisition.elapsedS - 0.01);
    expect(endMs).toBeLessThanOrEqual(now() + 10);
  }
  expect(runEvents[0].atMs).toBeGreaterThanOrEqual(startedAtMs);
});
