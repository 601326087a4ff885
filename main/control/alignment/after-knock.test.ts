import { expect, test } from 'vitest';
import { presetWith, SimulatedShift } from '../alarms/simulated-shift.fixture.js';
import { withAlignment } from './constants.js';
import { telescopeSetupOf } from '../../pipelines/telescope/live-telescope.js';
import { decodedHits } from '../../pipelines/telescope/decoded-hits.js';
import { alignTelescope } from '../../pipelines/telescope/alignment/align.js';
import { HIT_PACKET_INPUT } from '../../pipelines/telescope/pipeline.js';

/** On all of the run so far. */
function align({ setup, data }, scope = 'all', part = 'latest') {
  const hits = decodedHits(setup, data.packets);
  return [...alignTelescope(telescopeSetupOf(setup), HIT_PACKET_INPUT, hits, 'least-squares', scope, part)].at(-1);
}

/** Against the reference plane, which alignment holds where the setup has it. */
function largestErrorUm(found, truth) {
  const placeMm = ({ planes }, plane, axis) => planes[plane].positionMm[axis] - planes[0].positionMm[axis];
  const errorsMm = [1, 2, 3].flatMap((plane) =>
    [0, 1].map((axis) => placeMm(found, plane, axis) - placeMm(truth, plane, axis)),
  );
  return 1000 * Math.max(...errorsMm.map(Math.abs));
}

async function knockedAfter(beforeS, knock, afterS) {
  const shift = await SimulatedShift.open(presetWith({ 'simulation.beam_rate': '2kHz' }));
  await shift.pass(beforeS);
  const mounted = shift.geometry;
  shift.inject({ kind: 'knocked-plane', ...knock });
  await shift.pass(afterS);
  return { shift, mounted };
}

/** The beam's direction, known from some 3000 tracks, places the last plane to about 4 µm. */
const TOLERANCE_UM = 15;

test.each([
  { plane: 'plane1', xUm: 100 },
  { plane: 'plane0', xUm: 0, yUm: -40 },
  { plane: 'dut', xUm: 1000 },
  { plane: 'plane1', xUm: -700, yUm: 400 },
  { plane: 'plane3', xUm: 60 },
])('a fit over a knock of %j finds where the planes stand now, and says what it left out', async (knock) => {
  const { shift } = await knockedAfter(5, knock, 3);
  const { status, after, notes } = align(shift);
  expect(status).toBe('converged');
  expect(largestErrorUm(after, shift.geometry)).toBeLessThan(TOLERANCE_UM);
  expect(notes[0]).toMatch(/only the last 3\d %/);
});

test('with two knocks, only the data after the second count', async () => {
  const { shift } = await knockedAfter(2, { plane: 'plane1', xUm: 300 }, 3);
  shift.inject({ kind: 'knocked-plane', plane: 'dut', xUm: 0, yUm: 50 });
  await shift.pass(3);
  expect(largestErrorUm(align(shift).after, shift.geometry)).toBeLessThan(TOLERANCE_UM);
});

test.each([100, 1000])('a fit just after a knock of %i µm fails, and asks for more data', async (xUm) => {
  const { shift } = await knockedAfter(4, { plane: 'plane1', xUm }, 0.2);
  const { status, reason, before, after } = align(shift);
  expect([status, after]).toEqual(['failed', before]);
  expect(reason).toMatch(/as when a plane is knocked.*take more data/i);
});

test('the analysis of a file takes the larger side of a knock', async () => {
  const { shift, mounted } = await knockedAfter(4, { plane: 'plane1', xUm: 100 }, 2);
  expect(largestErrorUm(align(shift, 'all', 'largest').after, mounted)).toBeLessThan(TOLERANCE_UM);
});

test.each([
  { kind: 'silent-plane', plane: 'dut' },
  { kind: 'hv-trip' },
  { kind: 'beam-loss' },
  { kind: 'hot-pixel', plane: 'plane1' },
])('%j is not taken for a knock', async (fault) => {
  const shift = await SimulatedShift.open(presetWith({ 'simulation.beam_rate': '2kHz' }));
  await shift.pass(3);
  shift.inject(fault);
  await shift.pass(2);
  const { status, notes } = align(shift);
  expect([status, notes.join()]).toEqual(['converged', expect.not.stringContaining('knocked')]);
});

test('the alarm clears with constants from after the knock, and not with older ones', async () => {
  const shift = await SimulatedShift.open(presetWith({ 'simulation.beam_rate': '2kHz' }));
  await shift.pass(6);
  const outdated = align(shift);
  shift.inject({ kind: 'knocked-plane', plane: 'plane1', xUm: 100 });
  await shift.untilAlarm(7);
  const report = align(shift);
  await shift.change(withAlignment(shift.setup, outdated));
  await shift.pass(8);
  expect(shift.holding).toEqual(['alignment-drift/plane1']);
  await shift.change(withAlignment(shift.setup, report));
  await shift.pass(8);
  expect([shift.raised, shift.holding]).toEqual([['alignment-drift/plane1'], []]);
});

test('aligning only a knocked DUT clears its alarm, also after the run and in an unaligned telescope', async () => {
  const { shift } = await knockedAfter(6, { plane: 'dut', xUm: 150 }, 6);
  await shift.stop();
  await shift.change(withAlignment(shift.setup, align(shift, 'dut')));
  await shift.start();
  await shift.pass(12);
  expect([shift.raised, shift.holding]).toEqual([['alignment-drift/dut'], []]);
});
