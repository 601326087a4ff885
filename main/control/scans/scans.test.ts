import { expect, test } from 'vitest';
import { loadSetup } from '../../setup/load-setup.js';
import { Acquisition } from '../acquisition/acquisition.js';
import { eventually } from '../live-engine.fixture.js';
import { scanningEngine } from './scans.fixture.js';
import { hurryClock } from '../../runtime/clock.fixture.js';

function engineWith(daq = {}) {
  hurryClock();
  return scanningEngine({ daq });
}

const LONG = { durationS: 1000 };
const statuses = ({ points }) => points.map(({ status }) => status).join(' ');

test("Scan point ends on the last run's counter: 11 exact steps, each on its own run with its read-back", async () => {
  const { api, add, settled, value } = await engineWith();
  const before = (await api.setups.get.query()).setup;
  const scan = await settled(await add({ 'dut.threshold': '0.700V:0.750V:0.005V' }, { tracks: 30 }));
  const values = [0.7, 0.705, 0.71, 0.715, 0.72, 0.725, 0.73, 0.735, 0.74, 0.745, 0.75];
  expect(scan).toMatchObject({ status: 'complete', problem: null, plane: 'dut' });
  expect(await api.runs.list.query()).toHaveLength(11);
  expect(scan.points).toHaveLength(11);
  for (const [index, { values: set, result }] of scan.points.entries()) {
    expect([set, result.readBacks, result.run]).toEqual([[values[index]], [values[index]], index + 1]);
    const run = await api.runs.get.query({ run: result.run });
    expect(run).toMatchObject({ status: 'complete', endReason: 'procedure', flags: [] });
    expect(run.acquisition.summary.planes[2].efficiency.total).toBeGreaterThanOrEqual(30);
    expect((await api.setups.get.query({ version: run.setupVersion })).setup.planes[2].thresholdV).toBe(values[index]);
  }
  expect(scan.points[0].result.noise).toMatchObject({ hits: 0, isUpperLimit: true, pixels: 1280 });
  expect(await value('dut.threshold')).toBe(0.73);
  expect((await api.setups.get.query()).setup).toEqual(before);
});

test('a step beyond a limit, or of a locked setting, is refused before the first point', async () => {
  const { api, add, snapshot } = await engineWith();
  await expect(add({ 'hv.voltage': '-60V:-100V:20V' })).rejects.toThrow('beyond the 90 V');
  await expect(add({ 'hv.voltage': '-60V, 5V, -70V', 'dut.dacs.VN': '10,20' })).rejects.toThrow('forwards');
  await expect(add({ 'dut.dacs.VN': '60:64:1' })).rejects.toThrow('Give 0 to 63');
  await expect(add({ 'dut.treshold': '0.7V' })).rejects.toThrow('Try dut.threshold');
  await expect(add({ '*.threshold': '0.7V', 'dut.threshold': '0.7V' })).rejects.toThrow('varied twice');
  await expect(add({ 'dut.threshold': '0.7V' }, {})).rejects.toThrow('nothing ends a point');
  await api.expert.lock.mutate({});
  await expect(add({ 'dut.dacs.VN': '20,10' })).rejects.toThrow('locked');
  expect([await api.scans.list.query(), await api.runs.list.query()]).toEqual([[], []]);
  expect(await snapshot()).toMatchObject({ state: 'unconfigured', setup: { version: 1 } });
});

test('a lock set after a scan was accepted lets it end and restore, but not be taken up again', async () => {
  const { api, add, get, settled, untilAt, value } = await engineWith();
  const before = await value('dut.dacs.VN');
  const id = await add({ 'dut.dacs.VN': `${before + 1},${before + 2}` }, LONG);
  await untilAt('Point 1 of 2', 'collecting');
  await api.expert.lock.mutate({});
  await api.scans.skip.mutate({ id });
  await untilAt('Point 2 of 2', 'collecting');
  await api.scans.skip.mutate({ id });
  expect(await settled(id)).toMatchObject({ status: 'complete', problem: null });
  expect(await value('dut.dacs.VN')).toBe(before);
  await expect(api.scans.retake.mutate({ id, point: 0 })).rejects.toThrow('locked');
  expect(statuses(await get(id))).toBe('skipped skipped');
});

test('nested and queued scans run in order, and the bias is ramped, read back and restored', async () => {
  const { add, settled, truth } = await engineWith();
  const nested = await add({ 'hv.voltage': '-5V,-80V', 'dut.threshold': '0.70V,0.73V' }, { precision: 0.05 });
  const queued = await add({ 'trigger.batch_events': '16,4096' }, { events: 50 });
  const [first, second] = [await settled(nested), await settled(queued)];
  const results = first.points.map(({ result }) => result);
  expect(results.map(({ readBacks }) => [Math.round(readBacks[0]), readBacks[1]]).join(' ')).toBe(
    '-5,0.7 -5,0.73 -80,0.7 -80,0.73',
  );
  for (const { efficiency } of results) expect(efficiency.interval[1] - efficiency.interval[0]).toBeLessThan(0.11);
  expect(results[0].efficiency.interval[1]).toBeLessThan(results[3].efficiency.interval[0]);
  expect(second.points.map(({ result }) => [result.run, result.readBacks[0], result.endedOn])).toEqual([
    [5, 16, 'events'],
    [6, 4096, 'events'],
  ]);
  expect(second.points[0].result.performance.latencyMs.p99).toBeGreaterThan(0);
  expect((await truth()).suppliesV.hv).toEqual([-60]);
});

test('a scan pauses, skips, retakes and gives way to a stop; an abort restores only what it varied', async () => {
  const { api, add, get, settled, untilAt, command, set, value, snapshot } = await engineWith();
  const id = await add({ 'dut.threshold': '0.70V,0.71V,0.72V' }, LONG);
  await untilAt('Point 1 of 3', 'collecting');
  await expect(set({ 'dut.threshold': '0.74V' })).rejects.toThrow('Scan 1 has the detector');
  await set({ 'plane0.threshold': '0.725V' });
  await api.scans.skip.mutate({ id });
  await untilAt('Point 2 of 3', 'collecting');
  await api.scans.pause.mutate({ id });
  expect(await snapshot()).toMatchObject({
    state: 'configured',
    procedure: { status: 'paused', step: 'Point 2 of 3' },
  });
  await api.scans.retake.mutate({ id, point: 0 });
  await api.scans.resume.mutate({ id });
  await untilAt('Point 1 of 3', 'collecting');
  await command('stop');
  expect(await settled(id)).toMatchObject({ status: 'paused', problem: expect.stringContaining('shifter') });
  await api.scans.resume.mutate({ id });
  await untilAt('Point 1 of 3', 'collecting');
  await api.scans.abort.mutate({ id });
  const scan = await get(id);
  expect([scan.status, statuses(scan), scan.points[0].earlierRuns]).toEqual([
    'aborted',
    'pending pending pending',
    [1, 3, 4],
  ]);
  expect([await value('dut.threshold'), await value('plane0.threshold')]).toEqual([0.73, 0.725]);
  const { values } = (await snapshot()).devices.find(({ name }) => name === 'readout');
  expect(values.find(({ path }) => path === 'dut.threshold').readBack).toBe(0.73);
});

test('a point waits through beam loss, and a finished one can be retaken', async () => {
  const { api, add, get, settled, untilAt, command, inject, clear } = await engineWith();
  await command('configure');
  await inject({ kind: 'beam-loss' });
  const id = await add({ 'dut.threshold': '0.72V' }, { durationS: 0.2 });
  await untilAt('Point 1 of 1', 'waiting-for-beam');
  expect((await get(id)).current.soFar).toMatchObject({ beamS: 0, efficiency: null });
  await clear();
  const [{ result }] = (await settled(id)).points;
  expect(result.efficiency.total).toBeGreaterThan(0);
  expect(result.elapsedS - result.beamS).toBeGreaterThan(1);
  await api.scans.retake.mutate({ id, point: 0 });
  expect((await settled(id)).points).toMatchObject([{ status: 'done', result: { run: 2 }, earlierRuns: [1] }]);
});

test('a trip halts the scan and the queue, and nothing switches the bias on again but a resumption', async () => {
  const { api, add, get, settled, untilAt, inject, clear, alarms, truth } = await engineWith();
  const id = await add({ 'dut.threshold': '0.72V' }, LONG);
  const next = await add({ 'dut.threshold': '0.71V' });
  await untilAt('Point 1 of 1', 'collecting');
  await inject({ kind: 'hv-trip' });
  expect(await settled(id)).toMatchObject({ status: 'halted', points: [{ status: 'pending', result: null }] });
  await eventually(alarms).toContain('scan-halted/scan 1');
  expect((await get(next)).status).toBe('queued');
  await eventually(async () => Math.abs((await truth()).suppliesV.hv[0])).toBe(0);
  await clear();
  await api.scans.abort.mutate({ id });
  expect(await settled(next)).toMatchObject({ status: 'halted', problem: expect.stringContaining('tripped') });
  await api.scans.resume.mutate({ id: next });
  expect((await settled(next)).status).toBe('complete');
});

test('Disk full, nobody told: a scan halts, its point is not marked done, and it resumes later', async () => {
  const disk = { freeB: 1e12 };
  const options = { backend: 'cpu', maxFileB: 20_000 };
  const openDataPath = (links) => Acquisition.open(Object.assign(options, { links }));
  const { api, add, settled, alarms } = await engineWith({ freeB: () => disk.freeB, openDataPath });
  const id = await add({ 'dut.threshold': '0.71V,0.72V' }, { tracks: 600 });
  const halted = await settled(id);
  expect([halted.status, statuses(halted)]).toEqual(['halted', 'pending pending']);
  expect(halted.problem).toContain('The recording failed');
  await eventually(alarms).toContain('scan-halted/scan 1');

  options.maxFileB = undefined;
  disk.freeB = 1e6;
  await api.scans.resume.mutate({ id });
  expect(await settled(id)).toMatchObject({
    status: 'halted',
    problem: expect.stringContaining('less than the reserve'),
  });
  disk.freeB = 1e12;
  await api.scans.resume.mutate({ id });
  expect((await settled(id)).points).toMatchObject([{ result: { run: 2 }, earlierRuns: [1] }, { result: { run: 3 } }]);
});

test('a pipeline without planes is scanned for throughput and latency', async () => {
  const { add, settled } = await scanningEngine({ setup: loadSetup('hit-count').text });
  await expect(add({ 'trigger.batch_events': '64' }, { tracks: 10 })).rejects.toThrow('has no planes');
  const scan = await settled(await add({ 'trigger.batch_events': '64,4096' }, { events: 1000 }));
  expect(scan).toMatchObject({ status: 'complete', plane: null, points: [{}, {}] });
  for (const { result } of scan.points) expect(result.performance.eventRateHz * result.elapsedS).toBeGreaterThan(999);
});
