import { expect, test } from 'vitest';
import { geometryOf } from '../../../common/setup/setup.js';
import { withChanges } from '../setup-control.js';
import { encodeEvent } from '../../formats/eudaq/event.js';
import { eventPacket, PACKET_HEADER_BYTES } from '../../formats/eudaq/event-source.js';
import { scratchFiles } from '../../formats/hit-files.fixture.js';
import { openHitFiles } from '../../formats/open-hit-files.js';
import { loadSetup } from '../../setup/load-setup.js';
import { hitsOf, reconstruct, simulate } from '../../pipelines/telescope/telescope.fixture.js';
import { eventMakers } from '../../simulation/eudaq/stand-in-events.js';
import { Random } from '../../simulation/random.js';
import { replayPackets } from './packet-replay.fixture.js';

const SETUP = withChanges(loadSetup('eudet-telescope'), [{ path: 'eudaq.patience', value: '50ms' }]);
const MAY_SKIP = withChanges(SETUP, [{ path: 'eudaq.may_skip_triggers', value: '["dut"]' }]);
const [TRIGGERS, DUT_PLANE, DUT_SOURCE] = [400, 3, 2];

const geometry = geometryOf(SETUP);
const hits = hitsOf(simulate(geometry, { particles: TRIGGERS, beam: { sizeMm: [1, 1], divergenceRad: [0, 0] } }));
const makers = eventMakers(['tlu', 'ni', 'dut'], geometry, new Random(1));
/** The sensor misses every tenth particle. */
const isMissed = (trigger) => trigger % 10 === 3;

/** `change` gives what is sent in place of the DUT's event. */
function packetsWith(change, dropAt = -1) {
  return Array.from({ length: TRIGGERS }, (_, number) => {
    const own = hits.filter(({ time, plane }) => time === number && !(plane === DUT_PLANE && isMissed(number)));
    const byPlane = geometry.planes.map((_, at) =>
      own.filter(({ plane }) => plane === at).map((hit) => ({ ...hit, electrons: 1 })),
    );
    return makers.flatMap((make, source) => {
      const made = make({ number, timeNs: 1e6 * number, hits: byPlane }, new Map());
      const content = source === DUT_SOURCE ? change(made, number) : made;
      const isAfterDrop = source === 0 && number === dropAt + 1 && dropAt >= 0;
      return content ? { bytes: eventPacket(source, encodeEvent(content)), arrivalMs: number, isAfterDrop } : [];
    });
  }).flat();
}

const replayWith = async (change, setup = SETUP, dropAt = -1) =>
  (await replayPackets(setup, packetsWith(change, dropAt))).efficiencies.dut;

const whole = await replayWith((event) => event);

test('a producer that sends every event has no gaps, and its misses count', () => {
  expect(whole.inGaps).toBe(0);
  expect(whole.matched / whole.total).toBeCloseTo(0.9, 1);
});

test.each([
  ['skips triggers', (event, trigger) => trigger % 10 !== 5 && event, 0.1],
  ['begins late', (event, trigger) => trigger >= 100 && event, 0.25],
  ['ends early', (event, trigger) => trigger < 380 && event, 0.05],
  ['never sends', () => false, 1],
  [
    'sends bad events',
    (event, trigger) => (trigger % 10 === 5 ? { ...event, blocks: [Uint8Array.of(1)] } : event),
    0.1,
  ],
])('where a producer %s, those triggers are left out', async (_, change, share) => {
  const { matched, total, inGaps } = await replayWith(change);
  expect(total + inGaps).toBe(whole.total);
  expect(Math.abs(inGaps / whole.total - share)).toBeLessThan(0.02);
  expect(total - matched).toBeLessThanOrEqual(whole.total - whole.matched);
});

const byTime = (event, trigger) => ({
  ...event,
  trigger: undefined,
  timeNs: [BigInt(1e6 * trigger), BigInt(1e6 * trigger + 25)],
});

test.each([
  ['may skip triggers', (event) => event, MAY_SKIP],
  ['is built by time', byTime, SETUP],
])('the silence of a producer that %s is an inefficiency, unless its events were dropped', async (_, shape, setup) => {
  const onlyHits = (event, trigger) => event.blocks[0].length > 0 && shape(event, trigger);
  expect(await replayWith(onlyHits, setup)).toEqual(whole);
  const dropped = await replayWith((event, trigger) => trigger !== 205 && onlyHits(event, trigger), setup, 205);
  expect(dropped.total + dropped.inGaps).toBe(whole.total);
  expect(dropped.inGaps).toSatisfy((tracks) => tracks > 0 && tracks < 60);
});

async function efficiencyInFiles(change, ...otherFiles: string[]) {
  const events = packetsWith(change).map(({ bytes }) => bytes.subarray(PACKET_HEADER_BYTES));
  const source = await openHitFiles(scratchFiles(Buffer.concat(events), ...otherFiles), geometry, {
    decoders: { dut: SETUP.files['eudet/dut-decoder.js'] },
  });
  const packets = Array.from(source.packets(), ({ bytes }) => bytes.slice());
  source.close();
  const { summary } = await reconstruct({ geometry, timing: 'triggered', packets });
  return summary.planes[DUT_PLANE].efficiency;
}

test.each([
  ['skips some', (event, trigger) => trigger % 10 !== 5 && event],
  ['ends early', (event, trigger) => trigger < 380 && event],
  ['never sends', () => false],
])('a .raw file of a producer that %s leaves out the same triggers', async (_, change) => {
  expect(await efficiencyInFiles(change)).toEqual(await replayWith(change));
});

test('a plane that the .raw file lacks has no gaps if another file holds it', async () => {
  const own = hits.filter(({ time, plane }) => plane === DUT_PLANE && !isMissed(time));
  const table = ['event,plane,column,row', ...own.map(({ time, column, row }) => `${time},dut,${column},${row}`)];
  expect(await efficiencyInFiles(() => false, `${table.join('\n')}\n`)).toEqual(whole);
});
