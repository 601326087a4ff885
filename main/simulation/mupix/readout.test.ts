import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import type { Fault } from '../../../common/setup/simulation.js';
import { withParameter, withPlaneMask } from '../../setup/parameters.js';
import { mean } from './detector.fixture.js';
import { startEmulators } from '../emulators/emulator-process.js';
import { presetWith, Rig, until } from './rig.fixture.js';

const sequencesOf = (rig: Rig, source: string): number[] => rig.from(source).map(({ sequence }) => sequence);
const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

test('the counts of the board, the truth and the stream agree, and no hit precedes a watermark', async () => {
  const rig = await Rig.open();
  const { sent, truth } = await rig.take(30);
  expect(truth.suppliesV.hv).toEqual([-85]);
  expect(truth.sources).toHaveLength(5);
  for (const { name, packets, hits } of truth.sources) {
    expect(sequencesOf(rig, name)).toEqual(upTo(sent[name]));
    expect([packets, hits]).toEqual([sent[name], rig.hitsOf(name).length]);
    const promisedNs = [0, ...rig.from(name).map(({ watermarkNs }) => watermarkNs)];
    expect(rig.from(name).filter(({ hits }, at) => hits.some(({ time }) => time < promisedNs[at]))).toEqual([]);
  }
  expect(truth.planes).toHaveLength(4);
  for (const { crossed, detected } of truth.planes) expect(detected / crossed).toBeGreaterThan(0.98);
  expect(truth.particles / (truth.elapsedS - truth.skippedS) / 5000).toBeCloseTo(1, 0.5);
});

test('the clock and the packet numbers can start just below a wrap', async () => {
  const rig = await Rig.open({ 'simulation.sequence_start': '4294967294', 'simulation.clock_start': '9007199s' });
  await rig.take(4);
  expect(sequencesOf(rig, 'dut').slice(0, 4)).toEqual([2 ** 32 - 2, 2 ** 32 - 1, 0, 1]);
  expect(rig.packets[0].startClockNs).toBe(9_007_199_000_000_000n);
});

test('injections reach the stream, and the beam follows a change of the setup', async () => {
  const rig = await Rig.open({ 'dut.threshold': '0.7V' });
  await rig.emulators.update(withParameter(rig.setup, 'simulation.beam_rate', '0Hz'));
  await rig.start();
  await rig.readout.pulse('dut', { count: 50, periodNs: 1e5, pixel: 32 * 7 + 4 });
  await until(async () => (await rig.readout.pulsesToCome('dut')) === 0);
  await rig.finish();
  expect(rig.hitsOf('dut').map(({ column, row }) => [column, row])).toEqual(upTo(50).map(() => [4, 7]));
  await expect(rig.emulators.update(presetWith({}, 'mupix10-telescope'))).rejects.toThrow('Start new emulators');
});

test('asked for more than it can make, the board still answers, and counts the time that it skips', async () => {
  const rig = await Rig.open({ 'simulation.beam_rate': '100MHz', 'simulation.beam_x': '900mm' }, startEmulators);
  await rig.start();
  await until(async () => (await rig.emulators.truth()).skippedS > 0);
  expect((await rig.readout.poll()).conditions).toEqual([]);
  expect((await rig.finish()).truth.isRunning).toBe(false);
});

test('a silent plane sends heartbeats only, and beam loss quietens all', async () => {
  const rig = await Rig.open({ '*.threshold': '0.7V' });
  await rig.emulators.inject({ kind: 'silent-plane', plane: 'plane1' });
  await rig.take(5);
  expect([rig.hitsOf('plane1').length, rig.hitsOf('dut').length > 0]).toEqual([0, true]);
  await rig.emulators.inject({ kind: 'beam-loss' });
  await rig.emulators.clear({ kind: 'silent-plane' });
  expect((await rig.take(5)).truth).toMatchObject({ particles: 0, faults: [{ kind: 'beam-loss' }] });
  await rig.emulators.clear();
  await rig.take(5);
  expect(rig.hitsOf('plane1').length).toBeGreaterThan(0);
});

test('packet faults strike the source that they name', async () => {
  const rig = await Rig.open();
  const faults: Fault[] = [
    { kind: 'lost-packets', source: 'plane0', packets: 2 },
    { kind: 'duplicated-packets', source: 'plane1', packets: 1 },
    { kind: 'stuck-sequence-bit', source: 'dut', bit: 1 },
    { kind: 'delayed-packets', source: 'plane3', packets: 1, delayS: 0.1 },
  ];
  for (const fault of faults) await rig.emulators.inject(fault);
  const { sent, truth } = await rig.take(8);
  expect(sequencesOf(rig, 'plane0')).toEqual(upTo(sent.plane0).slice(2));
  expect(truth.sources.map(({ lostPackets }) => lostPackets)).toEqual([2, 0, 0, 0, 0]);
  expect(sequencesOf(rig, 'plane1').slice(0, 3)).toEqual([0, 0, 1]);
  expect(sequencesOf(rig, 'dut').slice(0, 6)).toEqual([0, 1, 0, 1, 4, 5]);
  expect(sequencesOf(rig, 'plane3').indexOf(0)).toBeGreaterThan(0);
  expect(sequencesOf(rig, 'scintillators')).toEqual(upTo(sent.scintillators));
});

test('a held block arrives after all else', async () => {
  const rig = await Rig.open();
  await rig.emulators.inject({ kind: 'held-block', source: 'plane0', delayS: 0.05 });
  const { sent } = await rig.take(3);
  expect(rig.packets.at(-1)).toMatchObject({ source: 'plane0', sequence: sent.plane0 - 1 });
});

test('a power cycle ends the run and wipes the mask of a hot pixel, which the driver restores', async () => {
  const rig = await Rig.open();
  const hotHits = (): number => rig.hitsOf('dut').filter(({ column, row }) => column === 5 && row === 5).length;
  await rig.emulators.inject({ kind: 'hot-pixel', plane: 'dut' });
  await rig.take(10);
  expect(hotHits()).toBeGreaterThan(100);
  await rig.readout.apply(withPlaneMask(rig.setup, 'dut', 'chip', [5 * 32 + 5]));
  await rig.start();
  await rig.emulators.inject({ kind: 'power-cycle' });
  expect((await rig.emulators.truth()).isRunning).toBe(false);
  expect(await rig.readout.verify()).toBe(true);
  await rig.take(10);
  expect([hotHits(), rig.hitsOf('dut').length > 0]).toEqual([0, true]);
});

test('an HV trip takes the bias, and the efficiency with it', async () => {
  const rig = await Rig.open();
  await rig.emulators.inject({ kind: 'hv-trip' });
  const [{ biasV, crossed, detected }] = (await rig.take(10)).truth.planes;
  expect(biasV).toBeLessThan(1);
  expect(detected / crossed).toBeLessThan(0.5);
  expect((await rig.hv.poll()).conditions).not.toEqual([]);
});

test('chips without low voltage count no hit, although the driver writes their settings again', async () => {
  const rig = await Rig.open();
  const ratesHz = async (): Promise<{ planes: unknown[]; coincidences: unknown }> => {
    await rig.readout.poll();
    await sleep(150);
    const { readings } = await rig.readout.poll();
    const of = (wanted: string): unknown[] => readings.filter(({ role }) => role === wanted).map(({ value }) => value);
    return { planes: of('hit-rate'), coincidences: of('coincidence-rate')[0] };
  };
  const { signal } = new AbortController();
  for (const supply of [rig.hv, rig.lv]) await supply.powerDown?.(signal);
  await ratesHz();
  const off = await ratesHz();
  expect(off.planes).toEqual([0, 0, 0, 0]);
  expect(off.coincidences).toBeGreaterThan(3000);
  for (const supply of [rig.lv, rig.hv]) await supply.powerUp?.(signal);
  await ratesHz();
  expect((await ratesHz()).planes).toEqual(new Array(4).fill(expect.toSatisfy((rateHz) => rateHz > 3000)));
});

test('a knocked plane sees the spot elsewhere', async () => {
  const rig = await Rig.open({ 'simulation.spot_x': '0.1mm' });
  await rig.emulators.inject({ kind: 'knocked-plane', plane: 'plane0', xUm: 515 });
  const { truth } = await rig.take(15);
  expect(truth.geometry.planes[0].positionMm[0]).toBe(0.515);
  expect(mean(rig.hitsOf('plane0').map(({ column }) => column))).toBeCloseTo(15.5 - 5, 0);
});

test('a cut link fails the driver until it is restored, and lost IPbus packets only slow it', async () => {
  const rig = await Rig.open({ 'readout.reply_timeout': '50ms' });
  for (const name of ['readout', 'hv'] as const) {
    await rig.emulators.inject({ kind: 'cut-link', device: name });
    await expect(rig[name].poll()).rejects.toThrow();
    await rig.emulators.clear({ kind: 'cut-link', device: name });
    await rig[name].disconnect();
    await rig[name].connect();
    expect(await rig[name].verify()).toBe(false);
  }
  await rig.emulators.inject({ kind: 'lost-ipbus-packets', share: 1 });
  await expect(rig.readout.poll()).rejects.toThrow();
  await rig.emulators.inject({ kind: 'lost-ipbus-packets', share: 0.05 });
  await rig.readout.connect();
  await rig.readout.configure(rig.setup);
  expect(await rig.readout.verify()).toBe(false);
});

test.each<[Fault, string]>([
  [{ kind: 'silent-plane', plane: 'plane2' }, 'there is no plane "plane2"'],
  [{ kind: 'hot-pixel', plane: 'dut', column: 32 }, 'column below 32'],
  [{ kind: 'hv-trip', device: 'lv' }, 'no bias supply "lv"'],
  [{ kind: 'lost-packets', share: 2 }, 'lost-packets share'],
])('%j is refused', async (fault, message) => {
  const { emulators } = await Rig.open();
  const refusal = emulators.inject(fault);
  await expect(refusal).rejects.toThrow(InputError);
  await expect(refusal).rejects.toThrow(message);
  expect((await emulators.truth()).faults).toEqual([]);
});

test('a repeated beam gives the hits of its first lap again and again, each time later', async () => {
  const rig = await Rig.open({ 'simulation.repeat_beam': 'true', 'simulation.beam_rate': '5kHz' });
  const { truth } = await rig.take(12);
  const laps = rig.from('dut').slice(0, 12);
  const delaysNs = laps.map(({ watermarkNs }) => watermarkNs - laps[0].watermarkNs);
  expect(laps.map(({ sequence }) => sequence)).toEqual(upTo(12));
  expect(laps[0].hits.length).toBeGreaterThan(0);
  expect(delaysNs.every((delayNs, lap) => lap === 0 || delayNs > delaysNs[lap - 1])).toBe(true);
  expect(laps.map(({ hits }) => hits)).toEqual(
    delaysNs.map((delayNs) => laps[0].hits.map((hit) => ({ ...hit, time: hit.time + delayNs }))),
  );
  expect(truth.startUpS).toBeLessThanOrEqual(truth.skippedS);
});
