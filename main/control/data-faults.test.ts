import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Acquisition } from './acquisition/acquisition.js';
import { EngineClient } from '../api/client.js';
import { connect } from '../api/served-campaign.fixture.js';
import { compiledPath } from '../runtime/paths.js';
import { DatabaseProcess } from '../campaign/store/database-process.js';
import { eventually, IS_LONG, liveEngine, storedPackets } from './live-engine.fixture.js';
import { hurryClock } from '../runtime/clock.fixture.js';

function engineWith(changes = {}, daq = {}) {
  hurryClock();
  return liveEngine({ changes, daq });
}

const LONG = { timeout: 3_600_000 };
const accountOf = (record, name) => record.acquisition.sources.find(({ source }) => source === name);

/** Per source, the file holds as many packets and hits as the emulator made. */
async function expectSentIsStored({ root, truth }, record) {
  const packets = storedPackets(root, record);
  const { sources } = await truth();
  const stored = sources.map(({ name }, index) => {
    const own = packets.filter(({ source }) => source === index);
    return { name, packets: own.length, hits: own.reduce((sum, { hits }) => sum + hits, 0), lostPackets: 0 };
  });
  expect(stored).toEqual(sources);
  expect(record.status).toBe('complete');
}

test('Last block lost at stop: sources drain before the file closes, and a timeout marks the run', async () => {
  const rig = await engineWith({ 'simulation.beam_rate': '20kHz' });
  await rig.command('configure');
  await rig.inject({ kind: 'held-block', source: 'dut', delayS: 0.3 });
  await expectSentIsStored(rig, await rig.takeRun());

  await rig.set({ 'run.drain_timeout': '0.5s' });
  await rig.inject({ kind: 'held-block', source: 'dut', delayS: 100 });
  const record = await rig.takeRun();
  expect(record).toMatchObject({ status: 'incomplete', problem: expect.stringMatching(/dut: 1 of \d+ packets never/) });
});

test("One run's tail in the next: late packets are counted, and stored in no other run", LONG, async () => {
  const rig = await engineWith({ 'run.drain_timeout': '10ms' });
  await rig.command('configure');
  await rig.command('ramp-up');
  await rig.inject({ kind: 'delayed-packets', share: 0.5, delayS: 0.15 });
  const records = [];
  for (let cycle = 0; cycle < (IS_LONG ? 200 : 6); cycle++) {
    await rig.command('start');
    records.push(await rig.stop());
  }
  await rig.clear();
  records.push(await rig.takeRun({ maxDurationS: 0.5 }));
  for (const record of records) {
    const packets = storedPackets(rig.root, record);
    expect(packets.filter(({ run }) => run !== record.run)).toEqual([]);
    expect(packets.length).toBe(record.packets);
  }
  const total = (field) => records.flatMap((it) => it.acquisition.sources).reduce((sum, it) => sum + it[field], 0);
  expect(total('otherRun')).toBeGreaterThan(0);
  expect(total('otherRun')).toBe(total('lost'));
});

test('Disk full, nobody told: a warning with the time left, and no start below the reserve', async () => {
  let freeB = 210e6;
  const rig = await engineWith({ 'alarms.disk_full_within': '100h' }, { freeB: () => freeB });
  await rig.command('take-data');
  await eventually(rig.alarms).toContain('disk-space');
  const { alarms, vitals } = await rig.snapshot();
  expect(alarms.find(({ code }) => code === 'disk-space').what).toMatch(
    /210 MB free, and will be full in about \d+ min/,
  );
  expect(vitals.disk.fullInS).toBeCloseTo(freeB / vitals.recordingRateBps);
  await rig.stop();
  freeB = 150e6;
  await expect(rig.command('start')).rejects.toThrow(/150 MB free, less than the reserve of 200 MB/);
  expect([(await rig.snapshot()).state, (await rig.api.runs.list.query()).length]).toEqual(['configured', 1]);
});

test('Disk full, nobody told: a write error stops and alarms, even when SQLite cannot write', async () => {
  const small = (links) => Acquisition.open({ links, backend: 'cpu', maxFileB: 150_000 });
  const rig = await engineWith({ 'simulation.beam_rate': '0Hz' }, { openDataPath: small });
  await rig.command('take-data', { rollOver: true });
  await rig.set({ 'simulation.beam_rate': '3kHz' });
  const failure = { isHeld: false, message: 'database or disk is full' };
  const writing = vi.spyOn(DatabaseProcess.prototype, 'carryOut').mockResolvedValue({ failure });
  await eventually(async () => (await rig.snapshot()).error).toMatch(/Run 1 has ended. The recording failed/);
  await eventually(rig.alarms).toEqual(
    expect.arrayContaining(['run-control-error', 'database-unwritable', 'run-not-catalogued/run 1']),
  );
  const record = await rig.lastRun();
  expect(record).toMatchObject({ status: 'incomplete', endReason: 'fault' });
  expect(storedPackets(rig.root, record).length).toBe(record.packets);
  expect((await rig.truth()).isRunning).toBe(false);

  writing.mockRestore();
  await rig.close();
  const { api } = await liveEngine({ root: rig.root, setup: null });
  expect(await api.runs.list.query()).toMatchObject([{ run: 1, status: 'incomplete', packets: record.packets }]);
  expect(await api.log.list.query({ search: 'recording failed' })).not.toEqual([]);
});

test('Streams out of step: gaps and duplicates are counted per source and alarm; a legal wrap does not', async () => {
  const rig = await engineWith({ 'simulation.sequence_start': 2 ** 32 - 5 });
  await rig.command('take-data');
  await rig.untilTracks(300);
  expect(await rig.alarms()).toEqual([]);
  await expectSentIsStored(rig, await rig.stop());

  await rig.set({ 'simulation.sequence_start': 0, 'run.drain_timeout': '0.5s' });
  await rig.command('start');
  await rig.untilTracks();
  await rig.inject({ kind: 'lost-packets', source: 'plane1', packets: 1 });
  await rig.inject({ kind: 'duplicated-packets', source: 'plane3', packets: 2 });
  await eventually(rig.alarms).toEqual(expect.arrayContaining(['packet-loss/plane1', 'duplicate-packets/plane3']));
  await rig.inject({ kind: 'stuck-sequence-bit', source: 'dut', bit: 1 });
  await eventually(rig.alarms).toContain('sequence-fault/dut');
  const record = await rig.stop();
  expect(record.status).toBe('incomplete');
  expect(record.acquisition.sources.map(({ lost }) => lost)).toEqual([0, 1, 0, 0, 0]);
  expect(record.acquisition.sources.map(({ duplicates }) => duplicates)).toEqual([0, 0, 0, 2, 0]);
  expect(accountOf(record, 'dut').recorded).toBe((await rig.truth()).sources[2].packets);
  // Hits are paired by their times, so the gap costs only its own tracks.
  const { matched, total } = record.acquisition.summary.planes[3].efficiency;
  expect(matched / total).toBeGreaterThan(0.9);
});

test('Clock wrap breaks event building: tracks go on past each wrap, with a beam gap across it', async () => {
  const beam = { 'simulation.spill_on': '50ms', 'simulation.spill_off': '50ms', 'simulation.beam_rate': '3kHz' };
  const rig = await engineWith(beam);
  for (const bits of [31, 32, 53]) {
    await rig.set({ 'simulation.clock_start': `${2 ** bits - 3e8}ns` });
    await rig.command('take-data');
    await eventually(async () => (await rig.truth()).elapsedS).toBeGreaterThan(0.6);
    const record = await rig.stop();
    const { planes, elapsedS } = await rig.truth();
    const { summary, trigger } = record.acquisition;
    await expectSentIsStored(rig, record);
    expect(trigger.accounts.flatMap(({ dropped }) => Object.values(dropped)).filter(Boolean)).toEqual([]);
    expect(summary.tracks / planes[0].detected, `2^${bits}`).toBeGreaterThan(0.85);
    expect(summary.detectorTimeS).toBeLessThanOrEqual(elapsedS + 0.001);
  }
});

test('Leak over many runs: memory, handles and listeners level off', LONG, async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const rig = await liveEngine();
  await rig.takeRun();
  // The thread that answers queries would otherwise start by itself after 30 s, and pass for a leak.
  await rig.api.runs.search.query({});
  const monitor = rig.engine.services.live.changes;
  const ownListeners = monitor.listenerCount('change');
  const afterRuns = async (runs) => {
    for (let run = 0; run < runs; run++) {
      const view = new EngineClient(rig.address);
      await rig.command('start');
      await new Promise((onData) => view.api.control.watch.subscribe(undefined, { onData }));
      await rig.client.histogram({ source: 'live', id: 'hit-map/dut' });
      view.close();
      await rig.command('stop');
    }
    await eventually(() => monitor.listenerCount('change')).toBe(ownListeners);
    collect();
    const { heapUsed, rss } = process.memoryUsage();
    return { heapUsed, rss, handles: process.platform === 'linux' ? readdirSync('/proc/self/fd').length : 0 };
  };
  const early = await afterRuns(IS_LONG ? 100 : 3);
  const late = await afterRuns(IS_LONG ? 400 : 6);
  if (IS_LONG) console.info({ early, late });
  expect(late.handles - early.handles).toBeLessThan(4);
  expect(late.heapUsed - early.heapUsed).toBeLessThan(3e6);
  expect(late.rss - early.rss).toBeLessThan(100e6);
});

const WATCHER = `
  const { EngineClient } = await import(process.argv[1]);
  const { api } = new EngineClient(JSON.parse(process.argv[2]), 'watcher');
  await api.control.take.mutate({ force: true });
  api.control.watch.subscribe(undefined, { onData: () => console.log('watching') });`;

test('A monitor halts acquisition: a client that is frozen, then killed, costs no packet', async () => {
  const rig = await liveEngine();
  await rig.command('take-data');
  const words = [pathToFileURL(compiledPath('main/api/client.js')).href, JSON.stringify(rig.address)];
  const watcher = spawn(process.execPath, ['--input-type=module', '--eval', WATCHER, ...words]);
  onTestFinished(() => void watcher.kill('SIGKILL'));
  await once(watcher.stdout, 'data');
  if (process.platform !== 'win32') watcher.kill('SIGSTOP');
  await rig.untilTracks(((await rig.snapshot()).acquisition.summary?.tracks ?? 0) + 300);
  watcher.kill('SIGKILL');

  const { api } = connect(rig.address);
  await eventually(() => api.control.snapshot.query()).toMatchObject({ state: 'running', holder: null });
  await expectSentIsStored(rig, await rig.stop());
});
