import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { planeSchema } from '../../../common/geometry/geometry.js';
import { rotationOf } from '../../../common/geometry/rotation.js';
import { align, reconstruct } from '../../pipelines/telescope/telescope.fixture.js';
import { mimosa26Words } from '../../simulation/eudaq/ni-encoder.js';
import { sampleData, scratchFolder } from '../../test-data.fixture.js';
import { readSources } from '../decoder.fixture.js';
import { damaged, PROPERTY, sixPlanes } from '../eudaq/eudaq.fixture.js';
import { hitsOf, readHits, scratchFiles } from '../hit-files.fixture.js';
import { openHitFiles } from '../open-hit-files.js';
import { RawStream } from './raw-stream.js';

const MIMOSAS = sixPlanes(1152, 576);
const FEI4 = { name: 'fei4', columns: 80, rows: 336, pitchMm: [0.25, 0.05], positionMm: [0, 0, 120], isDut: true };
const WITH_FEI4 = { ...MIMOSAS, planes: [...MIMOSAS.planes, planeSchema.parse(FEI4)] };

/** From an independent analysis of the same file: x and y in µm, rotation in mrad. */
const REFERENCE = [
  [0, 0, 0],
  [48, -104, 20.0],
  [92, -74, 19.7],
  [124, -154, 13.1],
  [295, -131, 11.9],
  [278, -46, 17.3],
];

function frameWords(plane: number, clock: number, pixels: number[]) {
  const payload = mimosa26Words(pixels);
  const length = payload.length / 2;
  const words = [clock % 65_536, (clock / 65_536) & 0xffff, 0, 0, length, length, ...payload, 0xaa50, 0xaa50 + plane];
  return words.map((word, index) => 0x2000_0000 | (plane << 20) | (index === 0 ? 0x1_0000 : 0) | word);
}

const triggerWord = (number: number, clock: number) => (0x8000_0000 | ((clock % 32_768) << 16) | number) >>> 0;

function interpret(words: Iterable<number>) {
  const found: string[] = [];
  const stream = new RawStream({
    mimosaHit: (sensor, column, row, event) => found.push(`${event}: plane ${sensor} ${column} ${row}`),
    fei4Hit: (column, row, tot, event) => found.push(`${event}: fei4 ${column} ${row} ${tot}`),
    fault: (problem) => found.push(problem),
  });
  for (const word of words) stream.add(word);
  stream.finish();
  return found;
}

/** A row or two in each program's record layout, written with PyTables. */
const sample = (name: string) => join(import.meta.dirname, '../silab/samples', name);

it('aligns real Mimosa26 planes from nominal positions, and finds how the FE-I4 is turned', async (context) => {
  const source = await openHitFiles([sampleData(context, 'mimosa26-raw', 'telescope_raw_data.h5')], WITH_FEI4);
  expect(source.notes).toEqual([expect.stringContaining('2145 triggers')]);
  const data = {
    geometry: WITH_FEI4,
    timing: source.timing,
    packets: Array.from(source.packets(), ({ bytes }) => bytes.slice()),
  };
  const { status, after } = align(data);
  expect(status).toBe('converged');
  const { summary } = await reconstruct({ ...data, geometry: after });
  expect(Math.abs(summary.tracks - 2505)).toBeLessThan(50);
  REFERENCE.forEach(([xUm, yUm, rotationMrad], plane) => {
    const { positionMm, orientationRad } = after.planes[plane];
    expect(Math.hypot(1000 * positionMm[0] - xUm, 1000 * positionMm[1] - yUm)).toBeLessThan(5);
    expect(Math.abs(1000 * orientationRad[2] - rotationMrad)).toBeLessThan(1);
  });
  expect(Math.max(...summary.planes.slice(1, 5).flatMap(({ residual }) => residual.rmsUm!))).toBeLessThan(7);
  // x = -row, y = -column.
  expect([...rotationOf(after.planes[6])].flat().map((entry) => Math.round(entry) + 0)).toEqual([
    0, -1, 0, -1, 0, 0, 0, 0, -1,
  ]);
});

it('names the format, and only the planes with hits, without a geometry', async () => {
  const { format, planes, notes } = await readSources([sample('pymosa-hits.h5')]);
  expect([format, planes, notes]).toEqual(['pymosa HDF5', ['MIMOSA26_0', 'MIMOSA26_5'], '']);
});

it('gives a hit to every trigger in the span of its row, across the wraps of clock and trigger number', () => {
  const clock = 2 ** 32 + 1000;
  const opens = clock + 8 * 10 - 9216 + 112;
  const triggers = [-1, 0, 4615, 4616].map((ticks, index) => triggerWord((65_534 + index) % 65_536, opens + ticks));
  const fei4 = [0x01e9_0000, 0x0100_0000 | (3 << 17) | (7 << 8) | 0x50, 0x0100_0000 | (4 << 17) | (7 << 8) | 0xef];
  expect(
    interpret([...frameWords(2, clock - 9216, []), ...triggers, ...fei4, ...frameWords(2, clock, [10 * 1152 + 3])]),
  ).toEqual(['3: fei4 2 6 6', '3: fei4 2 7 1', '2: plane 1 3 10', '1: plane 1 3 10']);
});

it('keeps the hits of frames before damage to the words', () => {
  const frames = [...Array(40).keys()].map((frame) => [
    ...frameWords(1, 4608 * frame, [300 * 1152 + frame]),
    triggerWord(frame, 4608 * frame + 4000),
  ]);
  const whole = interpret(frames.flat());
  expect(whole).toHaveLength(38);
  const property = fc.property(damaged(new Uint8Array(Uint32Array.from(frames.flat()).buffer)), ({ bytes, from }) => {
    const found = interpret(Array.from({ length: bytes.length >> 2 }, (_, word) => bytes.readUInt32LE(4 * word)));
    expect(found).toEqual(
      expect.arrayContaining(whole.slice(0, Math.max(0, Math.floor(from / 4 / frames[0].length) - 2))),
    );
  });
  fc.assert(property, PROPERTY);
});

it("reads pymosa's table of all planes, and names a row that cannot be", async () => {
  expect((await readHits([sample('pymosa-hits.h5')], MIMOSAS)).hits).toEqual([
    { plane: 0, column: 0, row: 0, charge: 1, time: 3 },
    { plane: 5, column: 1151, row: 575, charge: 1, time: 4 },
  ]);
  const small = { ...MIMOSAS, planes: sixPlanes(1000, 576).planes.map((plane) => ({ ...plane, type: 'Mimosa26' })) };
  await expect(readHits([sample('pymosa-hits.h5')], small)).rejects.toThrow('row 1 (byte 49): column 1151, row 575');
});

it.for([
  { name: 'beam-telescope-analysis.h5', weight: 3 },
  { name: 'pybar.h5', weight: 4 },
])('reads the one plane of $name', async ({ name, weight }) => {
  const paths = scratchFiles(...MIMOSAS.planes.map(() => readFileSync(sample(name))));
  expect((await readHits(paths, MIMOSAS)).hits[5]).toEqual({ plane: 5, column: 0, row: 335, charge: weight, time: 9 });
});

it('reads a damaged HDF5 file as far as it can, and says where it stopped', async (context) => {
  const original = readFileSync(sampleData(context, 'mimosa26-raw', 'telescope_raw_data.h5'));
  let path: string;
  const read = (bytes: Buffer) => {
    // A new file each time, since the HDF5 library remembers the head of one that it still has open.
    path = join(scratchFolder(), 'raw.h5');
    writeFileSync(path, bytes);
    return openHitFiles([path], WITH_FEI4);
  };
  const whole = hitsOf((await read(original)).packets());
  const cut = await read(Buffer.from(original).fill(255, 300_000, 340_000));
  expect(cut.damage).toEqual([
    expect.stringMatching(/\/raw_data row \d+ \(byte \d+ of the table\): the file is corrupt/),
  ]);
  expect(hitsOf(cut.packets()).slice(0, 20_000)).toEqual(whole.slice(0, 20_000));

  // The tables of contents stand at the start.
  const inHead = damaged(original.subarray(0, 6000)).map(({ bytes }) =>
    Buffer.concat([bytes, original.subarray(6000)]),
  );
  let refused = 0;
  const property = fc.asyncProperty(
    fc.oneof(
      inHead,
      damaged(original).map(({ bytes }) => bytes),
    ),
    async (bytes) => {
      const outcome = await read(bytes).catch((error: Error) => error);
      if (!(outcome instanceof Error)) return;
      refused++;
      expect([outcome.name, outcome.message]).toEqual(['InputError', expect.stringContaining(path)]);
    },
  );
  // Random damage seldom hits what a reader cannot do without.
  const examples = [[Buffer.from(original).fill(0, 8, 6000)]];
  await fc.assert(property, { ...PROPERTY, examples, numRuns: PROPERTY.numRuns / 5 + 1 });
  expect(refused).toBeGreaterThan(0);
});
