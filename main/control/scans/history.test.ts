import { beforeEach, expect, test } from 'vitest';
import { scanTable } from '../../../common/procedures/scan-table.js';
import { proposeWorkingPoint } from '../../../common/procedures/working-point.js';
import { eventually } from '../live-engine.fixture.js';
import { scanningEngine } from './scans.fixture.js';
import { hurryClock } from '../../runtime/clock.fixture.js';

beforeEach(hurryClock);

const LONG = { durationS: 1000 };
const statuses = ({ points }) => points.map(({ status }) => status).join(' ');

/** A scan of two thresholds, paused in its second point. */
async function pausedScan(changes = {}) {
  const engine = await scanningEngine({ changes });
  const id = await engine.add({ 'dut.threshold': '0.71V,0.72V' }, { tracks: 30 }, { settleS: 1 });
  await engine.untilAt('Point 2 of 2', 'settling');
  await engine.api.scans.pause.mutate({ id });
  return { ...engine, id };
}

test('points taken at another bias are marked and give no working point, until all have been taken at it', async () => {
  const { api, id, set, settled } = await pausedScan({ 'dut.serial': 'W1' });
  await set({ 'dut.serial': 'W2' });
  await expect(api.scans.resume.mutate({ id })).rejects.toThrow('dut was the sensor "W1", and is now the sensor "W2"');
  await expect(api.scans.use.mutate({ id, point: 0 })).rejects.toThrow('Scan this sensor itself');

  await set({ 'dut.serial': 'W1', 'hv.voltage': '-30V', 'hv.compliance': '9uA', 'run.max_duration': '1h' });
  expect(await api.scans.changesSince.query({ id })).toMatch(/with hv.voltage = -60V\. .* has hv.voltage = -30V\.$/);
  await api.scans.resume.mutate({ id });
  const mixed = await settled(id);
  expect(mixed.points.map(({ result }) => result.changed)).toEqual([[], ['hv.voltage = -30V']]);
  expect(proposeWorkingPoint(mixed)).toEqual({
    index: null,
    reason: expect.stringContaining('point 1 with hv.voltage = -60V; point 2 with hv.voltage = -30V'),
  });
  expect(scanTable(mixed).rows.map((row) => row.slice(-2))).toEqual([
    ['SIMULATION', ''],
    ['SIMULATION', 'hv.voltage = -30V'],
  ]);

  await api.scans.retake.mutate({ id, point: 0 });
  expect(proposeWorkingPoint(await settled(id)).reason).not.toContain('different conditions');
});

test('the end of a scan keeps the comments saved meanwhile, and the spelling of what it restores', async () => {
  const { api, add, settled, untilAt, save, text } = await scanningEngine();
  const before = await text();
  const id = await add({ 'dut.threshold': '0.71V,0.72V', 'dut.dacs.VN': '9' }, LONG);
  await untilAt('Point 1 of 2', 'collecting');
  await save((now) => `# The cooling is on.\n${now}`);
  await api.scans.skip.mutate({ id });
  await untilAt('Point 2 of 2', 'collecting');
  await api.scans.skip.mutate({ id });
  expect(await settled(id)).toMatchObject({ status: 'complete', problem: null });
  expect(await text()).toBe(`# The cooling is on.\n${before}`);
});

test('an abort restores the settings of a setup that has been renamed', async () => {
  const { api, id, get, save, value } = await pausedScan();
  await save((text) => text.replace('"quick"', '"renamed"'));
  await api.scans.abort.mutate({ id });
  expect([await value('name'), await value('dut.threshold'), (await get(id)).problem]).toEqual(['renamed', 0.73, null]);
});

test('a proposal warns if its scan was cut short, or its planes looked unaligned', async () => {
  const { api, id, get } = await pausedScan();
  await api.scans.abort.mutate({ id });
  const scan = await get(id);
  Object.assign(scan.points[0].result, { doubt: null, noise: { value: 0 }, figures: [{ id: 'unaligned', value: 1 }] });
  const reason = expect.stringMatching(/after 1 of its 2 points.*looked unaligned/);
  expect(proposeWorkingPoint(scan)).toEqual({ index: 0, isCompromise: true, reason });
});

test('an abort leaves another setup alone, although it has the value that the scan had set', async () => {
  const { api, id, get, text, value } = await pausedScan();
  await api.setups.load.mutate({ source: { text: (await text()).replace('"quick"', '"other"') } });
  await api.scans.abort.mutate({ id });
  expect((await get(id)).problem).toContain('other has been opened since');
  expect(await value('dut.threshold')).toBe(0.72);
});

test('an abort leaves a bias that somebody has lowered meanwhile, and says so', async () => {
  const { api, add, get, untilAt, set, truth } = await scanningEngine();
  const id = await add({ 'hv.voltage': '-40V' }, LONG);
  await untilAt('Point 1 of 1', 'collecting');
  await api.scans.pause.mutate({ id });
  await set({ 'hv.voltage': '-10V' });
  await api.scans.abort.mutate({ id });
  expect((await get(id)).problem).toContain('hv.voltage has been changed again');
  await eventually(async () => (await truth()).suppliesV.hv).toEqual([-10]);
});

test('a retake that is skipped or aborted keeps its point, and one in an aborted scan takes no other', async () => {
  const { api, id, get, settled } = await pausedScan();
  await api.scans.retake.mutate({ id, point: 0 });
  await api.scans.skip.mutate({ id, point: 0 });
  expect((await get(id)).points[0]).toMatchObject({ status: 'done', result: { run: 1 } });
  await api.scans.retake.mutate({ id, point: 0 });
  await api.scans.abort.mutate({ id });
  expect(statuses(await get(id))).toBe('done pending');

  await api.scans.retake.mutate({ id, point: 0 });
  const scan = await settled(id);
  expect([scan.status, statuses(scan), scan.points[0].earlierRuns]).toEqual(['aborted', 'done pending', [1]]);
  await api.scans.resume.mutate({ id });
  expect(statuses(await settled(id))).toBe('done done');
});
