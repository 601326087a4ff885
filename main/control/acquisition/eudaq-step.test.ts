import { expect, test } from 'vitest';
import { geometryOf } from '../../../common/setup/setup.js';
import { encodeEvent } from '../../formats/eudaq/event.js';
import { eventPacket } from '../../formats/eudaq/event-source.js';
import { hitsOf, simulate } from '../../pipelines/telescope/telescope.fixture.js';
import { loadSetup } from '../../setup/load-setup.js';
import { eventMakers } from '../../simulation/eudaq/stand-in-events.js';
import { Random } from '../../simulation/random.js';
import { withChanges } from '../setup-control.js';
import { replayPackets } from './packet-replay.fixture.js';

const SETUP = loadSetup('eudet-telescope');
const [TRIGGERS, DUT_PLANE, DUT_SOURCE] = [3000, 3, 2];

const geometry = geometryOf(SETUP);
const makers = eventMakers(['tlu', 'ni', 'dut'], geometry, new Random(1));
const events = Array.from({ length: TRIGGERS }, () => geometry.planes.map(() => []));
for (const hit of hitsOf(
  simulate(geometry, { particles: TRIGGERS, beam: { sizeMm: [2, 2], divergenceRad: [0, 0] } }),
)) {
  // The sensor misses every tenth particle.
  if (hit.plane !== DUT_PLANE || hit.time % 10 !== 3) events[hit.time][hit.plane].push({ ...hit, electrons: 1 });
}

/** Triggers come at 2 kHz, and the DUT numbers them as `numberOf` says. */
async function takeRun(numberOf, setup = SETUP) {
  const packets = events.flatMap((hits, number) =>
    makers.map((make, source) => {
      const made = make({ number, timeNs: 5e5 * number, hits }, new Map());
      const content = source === DUT_SOURCE ? { ...made, trigger: numberOf(number), timeNs: undefined } : made;
      return { bytes: eventPacket(source, encodeEvent(content)), arrivalMs: number / 2 };
    }),
  );
  const { efficiencies, conditions } = await replayPackets(setup, packets);
  return {
    ...efficiencies.dut,
    alarms: conditions.filter(({ code, subject }) => code === 'out-of-step' && subject === 'dut'),
  };
}

test('a run that is in step raises nothing, and leaves nothing out', async () => {
  const { alarms, inGaps, matched, total } = await takeRun((number) => number);
  expect([alarms, inGaps]).toEqual([[], 0]);
  expect(matched / total).toBeCloseTo(0.9, 1);
});

test.each([1, 1000])(
  'a producer that counts from %i is named with its offset, and gets no efficiency',
  async (ahead) => {
    const { alarms, total } = await takeRun((number) => number + ahead);
    expect(total).toBe(0);
    expect(alarms.map(({ remedy }) => remedy)).toContainEqual(
      expect.stringContaining(`trigger_offsets = { "dut" = -${ahead} }`),
    );
  },
);

test('with that offset in the setup, it is in step', async () => {
  const setup = withChanges(SETUP, [{ path: 'eudaq.trigger_offsets', value: '{ dut = -1 }' }]);
  const { alarms, matched, total } = await takeRun((number) => number + 1, setup);
  expect(alarms).toEqual([]);
  expect(matched / total).toBeCloseTo(0.9, 1);
});

test.each([1, 500])('after a step of %i in mid-run, only the triggers before it count', async (step) => {
  const { alarms, matched, total } = await takeRun((number) => (number < 1500 ? number : number + step));
  expect(alarms.map(({ what }) => what)).toContainEqual(
    expect.stringMatching(`up to trigger 149\\d, then an offset of -${step} from`),
  );
  expect(total).toBeGreaterThan(1000);
  expect(Math.abs(matched / total - 0.9)).toBeLessThan(0.01);
});
