import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { tableText } from '../../../common/text/table.js';
import { tuningTable } from '../../../common/procedures/tuning-report.js';
import { parseTrims } from '../../formats/planes/trim-file.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { spreadOf } from '../../devices/mupix/tuning/s-curves.js';
import { eventually, IS_LONG, liveEngine, PATIENT_SUPPLIES, QUICK_SETUP } from '../live-engine.fixture.js';
import { hurryClock } from '../../runtime/clock.fixture.js';

const MUPIX10_SETUP = QUICK_SETUP.replaceAll('mupix7', 'mupix10').replaceAll('0.730V', '1.267V');
/** Volts at the comparator for a volt of injection: the chip files' electrons per volt, times their gain. */
const GAINS = { mupix7: 2000 * 0.2e-3, mupix10: 6400 * 0.14e-3 };

async function tuningEngine(options = {}) {
  const engine = await liveEngine(options);
  const { api } = engine;
  const start = async (request) => (await api.tunings.start.mutate({ request })).id;
  return {
    ...engine,
    start,
    setup: async () => (await api.setups.get.query()).setup,
    pixels: async () => (await engine.truth({ pixelsOf: 'dut' })).planes[2].pixels,
    async tune(request) {
      const id = await start(request);
      await eventually(async () => (await engine.snapshot()).procedure, 3_000_000).toBeNull();
      return api.tunings.get.query({ id });
    },
  };
}

function expectTruePulls({ thresholdV, thresholdErrorV, noiseV, failed, collectingS, fittingS }, truth, gain) {
  const pulls = spreadOf(
    thresholdV.map((value, pixel) => value && (value - truth.thresholdV[pixel] / gain) / thresholdErrorV[pixel]),
  );
  if (IS_LONG) console.log({ pixels: thresholdV.length, failed, pulls, collectingS, fittingS });
  expect(Math.abs(pulls.meanV)).toBeLessThan(0.1);
  expect(Math.abs(pulls.rmsV - 1)).toBeLessThan(0.2);
  expect(failed / thresholdV.length).toBeLessThan(0.01);
  expect(Math.abs((gain * spreadOf(noiseV).meanV) / spreadOf(truth.noiseV).meanV - 1)).toBeLessThan(0.05);
}

async function expectFourfoldTrim({ api, tune, pixels, command }, request) {
  await command('configure').then(() => command('ramp-up'));
  const before = await pixels();
  const tuning = await tune({ kind: 'trim', ...request });
  expect(tuning).toMatchObject({ status: 'complete', problem: null });
  expect((await pixels()).thresholdV).toEqual(before.thresholdV);
  await api.tunings.accept.mutate({ id: tuning.id });
  const after = await pixels();
  const factor = spreadOf(before.thresholdV).rmsV / spreadOf(after.thresholdV).rmsV;
  const { result } = tuning;
  if (IS_LONG)
    console.log({
      factor,
      measured: result.before.threshold.rmsV / result.after.threshold.rmsV,
      changes: result.changes,
    });
  expect(factor).toBeGreaterThanOrEqual(4);
  return { tuning, before, after };
}

test(
  'S-curves match the truth, and trims cut the dispersion fourfold, belong to one sensor and roll back',
  { timeout: 900_000 },
  async () => {
    const engine = await tuningEngine({ changes: { 'dut.serial': 'W3-17', ...PATIENT_SUPPLIES } });
    const { api, set, setup, pixels } = engine;
    const { tuning, before, after } = await expectFourfoldTrim(engine, {
      thresholdV: 0.16,
      ...(!IS_LONG && { pulses: 25, steps: 16 }),
    });
    const { id, result } = tuning;
    expectTruePulls(result.before, before, GAINS.mupix7);
    expect(Math.abs(spreadOf(after.thresholdV).meanV / GAINS.mupix7 - 0.16)).toBeLessThan(0.002);
    const response = await api.tunings.response.query({ id, pixel: 700 });
    expect([response[0] < 3, response.at(-1) > result.after.pulses - 3]).toEqual([true, true]);
    const target = { columns: 32, rows: 40, maxTrim: 15, serial: 'W3-17' };
    expect(parseTrims(tableText(tuningTable(result), 'csv'), 'trims.csv', target)).toEqual(
      (await setup()).planes[2].trims,
    );

    await expect(set({ 'dut.serial': 'W3-18' })).rejects.toThrow('these trims are for sensor');
    await set({ 'plane0.threshold': '0.72V' });
    await api.tunings.rollBack.mutate({ id });
    expect((await pixels()).thresholdV).toEqual(before.thresholdV);
    expect((await setup()).planes[0].thresholdV).toBe(0.72);
    await set({ 'dut.serial': 'W3-18' });
    await expect(api.tunings.accept.mutate({ id })).rejects.toThrow('of the sensor "W3-17"');
  },
);

test('a noise scan finds the hot pixel and not the beam spot, and its mask silences it', async () => {
  hurryClock();
  const { api, command, inject, tune, setup, pixels } = await tuningEngine({
    changes: { 'simulation.spot_x': '20um', 'simulation.spot_y': '20um' },
  });
  await command('configure');
  await inject({ kind: 'hot-pixel', plane: 'dut', column: 3, row: 17, rateHz: 2000 });
  const { id, result } = await tune({ kind: 'noise', durationS: 0.5, maxRateHz: 100 });
  const hot = 17 * 32 + 3;
  expect(result.hits[hot] / result.exposureS).toBeGreaterThan(500);
  expect(result.hits[hot] / result.exposureS).toBeLessThan(2300);
  expect(await setup()).toMatchObject({ simulation: { beamRateHz: 1000 }, planes: [{}, {}, { chipMask: [] }, {}] });
  await api.tunings.accept.mutate({ id });
  expect([(await setup()).planes[2].chipMask, (await pixels()).noiseRateHz[hot]]).toEqual([[hot], 0]);
  await api.tunings.rollBack.mutate({ id });
  expect((await setup()).planes[2].chipMask).toEqual([]);
});

test('timing-in finds a plane that is 200 ns off', async () => {
  hurryClock();
  const { api, tune, setup, command, untilTracks } = await tuningEngine({
    changes: { 'plane1.time_offset': '200ns', 'simulation.beam_rate': '5kHz' },
  });
  const { id, result } = await tune({ kind: 'timing', durationS: 0.5 });
  expect(Math.abs(result.planes[1].peak.meanNs - result.planes[0].peak.meanNs - 200)).toBeLessThan(5);
  await api.tunings.accept.mutate({ id });
  const offsetsNs = (await setup()).planes.map(({ geometry }) => geometry.timeOffsetNs);
  expect(Math.max(...offsetsNs) - Math.min(...offsetsNs)).toBeLessThan(5);
  await command('start');
  await untilTracks(100);
});

test('an IV curve stops at compliance with the bias off, and otherwise returns to the working point', async () => {
  hurryClock();
  const { tune, start, set, truth, command } = await tuningEngine();
  const biasV = async () => Math.abs((await truth()).suppliesV.hv[0]);
  await expect(start({ kind: 'iv', toV: -95 })).rejects.toThrow('beyond the 90 V');
  await command('configure').then(() => command('ramp-up'));
  const { points, end } = (await tune({ kind: 'iv', toV: -85, stepV: 20, settleS: 0 })).result;
  expect([points.map(({ voltageV }) => Math.abs(Math.round(voltageV))), end]).toEqual([
    [0, 20, 40, 60, 80, 85],
    'last-voltage',
  ]);
  // Leakage follows the depleted depth, the root of the bias.
  expect(points[4].currentA / points[1].currentA).toBeCloseTo(2, 0.7);
  expect(await biasV()).toBe(60);

  await command('ramp-down');
  await set({ 'hv.compliance': `${-1.1 * points[2].currentA}A` });
  const near = (await tune({ kind: 'iv', stepV: 20, settleS: 0 })).result;
  expect([near.points.length, near.end, await biasV()]).toEqual([3, 'near-limit', 0]);
  const tripped = await tune({ kind: 'iv', stepV: 60, settleS: 0 });
  expect([tripped.status, tripped.result.points.length, tripped.result.end, await biasV()]).toEqual([
    'complete',
    1,
    'tripped',
    0,
  ]);
});

test('an abort, or the next engine after a crash, restores the settings', async () => {
  hurryClock();
  const { api, root, start, snapshot, setup, set } = await tuningEngine();
  const before = await setup();
  await expect(start({ kind: 's-curves', fromV: 0.1, toV: 5 })).rejects.toThrow('dut.injection');
  await expect(start({ kind: 's-curves', column: 32, row: 0 })).rejects.toThrow('no such pixel');
  const id = await start({ kind: 's-curves', fromV: 0.1, toV: 0.3, pulses: 10_000 });
  const injection = async () =>
    (await snapshot()).devices.flatMap(({ values }) => values).find(({ path }) => path === 'dut.injection')?.readBack;
  await eventually(injection).toBe(0.1);
  await expect(set({ 'plane0.threshold': '0.72V' })).rejects.toThrow('Tuning 1 has the detector');
  const crashed = scratchFolder();
  cpSync(root, crashed, { recursive: true, filter: (path) => !/locks|engine\.json/.test(path) });
  await api.tunings.abort.mutate();
  expect([(await api.tunings.get.query({ id })).status, await setup(), await injection()]).toEqual([
    'aborted',
    before,
    0.5,
  ]);

  const next = await tuningEngine({ root: crashed, setup: null });
  expect([(await next.api.tunings.get.query({ id })).status, await next.setup()]).toEqual(['interrupted', before]);
});

describe.runIf(IS_LONG)('at full size', { timeout: 3_600_000 }, () => {
  test('trimming reaches a noise rate', async () => {
    const { after } = await expectFourfoldTrim(await tuningEngine(), { noiseHz: 1 });
    const noiseHz = spreadOf(after.noiseRateHz).meanV;
    console.log({ noiseHz });
    expect(Math.abs(Math.log(noiseHz / 0.7))).toBeLessThan(Math.log(2));
  });

  test('64,000 pixels match the truth, and are trimmed fourfold', async () => {
    const engine = await tuningEngine({ setup: MUPIX10_SETUP, changes: PATIENT_SUPPLIES });
    const { tuning, before, after } = await expectFourfoldTrim(engine, { pulses: 20 });
    expectTruePulls(tuning.result.before, before, GAINS.mupix10);
    expectTruePulls(tuning.result.after, after, GAINS.mupix10);
  });
});
