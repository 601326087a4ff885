import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseSetup } from '../setup/load-setup.js';
import { openEmulators } from '../simulation/emulators/world.js';
import { eventually, IS_LONG, liveEngine, QUICK_SETUP, setupFile } from './live-engine.fixture.js';
import { hurryClock } from '../runtime/clock.fixture.js';

function engineWith(changes = {}, daq = {}) {
  hurryClock();
  return liveEngine({ changes, daq });
}

const device = async ({ snapshot }, name) => (await snapshot()).devices.find((it) => it.name === name);

test('A stream stops unnoticed: an alarm names the silent plane within 5 s; all quiet reads "no beam"', async () => {
  // On the real clock, since the 5 s are a promise to the shift.
  const rig = await liveEngine();
  await rig.command('take-data');
  await rig.untilTracks();
  await rig.inject({ kind: 'silent-plane', plane: 'plane1' });
  const silencedAtMs = Date.now();
  await eventually(rig.alarms).toContain('silent-plane/plane1');
  const { alarms, vitals } = await rig.snapshot();
  expect(alarms.find(({ code }) => code === 'silent-plane').sinceMs - silencedAtMs).toBeLessThan(5000);
  expect(vitals.planes.map(({ text }) => text)).toEqual(['ok', 'silent', 'ok', 'ok']);

  await rig.clear();
  await eventually(rig.alarms).toEqual([]);
  await rig.inject({ kind: 'beam-loss' });
  const lostAtS = (await rig.snapshot()).run.elapsedS;
  await eventually(async () => (await rig.snapshot()).run.elapsedS).toBeGreaterThan(lostAtS + 3);
  await eventually(async () => (await rig.snapshot()).vitals.planes.map(({ text }) => text)).toEqual(
    new Array(4).fill('no beam'),
  );
  const history = (await rig.api.alarms.history.query()).map(({ code, subject }) => `${code}/${subject}`);
  expect(history).toEqual(['silent-plane/plane1']);
});

test('Misplaced setting ignored: refused with place and suggestion, and an error needs no restart', async () => {
  const rig = await engineWith({ 'run.device_timeout': '1s' });
  const load = (from, to) => rig.api.setups.load.mutate({ source: { name: setupFile(QUICK_SETUP.replace(from, to)) } });
  await expect(load('threshold', 'treshold')).rejects.toThrow(/line 14, plane0.treshold.*Try threshold/);
  await expect(load('momentum', 'threshold = "0.7V"\nmomentum')).rejects.toThrow(/line 4\b.*threshold.*planes/s);
  await expect(load('-60V', '-600V')).rejects.toThrow(/hv\.voltage.*600/s);
  await expect(load('role = "dut"', 'trim_file = "absent.txt"')).rejects.toThrow(/dut.*absent\.txt/s);
  await expect(load('role = "dut"', 'chip_mask_file = "absent.txt"')).rejects.toThrow(/dut.*absent\.txt/s);
  await expect(rig.set({ 'dut.treshold': '0.7V' })).rejects.toThrow(/dut\.threshold/);
  expect(await rig.api.setups.list.query()).toHaveLength(1);

  await rig.command('configure');
  await rig.inject({ kind: 'cut-link', device: 'hv' });
  await expect(rig.command('configure')).rejects.toThrow(/hv could not be configured/);
  expect((await rig.snapshot()).state).toBe('error');
  await rig.clear();
  await rig.set({ 'run.device_timeout': '10s' });
  await rig.command('reset');
  expect((await rig.takeRun()).status).toBe('complete');
});

test('Masked pixels still fire: a mask outlasts reconfiguring and power cycles, or an alarm says it failed', async () => {
  const rig = await engineWith();
  const hot = { kind: 'hot-pixel', plane: 'dut', column: 3, row: 17, rateHz: 2000 };
  await rig.command('take-data');
  await rig.inject(hot);
  await eventually(rig.alarms).toContain('noisy-pixels/dut');
  await rig.set({ 'dut.chip_mask': '[[3, 17]]' });
  await rig.stop();
  const upsets = [
    () => rig.command('configure'),
    () => rig.inject({ kind: 'power-cycle' }),
    () => rig.command('ramp-down'),
  ];
  for (const upset of upsets) {
    await upset();
    const { summary } = (await rig.takeRun()).acquisition;
    expect(summary.planes[2]).toMatchObject({ maskedHits: 0, maskedPixels: 1 });
    expect(summary.planes[2].hits).toBeGreaterThan(20);
  }
  await rig.inject({ ...hot, ignoresMask: true });
  await rig.command('start');
  await eventually(rig.alarms).toContain('mask-failed/dut');
});

test('Reconnect fails: links that are cut come back verified, and mark the gap', { timeout: 3_600_000 }, async () => {
  const rig = await engineWith({ 'readout.reply_timeout': '50ms', 'hv.timeout': '1s', 'run.drain_timeout': '0.1s' });
  await rig.command('take-data');
  const cuts = Array.from({ length: IS_LONG ? 100 : 3 }, (_, cut) => ['readout', 'hv', 'lv'][cut % 3]);
  for (const name of cuts) {
    await rig.inject({ kind: 'cut-link', device: name });
    await eventually(rig.alarms).toContain(`link-lost/${name}`);
    if (name === 'readout') {
      const { beam, planes } = (await rig.snapshot()).vitals;
      expect([beam, planes[2].text]).toEqual(['unknown', expect.not.stringMatching(/ok|no beam/)]);
    }
    await rig.clear();
    await eventually(async () => (await device(rig, name)).isConnected).toBe(true);
  }
  await rig.untilTracks(((await rig.snapshot()).acquisition.summary?.tracks ?? 0) + 50);
  const record = await rig.stop();
  expect(record.flags).toEqual(['link-gap']);
  const cutsOf = (kind) => record.runEvents.filter((event) => event.kind === kind).map((event) => event.device);
  expect([cutsOf('link-lost'), cutsOf('link-restored')]).toEqual([cuts, cuts]);
  const { sources, suppliesV } = await rig.truth();
  expect(record.acquisition.sources.map(({ lost }) => lost)).toEqual(sources.map(({ lostPackets }) => lostPackets));
  expect(suppliesV.hv).toEqual([-60]);

  await rig.inject({ kind: 'cut-link', device: 'readout' });
  await eventually(rig.alarms).toContain('link-lost/readout');
  await rig.inject({ kind: 'power-cycle' });
  await rig.clear();
  await eventually(() => rig.api.log.list.query({ search: 'it had lost settings' })).toHaveLength(1);
  const threshold = (await device(rig, 'readout')).values.find(({ path }) => path === 'dut.threshold');
  expect(threshold.readBack).toBeCloseTo(0.73, 2);
});

test('Reconnect fails: devices may appear after the engine, in any order', async () => {
  const absent = ['hv', 'readout', 'lv'];
  let emulators;
  const startEmulators = async (setup) => {
    emulators = await openEmulators(setup);
    for (const name of absent) await emulators.inject({ kind: 'cut-link', device: name });
    return emulators;
  };
  const rig = await engineWith({ 'readout.reply_timeout': '50ms', 'run.device_timeout': '60s' }, { startEmulators });
  const taken = rig.takeRun();
  for (const name of absent) {
    await eventually(rig.alarms).toContain(`link-lost/${name}`);
    await emulators.clear({ kind: 'cut-link', device: name });
  }
  expect(await taken).toMatchObject({ status: 'complete', flags: [] });
});

test('an HV trip in a run alarms, takes the bias down and holds up the next start', async () => {
  const rig = await engineWith();
  await rig.command('take-data');
  await rig.inject({ kind: 'hv-trip' });
  await eventually(rig.alarms).toContain('hv-trip/hv');
  await eventually(async () => (await rig.truth()).suppliesV.hv).toEqual([0]);
  expect((await rig.snapshot()).vitals.planes.map(({ text }) => text)).toEqual(new Array(4).fill('HV trip'));
  await eventually(async () => (await rig.snapshot()).run.flags).toEqual(['supply-trip']);
  expect(await rig.stop()).toMatchObject({ status: 'complete', runEvents: [{ kind: 'supply-trip', device: 'hv' }] });
  await expect(rig.command('start')).rejects.toThrow(/hv has tripped/);
  await rig.clear();
  expect(await rig.takeRun()).toMatchObject({ status: 'complete', flags: [] });
});

test('a knocked plane is named, and the default alignment of the ended run finds it where it stands', async () => {
  const rig = await engineWith();
  await rig.command('take-data');
  await eventually(async () => (await rig.snapshot()).vitals.planes[2].efficiency).not.toBeNull();
  await rig.inject({ kind: 'knocked-plane', plane: 'plane1', xUm: 150 });
  await eventually(rig.alarms).toEqual(['alignment-drift/plane1']);
  const { vitals, alarms } = await rig.snapshot();
  expect(vitals.planes.map(({ text }) => text)).toEqual(['ok', 'moved', 'ok', 'ok']);
  await rig.api.alarms.acknowledge.mutate({ ids: [alarms[0].id], by: 'shifter' });
  await rig.stop();

  await rig.api.alignment.start.mutate();
  await eventually(async () => (await rig.api.alignment.status.query()).latest).toBe(1);
  const [{ report }] = await rig.api.setups.alignments.query();
  const [found, truth] = [report.after, (await rig.truth()).geometry].map(
    ({ planes }) => 1000 * (planes[1].positionMm[0] - planes[0].positionMm[0]),
  );
  expect(Math.abs(found - truth)).toBeLessThan(10);
});

/** A run of a telescope that is mounted otherwise than its setup says, and the alignment of that run. */
async function alignedRun(from, to, fault = undefined) {
  const beam = ['beam_rate = "1kHz"', 'beam_rate = "10kHz"'];
  const mounted = parseSetup(QUICK_SETUP.replace(from, to).replace(...beam));
  const rig = await engineWith({}, { startEmulators: () => openEmulators(mounted) });
  await rig.command('configure');
  if (fault) await rig.inject(fault);
  const record = await rig.takeRun({ maxDurationS: 0.5 });
  const source = { kind: 'run', rawPath: join(rig.root, record.files[0]) };
  const { id } = await rig.api.analysis.start.mutate({ source, align: true });
  await eventually(async () => (await rig.api.analysis.get.query({ id })).status).not.toBe('running');
  return { rig, source, record, snapshot: (await rig.api.analysis.get.query({ id })).snapshot };
}

test('Turned or mirrored plane: all four pairings exist, and alignment names the orientation', async () => {
  const turned = 'role = "dut"\norientation = ["0deg", "0deg", "90deg"]';
  const { rig, snapshot } = await alignedRun('role = "dut"', turned);
  const ids = (await rig.api.runs.histograms.query({ run: 1 })).map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining(['xx', 'xy', 'yx', 'yy'].map((axes) => `correlation-${axes}/dut`)));
  expect(snapshot.alignment.notes.join(' ')).toMatch(/"dut" is turned by 90°/);
  const { matched, total } = snapshot.summary.planes[2].efficiency;
  expect(matched / total).toBeGreaterThan(0.95);
});

test('Alignment "fine", no tracks: the cut-flow shows where they die, and a failed fit changes nothing', async () => {
  const { rig, source, record, snapshot } = await alignedRun('', '', { kind: 'silent-plane', plane: 'plane1' });
  const { cutFlow, tracks } = record.acquisition.summary;
  expect([cutFlow[0].frames > 100, tracks]).toEqual([true, 0]);
  expect(cutFlow.find(({ frames }) => frames === 0).step).toMatch(/plane/);
  expect(snapshot.alignment).toMatchObject({ status: 'failed', reason: expect.stringContaining('plane1') });
  expect(snapshot.alignment.after).toEqual(snapshot.alignment.before);

  await expect(rig.set({ 'plane2.role': 'dut' })).rejects.toThrow(/plane2/);
  const { id } = await rig.api.analysis.start.mutate({ source: { ...source, masks: { plane2: [] } } });
  await eventually(async () => (await rig.api.analysis.get.query({ id })).snapshot?.error?.message).toMatch(/plane2/);
});
