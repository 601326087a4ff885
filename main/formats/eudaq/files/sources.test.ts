import { expect, it } from 'vitest';
import { sampleData } from '../../../test-data.fixture.js';
import { countHits } from '../../count-hits.js';
import { readHits, scratchFiles } from '../../hit-files.fixture.js';
import { bytesOf, heartbeat, pixelWord, timepix3Bundle, triggerWord } from '../../timepix3/timepix3.fixture.js';
import { adeniumEvent, listEvent, range, sixPlanes, tluEvent } from '../eudaq.fixture.js';
import { encodeEvent, FLAG, nameHash } from '../event.js';
import { readEvents, readSources } from './files.fixture.js';

const wrapped = (subEvents: Uint8Array[], content = {}) => encodeEvent({ description: 'Group', subEvents, ...content });
const status = (content = {}) => encodeEvent({ description: 'Slow', tags: { Temperature: '21' }, ...content });
const onPlane0 = ({ hits }) => hits.filter((hit) => hit.split(' ')[1] === '0');

it('counts the 300 events and 723 hits of a real ALPIDE file without a geometry', async (context) => {
  const path = sampleData(context, 'alpide', 'run235120617_240607120646.raw');
  const { sources, planes, notes } = await readSources([path], { hasGeometry: false });
  expect(sources).toMatchObject([{ name: 'ALPIDE_plane_0', timing: 'triggered', eventCount: 300 }]);
  expect([planes, notes]).toEqual([[['ALPIDE_0', 723]], []]);
});

it('tells more planes apart without a geometry than a geometry may have', async () => {
  const hits = range(20).map((sensor) => [sensor, 1, 1]);
  const { planes } = await readEvents([listEvent(hits, { trigger: 0 })], { hasGeometry: false });
  expect(planes).toEqual(range(20).map((sensor) => [`My_${sensor}`, 1]));
});

it('names an EUDAQ 1 file as such', async () => {
  const paths = scratchFiles(Buffer.concat([Buffer.from('_DET'), Buffer.alloc(28)]));
  await expect(readHits(paths, sixPlanes(16, 16))).rejects.toThrow(/this is an EUDAQ 1 file.*Convert it/);
});

it.for([0, FLAG.container])(
  'takes a container with the flags %i apart, and numbers its parts by it if need be',
  async (flags) => {
    const events = range(3).map((counter) =>
      wrapped([adeniumEvent(counter, { trigger: counter }), listEvent([[4, counter, 0]])], {
        flags,
        counter: 50 + counter,
      }),
    );
    const { sources, notes } = await readEvents(events);
    expect(sources.map(({ name, covers, eventCount }) => [name, covers, eventCount])).toEqual([
      ['AdeniumRawDataEvent', [0, 2], 3],
      ['List', [0, 2], 3],
    ]);
    expect([sources[1].hits, notes]).toEqual([['0 4 0', '1 4 1', '2 4 2'], []]);
  },
);

it("gives all the parts of a producer's wrapper its number, however many there are", async () => {
  const events = [1, 70, 2].map((count, trigger) =>
    wrapped(
      range(count).map(() => listEvent([[0, 5, 0]])),
      { trigger },
    ),
  );
  const { sources, notes } = await readEvents(events);
  expect([sources.length, sources[0].hits.length, sources[0].gaps, notes]).toEqual([1, 73, [], []]);
});

it('builds each of the events that a producer has bundled by its own number', async () => {
  const bundle = (triggers: number[]) =>
    wrapped(
      triggers.map((trigger) => listEvent([[0, trigger, 0]], { trigger })),
      { description: 'List', stream: 9 },
    );
  const { sources, notes } = await readEvents([bundle([0, 1, 2]), bundle([3])]);
  expect([sources.map(({ hits }) => hits), notes]).toEqual([[['0 0 0', '1 0 1', '2 0 2', '3 0 3']], []]);
});

it.for([
  ['without a number', () => status()],
  ['with the number 0', () => status({ trigger: 0 })],
  ['with a time', () => status({ timeNs: [5n, 5n] })],
  ['of the kind of the data', () => status({ description: 'List' })],
  ['of that kind, with the last number', (trigger) => status({ description: 'List', trigger })],
  ['of that kind, with the next number', (trigger) => status({ description: 'List', trigger: trigger + 1 })],
  ['that a decoder refuses', (trigger) => status({ description: 'AdeniumRawDataEvent', trigger: trigger + 1 })],
  ['of a trigger unit', () => status({ description: 'TluRawDataEvent' })],
] as const)('status events %s change nothing', async ([, statusAfter]) => {
  const data = (trigger: number) => [
    tluEvent(trigger, 100 + trigger),
    adeniumEvent(1, { trigger }),
    listEvent([[4, 1, 1]], { trigger }),
  ];
  const plain = await readEvents(range(4).flatMap(data));
  expect(plain.notes).toEqual(['The TLU gave 4 triggers; input 0 fired in 4.']);
  expect(await readEvents([statusAfter(-1), ...range(4).flatMap((n) => [...data(n), statusAfter(n)])])).toEqual(plain);
});

it("does not take a status event's place in a collector's count for a missing trigger", async () => {
  const group = (counter: number) => wrapped([adeniumEvent(counter)], { counter, stream: 7 });
  const { sources, notes } = await readEvents([group(0), status({ counter: 1, stream: 7 }), group(2)]);
  expect([onPlane0(sources[0]), notes]).toEqual([['0 0 0', '1 0 2'], []]);
});

it('counts an event without blocks as one without hits where it fills a gap', async () => {
  const empty = encodeEvent({ description: 'List', trigger: 1, tags: { Board: '1' } });
  const { sources, notes } = await readEvents(
    [0, 1, 2].map((n) => (n === 1 ? empty : listEvent([[0, 1, 1]], { trigger: n }))),
  );
  expect([sources[0].gaps, sources[0].eventCount, notes]).toEqual([[], 3, []]);
});

it('gives each stream its gaps in its own numbers, applies no trigger offset, and says only what is so', async () => {
  const stream = nameHash('Producer.dut');
  const events = range(5).flatMap((n) => [
    adeniumEvent(n, { trigger: n }),
    listEvent([[4, n, 0]], { trigger: n + 1, stream }),
  ]);
  const { notes } = await readEvents(events);
  expect(notes).toEqual([
    expect.stringMatching(
      /List numbers its triggers from 1 to 5, and AdeniumRawDataEvent from 0 to 4\. If .* --trigger-offset List=-1\.$/,
    ),
  ]);
  const bad = listEvent([[4, 5000, 0]], { trigger: 4, stream });
  const given = await readEvents(events.with(7, bad).toSpliced(3, 1), { building: { triggerOffsets: { dut: -1 } } });
  expect(given.sources[1]).toMatchObject({ name: 'dut', covers: [1, 5], hits: ['1 4 0', '3 4 2', '5 4 4'] });
  expect(given.sources[1].gaps.filter(([plane]) => plane === 4).sort()).toEqual([
    [4, 0, 1],
    [4, 2, 3],
    [4, 4, 5],
  ]);
  expect(given.notes.join()).toMatch(/dut skipped 1 triggers.*from 0 to 4\.,/);
});

it("leaves hits with times on their own clock, and gives the triggers' times exactly", async () => {
  const epochNs = 1_790_000_000_000_000_001n;
  const heartbeat = listEvent([]);
  const events = range(2).flatMap((n) => [
    wrapped([tluEvent(n, epochNs + BigInt(1000 * n)), heartbeat, listEvent([[1, n, 0, 40.5 + 1000 * n]])], {
      trigger: n,
    }),
  ]);
  const { sources, notes } = await readEvents(events, { building: { timeOffsetsNs: { List: 7 } } });
  expect(sources).toMatchObject([
    {
      name: 'TluRawDataEvent',
      eventCount: 2,
      times: [
        [0, epochNs],
        [1, epochNs + 1000n],
      ],
    },
    { name: 'List', timing: 'triggerless', hits: ['40.5 1 0', '1040.5 1 1'], covers: [40.5, 1040.5] },
  ]);
  expect(notes).toHaveLength(1);
});

it('builds hits that have both by their number, or on request by their times', async () => {
  const events = [listEvent([[1, 0, 0, 500]], { trigger: 3 })];
  expect((await readEvents(events)).sources).toMatchObject([{ timing: 'triggered', hits: ['3 1 0'] }]);
  const { sources } = await readEvents(events, { building: { buildBy: 'time' } });
  expect(sources).toMatchObject([{ timing: 'triggerless', hits: ['500 1 0'] }]);
});

it.for(['List', 'plane2'])('moves a stream that has only spans by the time offset of %s', async (name) => {
  const frame = (n: number) => listEvent([[2, n, 0]], { timeNs: [BigInt(1e5 * n + 7e6), BigInt(1e5 * n + 7e6 + 100)] });
  const events = range(3).flatMap((n) => [frame(n), tluEvent(n, 1e5 * n + 50)]);
  const { sources } = await readEvents(events, { building: { timeOffsetsNs: { [name]: -7e6 } } });
  expect(sources.find((source) => source.name === 'List')).toMatchObject({
    hits: ['0 2 0', '1 2 1', '2 2 2'],
    gaps: [],
  });
});

it('lets the times of runs follow each other, as their triggers do', async () => {
  const runOf = (run: number) => Buffer.concat([tluEvent(0, 100, { run }), listEvent([[1, run, 0, 130]], { run })]);
  const { sources } = await readSources(scratchFiles(runOf(1), runOf(2)));
  const [[, firstNs], [trigger, secondNs]] = sources[0].times;
  expect([firstNs, trigger, secondNs > 1e9]).toEqual([100n, 1, true]);
  expect(sources[1].hits).toEqual(['130 1 1', `${secondNs + 30n} 1 2`]);
});

it('gives each sender of each run a state of its own', async () => {
  const script = `const description = ['A', 'B'], chip = 'pixel';
    let count = 0;
    const decode = (event, hit) => hit(event.stream, count++, 0);`;
  const event = (description: string, stream: number, run: number, trigger: number) =>
    encodeEvent({ description, stream, run, trigger, blocks: [Uint8Array.of(1)] });
  const runOf = (run: number) => Buffer.concat([event('A', 1, run, 0), event('A', 2, run, 0), event('B', 1, run, 0)]);
  const { sources } = await readSources(scratchFiles(runOf(1), runOf(2)), { script });
  expect(sources.map(({ hits }) => hits)).toEqual([
    ['0 1 0', '1 1 0'],
    ['0 2 0', '1 2 0'],
    ['0 1 1', '1 1 1'],
  ]);
});

it.for([
  [
    'only speaks of them',
    `// It needs no subEvents.\n /* Nor subEvents. */ const decode = (event, hit) => read(event, hit);`,
  ],
  [
    'takes them out of its argument',
    `const url = '//', decode = ({ subEvents }, hit) => subEvents.forEach((it) => read(it, hit));`,
  ],
])("gives a wrapper's events to a script that %s", async ([, decode]) => {
  const script = `const description = 'Wrap', chip = 'pixel';
    const read = ({ blocks }, hit) => blocks.forEach(([column]) => hit(0, column, 0));
    ${decode}`;
  const subEvents = [8, 9].map((column) => encodeEvent({ description: 'Wrap', blocks: [Uint8Array.of(column)] }));
  const { sources } = await readEvents([wrapped(subEvents, { description: 'Wrap', trigger: 3 })], { script });
  expect(sources[0].hits).toEqual(['3 0 8', '3 0 9']);
});

it('says so if a file has nothing but status events', async () => {
  const [path] = scratchFiles(Buffer.concat([status({ flags: FLAG.first }), status()]));
  expect(await countHits(path, {})).toMatchObject({
    events: 0,
    notes: [expect.stringContaining('only status events')],
  });
});

it("shows a script the sub-events, and builds by the script's number and not the header's", async () => {
  const script = `const description = 'Wrap', chip = 'pixel';
    function decode(event, hit) {
      event.setTrigger(event.subEvents[0].blocks.get(0)[0]);
      for (const { blocks, description } of event.subEvents) hit(description.length, blocks.get(0)[1], 0);
    }`;
  const sub = (...bytes: number[]) => encodeEvent({ description: 'Wrap', blocks: [Uint8Array.from(bytes)] });
  const events = [254, 255, 0].map((n) => wrapped([sub(n, 8), sub(n, 9)], { description: 'Wrap', trigger: 0 }));
  const { sources, notes } = await readEvents(events, { script });
  expect([sources[0].hits, notes]).toEqual([[254, 255, 256].flatMap((n) => [`${n} 4 8`, `${n} 4 9`]), []]);
});

it('reads a Timepix3 as its producer sends it, alone and beside a trigger unit, and finds no fault', async () => {
  const stream = nameHash('Producer.timepix');
  const bundle = (...words: bigint[]) => timepix3Bundle(stream, words);
  const events = [
    bundle(...heartbeat(0)),
    encodeEvent({ description: 'Timepix3RawEvent', stream }),
    encodeEvent({ description: 'Timepix3TrigEvent', stream, blocks: [bytesOf([triggerWord(1, 400)])] }),
    bundle(pixelWord(7, 1, 400), pixelWord(8, 1, 4000), pixelWord(9, 1, 8000)),
  ];
  const geometry = sixPlanes(256, 256);
  const alone = await readHits(scratchFiles(Buffer.concat(events)), geometry);
  // To the chip's coarse clock of 25 ns.
  const shown = ({ hits, timing }) =>
    hits.map(({ time, column }) => `${timing === 'triggered' ? time : time - (time % 25)} ${column}`);
  expect([alone.timing, shown(alone)]).toEqual(['triggerless', ['10000 7', '100000 8', '200000 9']]);
  expect(alone.notes).toBe('The input has no hits for plane1, plane2, plane3, plane4, plane5.');
  const more = [tluEvent(5, 10_000), tluEvent(6, 200_000), adeniumEvent(1, { trigger: 5 })];
  const planes = geometry.planes.map((plane, at) => ({ ...plane, type: at < 3 ? 'adenium' : 'timepix3' }));
  const joined = await readHits(scratchFiles(Buffer.concat([...events, ...more])), { ...geometry, planes });
  expect(shown(joined).filter((hit) => !hit.endsWith(' 1'))).toEqual(['5 7', '6 9']);
});
