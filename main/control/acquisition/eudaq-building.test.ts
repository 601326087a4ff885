import { expect, test } from 'vitest';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { geometryOf } from '../../../common/setup/setup.js';
import { LIST_SCRIPT, listEvent, range, tluEvent } from '../../formats/eudaq/eudaq.fixture.js';
import { nameHash, parseEvent } from '../../formats/eudaq/event.js';
import { eventPacket, eventSourceOf } from '../../formats/eudaq/event-source.js';
import { RunBuilder } from '../../formats/eudaq/run-builder.js';
import { runInput, telescopeSetupOf } from '../../pipelines/telescope/live-telescope.js';
import { hitsOf, reconstruct, simulate } from '../../pipelines/telescope/telescope.fixture.js';
import { loadSetup } from '../../setup/load-setup.js';
import { formatParameter, findParameters } from '../../setup/parameters.js';
import { withChanges } from '../setup-control.js';
import { replayPackets } from './packet-replay.fixture.js';

const PRESET = loadSetup('eudet-telescope');
const [TLU, NI, DUT, DUT_PLANE] = [0, 1, 2, 3];

/** The DUT's producer sends lists of hits, and so does the telescope's if `chip` is its. */
function setupWith(changes: Record<string, string>) {
  const setup = withChanges(
    PRESET,
    Object.entries(changes).map(([key, value]) => ({ path: `eudaq.${key}`, value })),
  );
  const scriptOf = (chip: string) => LIST_SCRIPT.replace(`'pixel'`, `'${chip}'`);
  const files = { ...setup.files, dut: scriptOf('Timepix3'), ni: scriptOf('MIMOSA26').replace(`'List'`, `'Ni'`) };
  const devices = setup.devices.map((device) => ({
    ...device,
    settings: { ...device.settings, decoders: ['dut', 'ni'] },
  }));
  return { ...setup, files, devices };
}

/** Hits as "time column", and the alarms. */
function decoded(setup, events: [source: number, event: Uint8Array][]) {
  const decode = runInput(setup).createDecoder();
  const hits: string[] = [];
  const add = (times, words, first, end) => {
    for (let slot = first; slot < end; slot++)
      hits.push(`${Math.floor(times[2 * slot])} ${words[4 * slot + 2] >>> 16}`);
  };
  const sink = { add, advance: () => {} };
  events.forEach(([source, event], arrivalMs) =>
    decode({ link: 0, bytes: eventPacket(source, event), arrivalMs }, sink),
  );
  decode.flush!(sink);
  return { hits, alarms: decode.conditions!().map(({ what }) => what) };
}

test('offsets are set and shown as tables, and refused for a name that is no producer', () => {
  const setup = setupWith({ trigger_offsets: '{ dut = -1 }', time_offsets: '{ dut = "2.5us", ni = "-1ms" }' });
  const { building } = eventSourceOf(setup.devices[0], setup);
  expect([building.triggerOffsets, building.timeOffsetsNs]).toEqual([{ dut: -1 }, { dut: 2500, ni: -1e6 }]);
  const [shown] = findParameters(setup, 'eudaq.time_offsets').map(formatParameter);
  expect(setupWith({ time_offsets: shown }).devices[0].settings.timeOffsetsNs).toEqual(building.timeOffsetsNs);
  expect(() => setupWith({ trigger_offsets: '{ dtu = 1 }' })).toThrow('there is no producer "dtu"');
  expect(() => setupWith({ time_offsets: '{ dut = 5 }' })).toThrow('5 has no unit');
});

test('a stored setup without the keys has no offsets', () => {
  const setup = setupWith({});
  for (const key of ['triggerOffsets', 'timeOffsetsNs', 'triggerless']) delete setup.devices[0].settings[key];
  expect(decoded(setup, [[DUT, listEvent([[0, 7, 0]], { trigger: 1 })]]).hits).toEqual(['1 7']);
  expect(findParameters(setup, 'eudaq.time_offsets').map(formatParameter)).toEqual(['not set']);
});

test("a trigger offset moves a producer's events, and those before the first trigger are left out", () => {
  const events = range(4).map((trigger) => [DUT, listEvent([[0, trigger, 0]], { trigger })]);
  expect(decoded(setupWith({ trigger_offsets: '{ dut = -2 }' }), events)).toEqual({ hits: ['0 2', '1 3'], alarms: [] });
});

test('a relay knows names by their streams, and tells of an offset that fits none', () => {
  const building = buildingSchema.parse({ triggerOffsets: { dut: 5, dtu: 1 }, patienceS: 1 });
  const triggers: number[] = [];
  const source = { building, sources: ['relay'], isRelayed: true, isSampled: false };
  const builder = new RunBuilder(source, (_, numbers) => triggers.push(...numbers));
  const event = (trigger: number) => parseEvent(listEvent([], { trigger, stream: nameHash('Producer.dut') }));
  builder.add(event(0), 0, 0);
  expect(builder.unknownNames()).toEqual([]);
  builder.add(event(1), 0, 2000);
  expect([triggers, builder.unknownNames()]).toEqual([[5, 6], ['dtu']]);
});

test('each hit goes to the triggers near its own time, after its offset', () => {
  const timesNs = [205_000, 5000, 55_000, 105_400, 5900];
  const events = [
    [DUT, listEvent(timesNs.map((timeNs, column) => [0, column, 0, timeNs]))],
    ...[0, 100_000, 101_000, 200_000].map((timeNs, trigger) => [TLU, tluEvent(trigger, timeNs)]),
  ];
  const { hits } = decoded(setupWith({ time_offsets: '{ dut = "-5us" }' }), events);
  expect(hits).toEqual(['0 1', '0 4', '1 3', '2 3', '3 0']);
});

test('after an event that cannot be decoded, a stream of timed hits has a gap until its next hit', () => {
  const decode = runInput(setupWith({ patience: '100ms' })).createDecoder();
  const gapped = new Set<number>();
  const addGap = (plane, from, to) => plane === DUT_PLANE && range(to - from, from).forEach((at) => gapped.add(at));
  const sink = { add: () => {}, advance: () => {}, addGap };
  for (const trigger of range(40)) {
    const column = trigger >= 20 && trigger < 25 ? 5000 : 1;
    const events = [
      eventPacket(TLU, tluEvent(trigger, 1e8 * trigger)),
      eventPacket(DUT, listEvent([[0, column, 0, 1e8 * trigger]])),
    ];
    for (const bytes of events) decode({ link: 0, bytes, arrivalMs: 10 * trigger }, sink);
  }
  decode.flush!(sink);
  // The triggers that were still open when it failed are in doubt too.
  expect([...gapped].filter((trigger) => trigger >= 20 || trigger < 18)).toEqual(range(5, 20));
});

test('a producer whose numbers only a script knows is watched where the script runs', () => {
  const events = [0, 1, 3].map((n) => [DUT, listEvent([[0, n, 0]], { trigger: 0, tags: { n: `${n}` } })]);
  expect(decoded(setupWith({}), events)).toEqual({
    hits: ['0 0', '1 1', '3 3'],
    alarms: ['dut is out of step: it skipped 1 triggers.'],
  });
});

test('without triggers, it finds the tracks that the same hits give as a file', async () => {
  const setup = setupWith({ triggerless: 'true', patience: '100ms', time_offsets: '{ dut = "-3s" }' });
  const { geometry, settings, timing } = telescopeSetupOf(setup);
  const beam = { sizeMm: [1, 1], divergenceRad: [0, 0], rateHz: 1000 };
  const simulated = simulate(geometryOf(setup), { particles: 400, timing, beam });
  const hits = hitsOf(simulated);
  // Every 10 ms of a clock that began long ago, and the DUT's 30 ms late.
  const packets = range(Math.ceil(hits.at(-1).time / 1e7)).flatMap((slice) => {
    const own = hits.filter(({ time }) => Math.floor(time / 1e7) === slice);
    const listOf = (isDut: boolean) =>
      own
        .filter(({ plane }) => (plane === DUT_PLANE) === isDut)
        .map(({ plane, column, row, time }) => [
          isDut ? 0 : plane - Number(plane > DUT_PLANE),
          column,
          row,
          time + (isDut ? 503e9 : 500e9),
        ]);
    return [
      { bytes: eventPacket(NI, listEvent(listOf(false), { description: 'Ni' })), arrivalMs: 10 * slice },
      { bytes: eventPacket(DUT, listEvent(listOf(true))), arrivalMs: 10 * slice + 30 },
    ];
  });
  const live = await replayPackets(
    setup,
    packets.toSorted((a, b) => a.arrivalMs - b.arrivalMs),
  );
  const { summary } = await reconstruct({ ...simulated, geometry, settings });
  expect([timing, summary.tracks > 300]).toEqual(['triggerless', true]);
  expect([live.summary.tracks, live.efficiencies.dut]).toEqual([summary.tracks, summary.planes[DUT_PLANE].efficiency]);
  expect(decoded(setup, [[DUT, listEvent([[0, 1, 1]], { trigger: 0 })]]).alarms).toEqual([
    '1 hits of dut have no time, and cannot be tracked without triggers.',
  ]);
});
