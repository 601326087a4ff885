import { cpSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { tuningSummary } from '../../../common/procedures/tuning-report.js';
import { CampaignDatabase } from '../../campaign/store/campaign-database.js';
import { TuningStore } from '../../campaign/store/tuning-store.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { eventually } from '../live-engine.fixture.js';
import { scanningEngine } from '../scans/scans.fixture.js';
import { hurryClock } from '../../runtime/clock.fixture.js';

beforeEach(hurryClock);

const COMMENT = '# The cooling is on.\n';
const PIXELS = 32 * 40;

/** An engine with tunings that have ended. What they measured does not matter here, only what they propose. */
async function engineWithResults(...results) {
  const engine = await scanningEngine();
  const database = new CampaignDatabase(engine.folder);
  const store = new TuningStore(database);
  for (const result of results) {
    const { id } = store.add({
      ...{ title: '', request: { kind: result.kind, maxRateHz: 1 }, status: 'complete', problem: null, author: '' },
      ...{ mode: 'SIMULATION', setupName: 'quick', setupVersion: 1, plane: 'dut', serial: '' },
      ...{ startedAtMs: 0, runs: [], accepted: null },
    });
    await store.saveResult(id, result);
  }
  await database.close();
  const { tunings, setups } = engine.api;
  return {
    ...engine,
    accept: (id, more = {}) => tunings.accept.mutate({ id, ...more }),
    rollBack: (id) => tunings.rollBack.mutate({ id }),
    accepted: async () => (await tunings.list.query()).flatMap(({ id, accepted }) => (accepted ? id : [])),
    dut: async () => (await setups.get.query()).setup.planes[2],
  };
}

const trimming = (trim, threshold) => ({
  kind: 'trim',
  trims: new Array(PIXELS).fill(trim),
  changes: [
    { path: 'dut.dacs.VPDAC', value: '20' },
    { path: 'dut.threshold', value: threshold },
  ],
});

test.each([
  ['oldest', [1, 2], [7, 0.75]],
  ['newest', [2, 1], [3, 0.74]],
])('two trimmings rolled back %s first leave the chip as it was, and keep a comment', async (_, order, between) => {
  const { accept, rollBack, accepted, dut, save, text } = await engineWithResults(
    trimming(3, '0.74V'),
    trimming(7, '0.75V'),
  );
  const before = await text();
  await accept(1);
  await accept(2);
  await save((now) => COMMENT + now);
  await rollBack(order[0]);
  const { trims, thresholdV, dacs } = await dut();
  expect([await accepted(), trims[0], thresholdV, dacs.VPDAC]).toEqual([[order[1]], ...between, 20]);
  await rollBack(order[1]);
  expect([await accepted(), (await dut()).trims, await text()]).toEqual([[], [], COMMENT + before]);
});

test('a tuning that two later ones have overwritten in part leaves nothing behind', async () => {
  const timing = (proposedOffsetNs, ...names) => ({
    kind: 'timing',
    planes: names.map((name) => ({ name, peak: { proposedOffsetNs } })),
  });
  const results = [timing(10, 'plane0', 'dut'), timing(20, 'plane0'), timing(30, 'dut')];
  const { accept, rollBack, text } = await engineWithResults(...results);
  const before = await text();
  for (const act of [accept, rollBack]) for (const id of [1, 2, 3]) await act(id);
  expect(await text()).toBe(before);
});

test('a roll-back leaves a value that somebody has set since, and says so', async () => {
  const { accept, rollBack, dut, set } = await engineWithResults(trimming(3, '0.74V'));
  await accept(1);
  await set({ 'dut.threshold': '0.7V' });
  expect((await rollBack(1)).note).toContain('dut.threshold has been changed again');
  expect(await dut()).toMatchObject({ trims: [], thresholdV: 0.7 });
});

test('an accepted noise scan keeps the limit that was chosen, and is no longer accepted once its edit is undone', async () => {
  const hits = new Array(PIXELS).fill(0).with(5, 1000).with(6, 50);
  const noise = { kind: 'noise', columns: 32, rows: 40, exposureS: 1, hits };
  const { api, accept, rollBack, accepted, dut } = await engineWithResults(noise);
  await accept(1, { maxRateHz: 200 });
  const tuning = await api.tunings.get.query({ id: 1 });
  expect([(await dut()).chipMask, tuningSummary(tuning)[1]]).toEqual([
    [5],
    expect.stringContaining('above 200 Hz: 1.'),
  ]);
  await api.masks.undo.mutate({ id: tuning.accepted.maskEdit });
  expect([await accepted(), (await dut()).chipMask]).toEqual([[], []]);

  await accept(1);
  await api.masks.edit.mutate({ plane: 'dut', kind: 'chip', remove: [5, 6], reason: 'quiet again' });
  await rollBack(1);
  expect(await accepted()).toEqual([]);
});

test('the end of a tuning, and the next engine after a crash in it, keep a comment saved meanwhile', async () => {
  const { api, root, save, text, value, snapshot } = await scanningEngine();
  const before = await text();
  await api.tunings.start.mutate({ request: { kind: 'noise', durationS: 1000 } });
  await eventually(async () => (await snapshot()).state).toBe('running');
  expect(await value('simulation.beam_rate')).toBe(0);
  await save((now) => COMMENT + now);
  const crashed = scratchFolder();
  cpSync(root, crashed, { recursive: true, filter: (path) => !/locks|engine\.json|\.owner/.test(path) });
  await api.tunings.abort.mutate();
  const next = await scanningEngine({ root: crashed, setup: null });
  for (const after of [await text(), await next.text()]) expect(after).toBe(COMMENT + before);
});
