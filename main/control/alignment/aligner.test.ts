import { expect, test } from 'vitest';
import { eventually, liveEngine, PATIENT_SUPPLIES } from '../live-engine.fixture.js';

async function fit({ api }, request = {}) {
  await api.alignment.start.mutate(request);
  await eventually(async () => (await api.alignment.status.query()).fitting).toBeNull();
  return (await api.setups.alignments.query())[0];
}

const planesOf = async ({ api }) => (await api.setups.get.query()).setup.planes.map(({ geometry }) => geometry);
const clearedSummary = async ({ api }) => (await api.plots.sinceClearing.query()).summary;
const largestMeanUm = ({ planes }) => Math.max(...planes.flatMap(({ residual }) => residual.meanUm.map(Math.abs)));
const recordedB = async (live) => (await live.snapshot()).acquisition.recording.bytes;

test('an alignment of the live run is accepted, follows a knock with the telescope frozen, and is undone', async () => {
  const live = await liveEngine({ changes: { 'simulation.beam_rate': '4kHz', ...PATIENT_SUPPLIES } });
  const { api } = live;
  const stated = await planesOf(live);
  await expect(api.alignment.start.mutate()).rejects.toThrow('no run to align on');
  await live.command('take-data');
  await live.untilTracks(12_000);
  expect(largestMeanUm((await live.snapshot()).acquisition.summary)).toBeGreaterThan(30);
  const mounted = (await live.truth()).geometry.planes;

  const first = await fit(live);
  expect(first).toMatchObject({ version: 1, run: 1, author: 'shifter', report: { status: 'converged' } });
  expect(await planesOf(live)).toEqual(stated);
  await api.alignment.accept.mutate({ version: 1 });
  expect(await api.alignment.status.query()).toMatchObject({ inUse: 1 });
  await eventually(async () => (await clearedSummary(live)).tracks).toBeGreaterThan(3000);
  await api.plots.clear.mutate();
  await eventually(async () => (await clearedSummary(live)).tracks).toBeGreaterThan(9000);
  expect(largestMeanUm(await clearedSummary(live))).toBeLessThan(6);
  (await live.truth()).geometry.planes.forEach(({ positionMm, orientationRad }, plane) => {
    expect(positionMm[0]).toBeCloseTo(mounted[plane].positionMm[0], 4);
    expect(orientationRad[2]).toBeCloseTo(mounted[plane].orientationRad[2], 5);
  });

  const aligned = await planesOf(live);
  await live.inject({ kind: 'knocked-plane', plane: 'dut', xUm: 300 });
  const [knockedAtS, knockedAtB] = [(await live.snapshot()).run.elapsedS, await recordedB(live)];
  await eventually(async () => (await live.snapshot()).run.elapsedS).toBeGreaterThan(knockedAtS + 2.5);
  await eventually(() => recordedB(live)).toBeGreaterThan(knockedAtB + 300_000);
  for (const request of [{ lastS: 1 }, {}]) {
    const { after, notes } = (await fit(live, { scope: 'dut', ...request })).report;
    expect(after.planes[2].positionMm[0] - aligned[2].positionMm[0]).toBeCloseTo(0.3, 1.8);
    for (const plane of [0, 1, 3]) expect(after.planes[plane].positionMm).toEqual(aligned[plane].positionMm);
    expect(notes.join().includes('knocked')).toBe(request.lastS === undefined);
  }

  await api.alignment.accept.mutate({ version: 2 });
  await live.set({ 'dut.threshold': '0.725V' });
  const record = await live.stop();
  expect(record).toMatchObject({ status: 'complete', flags: ['alignment-changed', 'settings-changed'] });
  await api.alignment.undo.mutate();
  expect(await planesOf(live)).toEqual(aligned);
  expect(await api.alignment.status.query()).toMatchObject({ inUse: 1 });
  await api.alignment.undo.mutate();
  expect(await planesOf(live)).toEqual(stated);
  expect((await api.setups.get.query()).setup.planes[2].thresholdV).toBe(0.725);
  await expect(api.alignment.undo.mutate()).rejects.toThrow('none to undo');
  expect(await api.setups.alignments.query()).toHaveLength(3);
});

test('a failed fit on a stored run is kept, and cannot be accepted', async () => {
  const live = await liveEngine({ changes: { 'simulation.beam_rate': '0Hz' } });
  await live.takeRun();
  const { version, report } = await fit(live, { run: 1 });
  expect(report).toMatchObject({ status: 'failed', reason: expect.stringContaining('no correlation') });
  await expect(live.api.alignment.accept.mutate({ version })).rejects.toThrow('no constants to accept');
  await expect(live.api.alignment.start.mutate({ run: 9 })).rejects.toThrow('no run 9');
});

test('a fit to a simulated run is not accepted for the real telescope', async () => {
  const live = await liveEngine();
  await live.api.control.command.mutate({ command: 'take-data', limits: { maxDurationS: 2 } });
  await eventually(async () => (await live.snapshot()).state).toBe('configured');
  const { version, report } = await fit(live, { run: 1 });
  expect(report.status).toBe('converged');
  await live.api.control.command.mutate({ command: 'ramp-down' });
  const { text } = (await live.api.setups.get.query()).setup;
  await live.api.setups.load.mutate({ source: { text: text.replace(/^\[simulation\][^[]*/m, '') } });
  await expect(live.api.alignment.accept.mutate({ version })).rejects.toThrow('comes from a simulation');
});
