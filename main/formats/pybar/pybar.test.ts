import { join } from 'node:path';
import fc from 'fast-check';
import { File, ready } from 'h5wasm/node';
import { expect, it } from 'vitest';
import { sampleData, scratchFolder } from '../../test-data.fixture.js';
import { readSources } from '../decoder.fixture.js';
import { damaged, PROPERTY, sixPlanes } from '../eudaq/eudaq.fixture.js';
import { dataHeader, dataRecord, SERVICE_RECORD } from '../fei4/fei4.fixture.js';
import { groupByFormat } from '../hit-formats.js';
import { SourceReader } from '../read-sources.js';

await ready;

function rawFile(words: ArrayLike<number>) {
  const path = join(scratchFolder(), 'scan.h5');
  const file = new File(path, 'w');
  file.create_dataset({ name: 'raw_data', data: Uint32Array.from(words) });
  file.close();
  return path;
}

/** A hit in the column of the event's place in the file. */
const triggered = (triggerWords: number[], channel = 4) =>
  triggerWords.flatMap((bits, index) => [
    0x8000_0000 + bits,
    ...[dataHeader(index), dataRecord(1 + (index % 80), 7, 3), SERVICE_RECORD].map((word) => word | (channel << 24)),
    0x4000_0123,
  ]);
const read = (words: number[]) => readSources([rawFile(words)]);
const eventsOf = ({ hits }: { hits: { time: number }[] }) => hits.map(({ time }) => time);
const from = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);

it.for([
  { format: '31 bits', words: [70_000, 70_001, 70_002], events: [70_000, 70_001, 70_002] },
  { format: '15 bits that wrap', words: [32_766, 32_767, 0, 1], events: from(32_766, 4) },
  { format: '16 bits below a time', words: [0x1234_ffff, 0x7001_0000, 0x0099_0001], events: from(65_535, 3) },
  { format: 'a time alone', words: [5000, 91_234, 100_777], events: [0, 1, 2] },
])('numbers events by trigger words with $format', async ({ words, events }) => {
  const found = await read(triggered(words));
  expect([found.format, eventsOf(found)]).toEqual(['pyBAR raw FE-I4 words', events]);
  expect(found.hits[1]).toMatchObject({ column: 1, row: 6, charge: 4 });
  expect(found.sources[0]).toMatchObject({ eventCount: events.length, covers: [events[0], events.at(-1)] });
});

it('marks the triggers that were not read out, and believes no corrupt or repeated number', async () => {
  const found = await read([dataRecord(1, 1, 1) | (4 << 24), ...triggered([...from(1, 6), 900_000, 8, 8, 9, 12, 13])]);
  expect(eventsOf(found)).toEqual([...from(1, 6), 8, 9, 12, 13]);
  expect(found.gaps).toEqual([
    [0, 7, 8],
    [0, 10, 12],
  ]);
  expect(found.notes).toMatch(/3 hits have no trigger number.*word 31 \(byte 124\): the trigger number leaps/s);
});

it('numbers on where the counter starts again, unless only a stale trigger came before', async () => {
  expect(eventsOf(await read(triggered([...from(5000, 4), ...from(0, 4)])))).toEqual([
    ...from(5000, 4),
    ...from(5005, 3),
  ]);
  expect((await read(triggered([5000, ...from(0, 5)]))).sources[0].covers).toEqual([1, 4]);
});

it("counts events without trigger words by the headers, and by the file's settings", async () => {
  const window = (trigger: number, first: number, count: number) =>
    from(first, count).map((crossing) => dataHeader((trigger << 8) | (crossing & 255)));
  const hit = dataRecord(1, 1, 1);
  const words = [
    ...window(0, 250, 16),
    hit,
    ...window(1, 10, 3),
    hit,
    ...window(1, 90, 2),
    hit,
    ...window(2, 7, 1),
    hit,
  ];
  const found = await read(words);
  expect([eventsOf(found), found.notes]).toEqual([[0, 1, 1, 2], expect.stringContaining('an FE-I4A with 16')]);
  expect(eventsOf(await readSources([join(import.meta.dirname, 'samples/fei4b-window-of-2.h5')]))).toEqual([
    0, 0, 1, 2,
  ]);
});

it('gives the channels of a board to planes by name, or else in order', async () => {
  const path = rawFile([...triggered([1], 3), ...triggered([2], 1)]);
  const planesOf = async (nameOf?: (index: number) => string) =>
    (await readSources([path], sixPlanes(80, 336, nameOf))).hits.map(({ plane }) => plane);
  expect(await planesOf()).toEqual(['plane1', 'plane0']);
  expect(await planesOf((index) => `FEI4_${index}`)).toEqual(['FEI4_3', 'FEI4_1']);
  expect((await readSources([path])).planes).toEqual(['FEI4_1', 'FEI4_3']);
  await expect(readSources([path], sixPlanes(1152, 576))).rejects.toThrow('these are FE-I4 words');
});

it('names FE-I4 words when a geometry has no plane for them', async () => {
  const path = rawFile(triggered([1, 2]));
  await expect(readSources([path], sixPlanes(1152, 576))).rejects.toThrow('FE-I4 words');
  const reader = new SourceReader(sixPlanes(1152, 576), { planeByFile: { [path]: 'plane2' } });
  await expect(reader.read(await groupByFormat([path]), [path])).rejects.toThrow('plane2 is no such plane');
});

it('keeps the hits before damage to the words', async () => {
  const original = Uint32Array.from(triggered(from(100, 200)));
  const whole = (await read([...original])).hits.map(({ column, time }) => [column, time]);
  const property = fc.asyncProperty(damaged(new Uint8Array(original.buffer)), async ({ bytes, from: firstChange }) => {
    // With a handful of words, the file is not known for what it is.
    fc.pre(bytes.length > 800);
    const { hits } = await read(Array.from({ length: bytes.length >> 2 }, (_, word) => bytes.readUInt32LE(4 * word)));
    const kept = Math.floor(firstChange / 20);
    expect(hits.slice(0, kept).map(({ column, time }) => [column, time])).toEqual(whole.slice(0, kept));
    expect(hits.filter(({ column, row }) => column >= 80 || row >= 336)).toEqual([]);
  });
  await fc.assert(property, PROPERTY);
});

it("gives pyBAR's own hits and event numbers for real words", async (context) => {
  const recordsOf = async (name: string) => {
    const paths = [sampleData(context, 'pybar', name)];
    const reader = new SourceReader(undefined, {});
    await reader.read(await groupByFormat(paths), paths);
    const bytes = Buffer.concat(Array.from(reader.sources[0].hits.blocks(), (block) => block.bytes.slice()));
    reader.close();
    return bytes;
  };
  const [raw, own] = [await recordsOf('unit_test_data_1.h5'), await recordsOf('unit_test_data_1_result.h5')];
  expect([raw.length / 16, raw.equals(own)]).toEqual([2_484_025, true]);
});
