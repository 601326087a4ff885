// The times of triggered hits, from files and from live events to the batches that the kernels get.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import { geometryOf } from '../../../common/setup/setup.js';
import { telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { LIST_SCRIPT, listEvent, range, tluEvent } from '../../formats/eudaq/eudaq.fixture.js';
import { encodeEvent } from '../../formats/eudaq/event.js';
import { eventPacket } from '../../formats/eudaq/event-source.js';
import { numbers, writeGroups } from '../../formats/hdf5/hdf5.fixture.js';
import { scratchFiles } from '../../formats/hit-files.fixture.js';
import { openHitFiles, type OpenOptions } from '../../formats/open-hit-files.js';
import { buildBatches } from '../../pipelines/telescope/alignment/sample.js';
import { FINE_TIME_ZERO, FRAME, frameStartTicks, HEADER, HIT } from '../../pipelines/telescope/layout.js';
import { runInput } from '../../pipelines/telescope/live-telescope.js';
import { TelescopeModel } from '../../pipelines/telescope/model.js';
import { HIT_PACKET_INPUT } from '../../pipelines/telescope/pipeline.js';
import { hitsOf, reconstruct, simulate, telescope, withPlanes } from '../../pipelines/telescope/telescope.fixture.js';
import { loadSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { niBlocks } from '../../simulation/eudaq/ni-encoder.js';
import { mean, rms } from '../../simulation/telescope/simulation.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { openRows, provenanceOf } from '../tables/row-writer.js';

const GEOMETRY = telescope([{}, {}, { isDut: true }, { isDut: true }, {}]);
const [DUT, REFERENCE] = [2, 3];
const EVENTS = range(40);
const triggerNs = (event: number): number => 1e6 * (event + 1) + 25 * event ** 2;
/** How late the DUT is in each event. */
const lateNs = (event: number): number => 2.5 * ((7 * event) % 11) + 1;

/** By plane, for each hit in the batches: its event, and its time after the event's zero or null. */
function timesInBatches(geometry: Geometry, packets: Iterable<Uint8Array>, input = HIT_PACKET_INPUT) {
  const model = new TelescopeModel({ geometry, timing: 'triggered', settings: telescopeSettingsSchema.parse({}) });
  const byPlane = geometry.planes.map((): [number, number | null][] => []);
  for (const batch of buildBatches(model, input, packets)) {
    for (let frame = batch[HEADER.contextFrames]; frame < batch[HEADER.frameCount]; frame++) {
      const frameAt = batch[HEADER.framesAt] + FRAME.size * frame;
      for (const hit of range(batch[frameAt + FRAME.hitCount], batch[frameAt + FRAME.firstHit])) {
        const [word, tag] = [HIT.time, HIT.tag].map((field) => batch[HEADER.size + HIT.size * hit + field]);
        const timeNs = word === 0 ? null : (word - FINE_TIME_ZERO) / 16;
        byPlane[model.layers[tag & 0xf].planeIndex].push([frameStartTicks(batch, frameAt), timeNs]);
      }
    }
  }
  return byPlane;
}

async function read(paths: string[], geometry = GEOMETRY, options: OpenOptions = {}) {
  const source = await openHitFiles(paths, geometry, options);
  const packets = Array.from(source.packets(), ({ bytes }) => bytes.slice());
  source.close();
  return { times: timesInBatches(geometry, packets), notes: source.notes.join('\n') };
}

const expected = (timeNs: (event: number) => number | null, events = EVENTS) => events.map((at) => [at, timeNs(at)]);
const NO_TIMES = expected(() => null);

const rowsOf = (planes: number[], timeOf: (plane: number, event: number) => unknown) =>
  EVENTS.flatMap((event) => planes.map((plane) => `p${plane},5,6,${event},${String(timeOf(plane, event))}\n`));
const csv = (rows: string[]): string => `plane,column,row,event,time_ns\n${rows.join('')}`;
const ALL = [0, 1, 2, 3, 4];
const onClock = (plane: number, event: number): number => triggerNs(event) + (plane === DUT ? lateNs(event) : 0);

describe('a table with events and times', () => {
  test.each<[string, (rows: string[]) => string[]]>([
    ['in order', (rows) => rows],
    ['plane after plane', (rows) => rows.toSorted((a, b) => a.slice(0, 2).localeCompare(b.slice(0, 2)))],
    ['in no order', (rows) => rows.map((_, at) => rows[(77 * at) % rows.length])],
  ])('counts its times from the tracking planes, with rows %s', async (_, arrange) => {
    const { times, notes } = await read(scratchFiles(csv(arrange(rowsOf(ALL, onClock)))));
    expect([times[0], times[DUT]]).toEqual([expected(() => 0), expected(lateNs)]);
    expect(notes).toContain("count from the median time of their event's hits");
  });

  test('joins files of any format, with Unix times, offsets and a trigger counter of their own', async () => {
    const unixNs = 1_700_000_000_000_000_000n;
    const [tracking] = scratchFiles(csv(rowsOf([0, 1, 3, 4], (_, event) => unixNs + BigInt(triggerNs(event)))));
    const dut = await writeGroups({
      hits: {
        column: numbers(40, () => 5),
        row: numbers(40, () => 6),
        event: numbers(40, (event) => event + 3),
        time_ns: BigInt64Array.from(EVENTS, (event) => unixNs + BigInt(5e9 + triggerNs(event) + 2 * lateNs(event))),
      },
    });
    const geometry = withPlanes(GEOMETRY, (_, plane) => plane === DUT && { timeOffsetNs: -1e6 + 0.5 });
    const building = buildingSchema.parse({ triggerOffsets: { p2: -3 }, timeOffsetsNs: { p2: -5e9 + 1e6 } });
    const { times } = await read([tracking, dut], geometry, { building });
    expect(times[DUT]).toEqual(expected((event) => 2 * lateNs(event) + 0.5));
  });

  test('takes small times to count from the trigger, and reads on past cells without one', async () => {
    const cellOf = (event: number) => ['', 'nan', 'late', '1e9'][event] ?? -lateNs(event);
    const { times, notes } = await read(
      scratchFiles(csv(rowsOf(ALL, (plane, at) => (plane === DUT ? cellOf(at) : 0)))),
    );
    expect([times[0], times[DUT]]).toEqual([NO_TIMES, expected((event) => (event < 4 ? null : -lateNs(event)))]);
    expect(notes).toContain('1 values of "time_ns" cannot be read');
    expect(notes).toContain('The hit times of p2 count from their trigger');
  });

  test.each(['h5', 'root'])('keeps the times of hits that were exported as %s', async (format) => {
    const path = join(scratchFolder(), `hits.${format}`);
    const columns = ['plane', 'column', 'row', 'charge', 'event', 'time_ns'].map((name) => ({
      name,
      type: '<d' as const,
    }));
    const rows = await openRows({ path, format, name: 'hits' }, columns);
    for (const event of EVENTS)
      for (const plane of ALL) rows.add([plane, 5, 6, 1, event, plane === DUT ? lateNs(event) : NaN]);
    rows.close(provenanceOf('Run 1', GEOMETRY));
    const { times } = await read([path]);
    expect([times[0], times[DUT]]).toEqual([NO_TIMES, expected(lateNs)]);
  });

  test.each<[string, (plane: number, event: number) => unknown]>([
    ['a DUT that alone has a clock', (plane, event) => (plane === DUT ? onClock(plane, event) : '')],
    ['hits that all have the time of their event', (_, event) => triggerNs(event)],
  ])('shows no perfect resolution for %s', async (_, timeOf) => {
    const { times, notes } = await read(scratchFiles(csv(rowsOf(ALL, timeOf))));
    expect(times).toEqual(ALL.map(() => NO_TIMES));
    expect(notes).toMatch(/Most hits of .*p2.* have no time to measure/);
  });

  test('measures two DUTs against each other beside slow planes, and says that one must be required', async () => {
    const geometry = withPlanes(GEOMETRY, ({ isDut }) => !isDut && { timeResolutionNs: 230_000 });
    const timeOf = (plane: number, event: number) => onClock(plane, event) - (GEOMETRY.planes[plane].isDut ? 0 : 1e5);
    const { times, notes } = await read(scratchFiles(csv(rowsOf(ALL, timeOf))), geometry);
    expect(times[DUT].map(([event, timeNs]) => [event, timeNs! - times[REFERENCE][event][1]!])).toEqual(
      expected(lateNs),
    );
    expect([times[0], notes]).toEqual([NO_TIMES, expect.stringContaining('--require')]);
  });
});

describe('EUDAQ2 events', () => {
  const preset = withParameter(loadSetup('eudet-telescope'), 'dut.time_offset', '3ns');
  const script = LIST_SCRIPT.replace(`'pixel'`, `'Timepix3'`);
  const devices = preset.devices.map((device) => ({ ...device, settings: { ...device.settings, decoders: ['dut'] } }));
  const setup = { ...preset, devices, files: { ...preset.files, dut: script } };
  const geometry = geometryOf(setup);
  const [TLU, NI, PRODUCER, PLANE] = [0, 1, 2, 3];
  const stamp = (timeNs: number): [bigint, bigint] => [BigInt(timeNs), BigInt(timeNs)];
  const hitAt = (timeNs: number) => [[0, 5, 6, timeNs]];
  const withOffset = (event: number): number => lateNs(event) + 3;

  test.each<[string, (event: number) => Uint8Array, (event: number) => number | null]>([
    ["on the TLU's clock", (at) => listEvent(hitAt(triggerNs(at) + lateNs(at)), { trigger: at }), withOffset],
    ['without trigger numbers', (at) => listEvent(hitAt(triggerNs(at) + lateNs(at))), withOffset],
    [
      'on a clock of their own, with a stamp',
      (at) => listEvent(hitAt(7e9 + triggerNs(at) + lateNs(at)), { trigger: at, timeNs: stamp(7e9 + triggerNs(at)) }),
      withOffset,
    ],
    [
      'that count from the trigger',
      (at) => listEvent(hitAt(lateNs(at)), { trigger: at, timeNs: stamp(triggerNs(at)) }),
      withOffset,
    ],
    [
      'on a clock of their own',
      (at) => listEvent(hitAt(7e9 + triggerNs(at) + lateNs(at)), { trigger: at }),
      () => null,
    ],
    [
      "that are only their event's stamp",
      (at) => listEvent(hitAt(triggerNs(at)), { trigger: at, timeNs: stamp(triggerNs(at)) }),
      () => null,
    ],
  ])('with hit times %s give the same from a file and live', async (_, eventOf, timeNs) => {
    // The DUT's events come before their triggers.
    const sent = EVENTS.flatMap((at): [number, Uint8Array][] => [
      [PRODUCER, eventOf(at)],
      [TLU, tluEvent(at, triggerNs(at))],
      [
        NI,
        encodeEvent({
          description: 'NiRawDataEvent',
          trigger: at,
          blocks: niBlocks(
            range(6).map(() => [9]),
            at,
            0,
          ),
        }),
      ],
    ]);
    const file = scratchFiles(Buffer.concat(sent.map(([, bytes]) => bytes)));
    expect((await read(file, geometry, { decoders: { 'dut.js': script } })).times[PLANE]).toEqual(expected(timeNs));
    const packets = sent.map(([source, bytes]) => eventPacket(source, bytes));
    // Live, the first time of a plane cannot yet be told from one that never changes.
    expect(timesInBatches(geometry, packets, runInput(setup))[PLANE].slice(1)).toEqual(expected(timeNs).slice(1));
  });
});

test("the simulator's times have their delay, which an offset of any size undoes, and change no track", async () => {
  const timed = { timeDelayNs: 1e6 + 20, timeJitterNs: 2 };
  const geometry = withPlanes(GEOMETRY, (_, plane) => plane === DUT && { timeOffsetNs: -1e6 });
  const [plain, withTimes] = [false, true].map((hasTriggeredTimes) =>
    simulate(geometry, {
      particles: 1000,
      sensors: ALL.map((plane) => (plane === DUT ? { ...timed, hasTriggeredTimes } : {})),
    }),
  );
  const timesNs = timesInBatches(geometry, withTimes.packets)[DUT].map(([, timeNs]) => timeNs!);
  expect(mean(timesNs)).toBeCloseTo(20, 0);
  expect(rms(timesNs.map((timeNs) => timeNs - 20))).toBeCloseTo(2, 0);
  expect(hitsOf(withTimes).map((hit) => ({ ...hit, time: Math.floor(hit.time) }))).toEqual(hitsOf(plain));
  expect((await reconstruct(withTimes)).tracks).toEqual((await reconstruct(plain)).tracks);
});
