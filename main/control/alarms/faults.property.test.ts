import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FAULT_TEXTS } from '../../../common/setup/simulation.js';
import { withPlaneMask } from '../../setup/parameters.js';
import { presetWith, SimulatedShift } from './simulated-shift.fixture.js';

const RUNS = process.env.BEAMDESK_LONG === '1' ? 12 : 1;
const PLANES = ['plane0', 'plane1', 'dut', 'plane3'];

const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const seconds = (min, max) => between(1000 * min, 1000 * max).map((ms) => ms / 1000);
const oneOf = (...values) => between(0, values.length - 1).map((index) => values[index]);
const source = oneOf(...PLANES, 'scintillators');
const pixel = { column: between(0, 31), row: between(0, 39), rateHz: between(300, 5000) };
/** From a little over the limit until no track is left, in any direction. */
const knock = fc.tuple(between(0, 100), between(0, 359)).map(([size, degrees]) => {
  const [lengthUm, angleRad] = [80 * 12 ** (size / 100), (degrees * Math.PI) / 180];
  return { xUm: lengthUm * Math.cos(angleRad), yUm: lengthUm * Math.sin(angleRad) };
});

/** `alarm` is the one to expect. With `needsNewRun`, mending the fault does not end it. */
const faultCase = (kind, settings, alarm = () => undefined, more = {}) => ({
  kind,
  faults: (settings instanceof fc.Arbitrary ? settings : fc.record(settings)).map((it) => ({ ...it, kind })),
  alarm,
  title: kind,
  ...more,
});

const CASES = [
  ...PLANES.flatMap((plane) => {
    const of = (kind, settings, code) =>
      faultCase(
        kind,
        settings.map((it) => ({ ...it, plane })),
        () => `${code}/${plane}`,
        { title: `${kind} ${plane}` },
      );
    return [
      of('silent-plane', fc.constant({}), 'silent-plane'),
      of('knocked-plane', knock, 'alignment-drift'),
      of('hot-pixel', fc.record(pixel), 'noisy-pixels'),
    ];
  }),
  faultCase(
    'hot-pixel',
    { ...pixel, plane: oneOf(...PLANES), ignoresMask: fc.constant(true) },
    (it) => `mask-failed/${it.plane}`,
    { title: 'masked hot-pixel' },
  ),
  faultCase('lost-packets', { source, share: oneOf(0.02, 0.05, 0.3) }, (it) => `packet-loss/${it.source}`),
  faultCase('duplicated-packets', { source }, (it) => `duplicate-packets/${it.source}`),
  faultCase(
    'stuck-sequence-bit',
    { source, bit: between(0, 4), value: between(0, 1) },
    (it) => `sequence-fault/${it.source}`,
    { needsNewRun: true },
  ),
  faultCase('hv-trip', {}, () => 'hv-trip/hv'),
  faultCase('power-cycle', {}, () => 'readout-stopped/readout', { needsNewRun: true }),
  ...['readout', 'hv'].map((device) =>
    faultCase('cut-link', { device: fc.constant(device) }, () => `link-lost/${device}`, {
      title: `cut-link ${device}`,
    }),
  ),
  faultCase('beam-loss', {}),
  faultCase('delayed-packets', { source, packets: between(1, 5) }),
  faultCase('held-block', { source }, undefined, { needsNewRun: true }),
  faultCase('lost-ipbus-packets', { share: oneOf(0.02, 0.05) }),
];

const shifts = fc.record({
  seed: between(1, 1e6),
  beamHz: between(600, 1500),
  spill: fc.oneof(fc.constant({ onS: 1, offS: 0 }), fc.record({ onS: seconds(1.5, 5), offS: seconds(0.5, 4) })),
  faultAfterS: seconds(0, 2),
  /** Before the fault, or while it holds. The longest outlasts every window. */
  beamLoss: fc.record({ when: oneOf('never', 'before', 'during'), forS: seconds(0.3, 11) }),
});

async function runShift({ seed, beamHz, spill, faultAfterS, beamLoss }, fault, alarm, needsNewRun) {
  const setup = presetWith({
    // At the preset's threshold, one seed in forty has a pixel that is noisy by itself.
    '*.threshold': '0.72V',
    'simulation.seed': seed,
    'simulation.beam_rate': `${beamHz}Hz`,
    'simulation.spill_on': `${spill.onS}s`,
    'simulation.spill_off': `${spill.offS}s`,
  });
  const mask = [32 * fault.row + fault.column];
  const shift = await SimulatedShift.open(fault.ignoresMask ? withPlaneMask(setup, fault.plane, 'chip', mask) : setup);
  const cycles = (spill.onS + spill.offS) / spill.onS;
  const loseBeam = async (when) => {
    if (beamLoss.when !== when) return;
    shift.inject({ kind: 'beam-loss' });
    await shift.pass(beamLoss.forS);
    shift.clear('beam-loss');
  };
  const expected = alarm ? [alarm] : [];
  try {
    await shift.pass(4 + spill.offS + faultAfterS);
    await loseBeam('before');
    await shift.pass(faultAfterS);
    expect(shift.raised, 'before the fault').toEqual([]);

    shift.inject(fault);
    if (alarm) await shift.untilAlarm(14 * cycles);
    await loseBeam('during');
    await shift.pass(9);
    expect([shift.raised, shift.holding], 'with the fault').toEqual([expected, expected]);

    if (needsNewRun) await shift.stop();
    shift.clear();
    if (needsNewRun) await shift.start();
    await shift.until(() => shift.holding.length === 0, 14 * cycles);
    await shift.pass(5);
    expect([shift.raised, shift.holding], 'after the fault').toEqual([expected, []]);
  } finally {
    shift.close();
  }
}

test('every fault that can be injected has its case', () => {
  expect(new Set(CASES.map(({ kind }) => kind))).toEqual(new Set(Object.keys(FAULT_TEXTS)));
});

test.each(CASES.map((it, index) => [it.title, it, index]))(
  '%s raises its own alarm once and nothing else, whatever the beam does',
  async (_, { faults, alarm, needsNewRun }, index) => {
    const property = fc.asyncProperty(shifts, faults, (shift, fault) =>
      runShift(shift, fault, alarm(fault), needsNewRun),
    );
    await fc.assert(property, { seed: 100 + index, numRuns: RUNS, endOnFailure: true, includeErrorInReport: true });
  },
);
