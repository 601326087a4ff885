import { describe, expect, test } from 'vitest';
import { loadSetup, parseSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { QUICK_SETUP } from '../live-engine.fixture.js';
import { presetWith, SimulatedShift } from './simulated-shift.fixture.js';
import { Watchdog } from './watchdog.js';

/** The planes have been measured. */
async function underWay(setup = presetWith()) {
  const shift = await SimulatedShift.open(setup);
  await shift.pass(6.3);
  return shift;
}

const knock = (plane, xUm, yUm = 0) => ({ kind: 'knocked-plane', plane, xUm, yUm });
const tiles = ({ vitals }) => vitals.planes.map(({ text }) => text);

describe('a knock', () => {
  test('of plane1 marks that plane alone, with how far it went', async () => {
    const shift = await underWay();
    shift.inject(knock('plane1', 100, -60));
    await shift.untilAlarm(7);
    expect(tiles(shift)).toEqual(['ok', 'moved', 'ok', 'ok']);
    const [, xUm, yUm] = /^Plane plane1 has moved by about (\d+) µm in x and −(\d+) µm in y\.$/.exec(
      shift.alarmConditions[0].what,
    );
    expect([xUm / 100, yUm / 60]).toEqual([expect.closeTo(1, 0.7), expect.closeTo(1, 0.7)]);
  });

  test.each([150, 900])('of %i µm is followed through a plane that is turned and stands out of order', async (xUm) => {
    const turned = QUICK_SETUP.replace('"40mm"]', '"150mm"]\norientation = ["0deg", "0deg", "90deg"]');
    const shift = await underWay(parseSetup(turned));
    shift.inject(knock('plane1', xUm));
    await shift.untilAlarm(7);
    const [, foundUm] = /^Plane plane1 has moved by about (\d+) µm in x\.$/.exec(shift.alarmConditions[0].what);
    expect(foundUm / xUm).toBeCloseTo(1, 0.7);
  });

  test('is pinned on one of eight planes, although the tracks then leave it out', async () => {
    const shift = await underWay(presetWith({}, 'mupix10-telescope'));
    shift.inject(knock('plane7', 450));
    await shift.untilAlarm(7);
    expect(shift.raised).toEqual(['alignment-drift/plane7']);
  });

  test('of two planes blames neither', async () => {
    const shift = await underWay();
    for (const fault of [knock('plane1', 80), knock('dut', 0, 120)]) shift.inject(fault);
    await shift.untilAlarm(13);
    expect(shift.raised).toEqual(['alignment-drift']);
    expect(shift.alarmConditions[0].what).toContain('no single plane explains');
  });

  test('in a telescope of three planes names all that could have moved', async () => {
    const shift = await underWay(parseSetup(QUICK_SETUP.replace(/\[planes\.dut][^]*?role = "dut"\n/, '')));
    shift.inject(knock('plane1', 50));
    await shift.untilAlarm(13);
    expect(shift.raised).toEqual(['alignment-drift']);
    expect(shift.alarmConditions[0].what).toMatch(/do not tell which/);
    expect(shift.alarmConditions[0].what.match(/plane\d/g).sort()).toEqual(['plane0', 'plane1', 'plane3']);
  });

  test('alarms once while the plane hovers at the limit, and until it is back', async () => {
    const shift = await underWay();
    for (const xUm of [40, 20, 30, 20, 0]) {
      shift.clear();
      shift.inject(knock('dut', xUm));
      await shift.pass(xUm ? 12 : 16);
      expect(shift.holding).toEqual(xUm ? ['alignment-drift/dut'] : []);
    }
    expect(shift.raised).toHaveLength(1);
  });

  test('that left no track ends as soon as the plane is put back', async () => {
    const shift = await underWay();
    shift.inject(knock('plane1', 1000));
    await shift.pass(18);
    shift.clear();
    await shift.pass(6.5);
    expect([shift.raised, shift.holding]).toEqual([['alignment-drift/plane1'], []]);
  });

  test('is not forgotten when a threshold is changed', async () => {
    const shift = await underWay();
    shift.inject(knock('plane3', 200));
    await shift.untilAlarm(7);
    await shift.change(withParameter(shift.setup, 'dut.threshold', '0.725V'));
    await shift.pass(9);
    expect([shift.raised, shift.holding]).toEqual([['alignment-drift/plane3'], ['alignment-drift/plane3']]);
  });

  test('during an access shows in the next run, and one that was put back does not', async () => {
    const shift = await underWay();
    const nextRun = async (access) => {
      await shift.stop();
      access();
      await shift.start();
      await shift.pass(9);
    };
    await nextRun(() => shift.inject(knock('plane0', 400)));
    expect(shift.holding).toEqual(['alignment-drift/plane0']);
    await nextRun(() => shift.clear());
    expect(shift.raised).toEqual(['alignment-drift/plane0']);
  });

  test('during an access shows although a current limit and a threshold were changed too', async () => {
    const shift = await underWay();
    await shift.stop();
    shift.inject(knock('plane0', 400));
    await shift.change(withParameter(withParameter(shift.setup, 'hv.compliance', '9uA'), 'dut.threshold', '0.725V'));
    await shift.start();
    await shift.pass(9);
    expect(shift.raised).toEqual(['alignment-drift/plane0']);
  });

  test.each([
    [20_000, '0.73V'],
    [5000, '0.725V'],
  ])('that takes the DUT out of the beam by %i µm is one alarm, whatever its noise at %s', async (xUm, threshold) => {
    const shift = await underWay(presetWith({ '*.threshold': threshold }));
    shift.inject(knock('dut', xUm));
    await shift.pass(60);
    expect(shift.raised).toEqual([expect.stringMatching(/^(efficiency-drop|silent-plane)\/dut$/)]);
    expect(shift.holding).toEqual(shift.raised);
    shift.clear();
    await shift.pass(6);
    expect(shift.holding).toEqual([]);
  });

  test('that leaves the DUT a few hits a second turns from a warning into an error once, at its first pause', async () => {
    const shift = await underWay(presetWith({ '*.threshold': '0.727V' }));
    shift.inject(knock('dut', 5000));
    await shift.pass(60);
    expect([shift.raised, shift.holding]).toEqual([['efficiency-drop/dut', 'silent-plane/dut'], ['silent-plane/dut']]);
  });
});

describe('a fall in efficiency', () => {
  const DROP = ['efficiency-drop/dut'];
  const set = (shift, path, value) => shift.change(withParameter(shift.setup, path, value));
  /** Its noise keeps the DUT from counting as silent. */
  const noisyDut = () => underWay(presetWith({ 'dut.threshold': '0.732V' }));

  async function scanPoint(shift, path, value) {
    await shift.stop();
    await set(shift, path, value);
    await shift.start();
    await shift.pass(8);
  }

  test('holds through settings that have no bearing on it, and ends with one that has', async () => {
    const shift = await noisyDut();
    shift.inject(knock('dut', 5000));
    await shift.untilAlarm(15);
    for (const [path, value] of [
      ['hv.compliance', '9uA'],
      ['plane1.threshold', '0.72V'],
      ['temperature.warn_above', '45degC'],
    ]) {
      await set(shift, path, value);
      await shift.pass(6);
      expect([shift.raised, shift.holding], path).toEqual([DROP, DROP]);
    }
    await scanPoint(shift, 'plane1.threshold', '0.745V');
    await scanPoint(shift, 'plane1.threshold', '0.71V');
    expect(shift.holding).toEqual(DROP);
    await set(shift, 'dut.threshold', '0.733V');
    await shift.pass(8);
    expect(shift.holding).toEqual([]);
  });

  test('is not hidden by lost packets', async () => {
    const shift = await noisyDut();
    shift.inject({ kind: 'lost-packets', source: 'dut', share: 0.02 });
    await shift.untilAlarm(15);
    shift.inject(knock('dut', 5000));
    await shift.pass(10);
    expect(shift.holding).toEqual(['packet-loss/dut', ...DROP]);
  });

  test.each([
    ['dut.threshold', ['0.7V', '0.6V', '0.5V', '0.73V']],
    ['plane1.threshold', ['0.6V', '0.5V', '0.73V', '0.76V', '0.73V']],
    ['*.threshold', ['0.7V', '0.62V', '0.73V']],
    ['hv.voltage', ['-40V', '-10V', '-2V', '-85V']],
  ])('in a scan of %s is no fault', async (path, values) => {
    const shift = await underWay();
    let least = 1;
    for (const value of values) {
      await scanPoint(shift, path, value);
      for (const { efficiency } of shift.vitals.planes)
        if (efficiency) least = Math.min(least, efficiency.matched / efficiency.total);
    }
    expect(least).toBeLessThan(0.9);
    expect(shift.raised.filter((key) => !key.startsWith('noisy-pixels'))).toEqual([]);
  });
});

test('a noisy pixel stays one alarm through an unrelated setting', async () => {
  const shift = await underWay();
  shift.inject({ kind: 'hot-pixel', plane: 'dut', column: 3, row: 4, rateHz: 1000 });
  await shift.untilAlarm(7);
  await shift.change(withParameter(shift.setup, 'hv.compliance', '9uA'));
  await shift.pass(5);
  expect([shift.raised, shift.holding]).toEqual([['noisy-pixels/dut'], ['noisy-pixels/dut']]);
});

test.each([
  ['mupix7', 'a lower voltage', QUICK_SETUP],
  ['mupix10', 'a higher voltage', QUICK_SETUP.replaceAll('mupix7', 'mupix10').replaceAll('threshold = "0.730V"', '')],
])('the remedy for a noisy pixel of a %s names its threshold and %s', async (_, direction, text) => {
  const shift = await underWay(parseSetup(text));
  shift.inject({ kind: 'hot-pixel', plane: 'dut', column: 3, row: 4, rateHz: 1000 });
  await shift.untilAlarm(7);
  expect(shift.alarmConditions[0].remedy).toBe(
    `Mask them, or set dut.threshold to ${direction}, further from the baseline.`,
  );
});

test('beam loss raises nothing, wherever it falls between two polls', async () => {
  const shift = await SimulatedShift.open(presetWith({ 'simulation.beam_rate': '5kHz', '*.threshold': '0.7V' }));
  for (const onS of [1.05, 1.15, 1.3, 1.4]) {
    await shift.pass(onS);
    shift.inject({ kind: 'beam-loss' });
    await shift.pass(10);
    expect(tiles(shift)).toEqual(new Array(4).fill('no beam'));
    shift.clear();
  }
  expect(shift.raised).toEqual([]);
});

test('a telescope without tracks alarms once, through the pauses between spills', async () => {
  const setup = presetWith({ 'simulation.spill_on': '2s', 'simulation.spill_off': '10s' });
  const shift = await SimulatedShift.open(withParameter(setup, 'plane1.time_offset', '5us'));
  await shift.pass(40);
  expect([shift.raised, shift.holding]).toEqual([['no-tracks'], ['no-tracks']]);
});

test('the run after an HV trip starts without an alarm', async () => {
  const shift = await underWay();
  shift.inject({ kind: 'hv-trip' });
  await shift.pass(8);
  await shift.stop();
  shift.clear();
  await shift.start();
  await shift.pass(6);
  expect([shift.raised, shift.holding]).toEqual([['hv-trip/hv'], []]);
});

test('a power cycle between runs is one alarm, which ends with the next start', async () => {
  const shift = await SimulatedShift.open(presetWith());
  await shift.stop();
  shift.inject({ kind: 'power-cycle' });
  await shift.pass(3);
  await shift.start();
  await shift.pass(1);
  expect([shift.raised, shift.holding]).toEqual([['settings-restored/readout'], []]);
});

test('an LV trip is one alarm, although the readout notices it first', () => {
  const planes = ['a', 'b', 'c'];
  const ofChips = planes.flatMap((subject) => ['link-unlocked', 'settings-lost'].map((code) => ({ code, subject })));
  const device = (name, conditions) => ({ name, isConnected: true, readings: [{ planes }], conditions });
  const codesAt = (watchdog, nowMs, ofSupply) =>
    watchdog
      .observe({ nowMs, setup: null, devices: [device('readout', ofChips), device('lv', ofSupply)], diskFreeB: null })
      .alarmConditions.map(({ code, subject }) => `${code}/${subject}`);
  const [tripped, switchedOff, trip] = [new Watchdog(), new Watchdog(), [{ code: 'lv-trip', subject: 'lv.1' }]];
  expect([codesAt(tripped, 0, []), codesAt(tripped, 500, trip), codesAt(tripped, 5000, trip)]).toEqual([
    [],
    ['lv-trip/lv.1'],
    ['lv-trip/lv.1'],
  ]);
  expect([codesAt(switchedOff, 0, []), codesAt(switchedOff, 2000, [])]).toEqual([[], ['link-unlocked/readout']]);
});

test('a pipeline without planes has beam while it has events', () => {
  const watchdog = new Watchdog();
  const setup = loadSetup('hit-count');
  const beams = [0, 1, 2, 3, 4, 5, 6].map((elapsedS) => {
    const trigger = { events: 1000 * Math.min(3, elapsedS), accounts: [] };
    const acquisition = {
      run: 1,
      elapsedS,
      sources: [],
      conditions: [],
      figures: [],
      recording: { error: null },
      trigger,
    };
    return watchdog.observe({ nowMs: 1000 * elapsedS, setup, devices: [], acquisition, diskFreeB: null }).vitals.beam;
  });
  expect(beams).toEqual(['unknown', 'on', 'on', 'on', 'on', 'off', 'off']);
});

describe('efficiencies and residuals', () => {
  const measuredSince = ({ samples }, sinceMs) =>
    samples.filter(({ path, atMs }) => /efficiency|residual/.test(path) && atMs > sinceMs);

  test.each([
    [{ kind: 'beam-loss' }, []],
    [{ kind: 'hv-trip' }, []],
    [{ kind: 'silent-plane', plane: 'plane1' }, []],
    [{ kind: 'silent-plane', plane: 'dut' }, ['plane0', 'plane1', 'plane3']],
  ])('with %j are stored and shown only for %j', async (fault, measured) => {
    const shift = await underWay();
    expect(new Set(measuredSince(shift, 0).map(({ path }) => path)).size).toBe(12);
    shift.inject(fault);
    await shift.pass(4.5);
    const sinceMs = shift.wallMs;
    await shift.pass(7);
    expect([...new Set(measuredSince(shift, sinceMs).map(({ path }) => path.split('.')[0]))]).toEqual(measured);
    const shown = shift.vitals.planes.filter((plane) => plane.isMeasured || plane.efficiency || plane.residualUm);
    expect(shown.map(({ name }) => name)).toEqual(measured);
  });

  test('that took long to measure in a weak beam are stored once', async () => {
    const shift = await SimulatedShift.open(presetWith({ 'simulation.beam_rate': '40Hz' }));
    await shift.pass(45);
    const values = shift.samples.filter(({ path }) => path === 'dut.residual_x').map(({ value }) => value);
    expect(values.length).toBeGreaterThan(2);
    expect(new Set(values).size).toBe(values.length);
  });
});

test.each([-5, 5])('a clock that is set by %i h raises nothing, bends no rate, and delays no alarm', async (hours) => {
  const shift = await underWay();
  shift.clockStepMs = hours * 3_600_000;
  for (let look = 0; look < 16; look++) {
    await shift.pass(0.25);
    const { beam, beamShare, trackRateHz } = shift.vitals;
    expect([beam, beamShare, trackRateHz > 500 && trackRateHz < 900]).toEqual(['on', 1, true]);
  }
  shift.inject({ kind: 'silent-plane', plane: 'dut' });
  await shift.pass(1);
  shift.clockStepMs += hours * 3_600_000;
  await shift.pass(0.5);
  expect(shift.raised).toEqual([]);
  await shift.pass(2);
  expect(shift.alarmConditions).toMatchObject([{ what: expect.stringContaining('dut has sent no hit for 3 s') }]);
});
