import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Geometry, geometrySchema } from '../../../common/geometry/geometry.js';
import { sampleData, scratchFolder } from '../../test-data.fixture.js';
import { readSources } from '../decoder.fixture.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { chunk, heartbeat, pixelWord, seconds, spidrFile, triggerWord } from './timepix3.fixture.js';

const WRAP = 2 ** 30;

function chips(...names: string[]): Geometry {
  const matrix = { type: 'timepix3', columns: 256, rows: 256, pitchMm: [0.055, 0.055] };
  return geometrySchema.parse({ planes: names.map((name, z) => ({ name, ...matrix, positionMm: [0, 0, z] })) });
}

/** Returns the folder, and then the files. */
function written(files: Record<string, string | Buffer>): string[] {
  const folder = scratchFolder();
  const paths = Object.entries(files).map(([name, content]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  });
  return [folder, ...paths];
}

const readOne = (name: string, content: Buffer) => readSources(written({ [name]: content }).slice(1));
/** Column 2 has no phase. */
const at = (ticks: number) => pixelWord(2, 0, ticks);
const ticksOf = ({ hits }: { hits: { time: number }[] }) => hits.map(({ time }) => time / 25);
const run = (...words: bigint[]) => spidrFile([...heartbeat(0), ...words]);

it("gives a pixel's address, ToT and fine time, with the column's phase only on a SPIDR board", async () => {
  const words = [pixelWord(255, 254, 1000, 1023, 3), pixelWord(1, 3, 1000, 7, 15)];
  expect((await readOne('W0013_D04/a-1.dat', run(...words))).hits).toEqual([
    { plane: 'W0013_D04', column: 255, row: 254, charge: 1023, time: 25_000 + (12 + 14) * 1.5625 },
    { plane: 'W0013_D04', column: 1, row: 3, charge: 7, time: 25_000 + 15 * 1.5625 },
  ]);
  expect((await readOne('a.tpx3', chunk(2, words))).hits).toMatchObject([
    { plane: 'Timepix3_2', time: 25_000 + 12 * 1.5625 },
    { time: 25_000 },
  ]);
});

it('dates hits on both sides of a wrap, whichever side the heartbeat is on', async () => {
  const ticks = [8 * WRAP + 5, 8 * WRAP - 5, 8 * WRAP - 4, 8 * WRAP + 6];
  const [early, late] = [heartbeat(8 * WRAP - 100), heartbeat(8 * WRAP + 100)];
  const file = run(...early, ...ticks.slice(0, 2).map(at), ...late, ...ticks.slice(2).map(at));
  expect(ticksOf(await readOne('a.dat', file))).toEqual(ticks);
});

it('follows the clock without heartbeats, by hits out of order and by triggers', async () => {
  const ticks = [WRAP - 9, WRAP + 3, WRAP - 2, WRAP + seconds(10), WRAP + seconds(40)];
  const triggers = [20, 30].map((time, index) => triggerWord(index, WRAP + seconds(time)));
  const found = await readOne('a.dat', spidrFile([...ticks.slice(0, 4).map(at), ...triggers, at(ticks[4])]));
  expect([ticksOf(found), found.notes]).toEqual([ticks, expect.stringContaining('There are no heartbeats')]);
});

it("leaves out what a board's buffers held before the reset", async () => {
  const words = [at(seconds(20)), ...heartbeat(seconds(9000)), at(50), ...heartbeat(seconds(1)), at(seconds(2))];
  const spidr = await readOne('a.dat', spidrFile(words));
  expect([ticksOf(spidr), spidr.notes]).toEqual([[seconds(2)], expect.stringContaining('2 hits come before')]);
  expect(ticksOf(await readOne('a.tpx3', chunk(0, words)))).toEqual([50, seconds(2)]);
});

it("dates a run's later file by its first heartbeat", async () => {
  const file = spidrFile([at(seconds(99.5)), ...heartbeat(seconds(100))]);
  expect(ticksOf(await readOne('a-2.dat', file))).toEqual([seconds(99.5)]);
});

it('outlasts a corrupt heartbeat, and stops at a second reset', async () => {
  const beats = [50, 51, 3, 52, 9000, 53].flatMap((time) => heartbeat(seconds(time)));
  const after = [...heartbeat(0), ...heartbeat(seconds(1)), at(seconds(1))];
  const found = await readOne('a.dat', run(...beats, at(seconds(53)), ...after));
  expect(ticksOf(found)).toEqual([seconds(53)]);
  expect(found.damage).toEqual([expect.stringContaining('a.dat, byte 912: the clock has been reset')]);
});

it('numbers triggers through the wraps of their count and clock, and takes each once', async () => {
  const words = [triggerWord(4095, 2 ** 32 - 1), triggerWord(4096, 2 ** 32 + 1)];
  const { triggerTimes } = await readOne('a.tpx3', Buffer.concat([chunk(0, words), chunk(1, words)]));
  expect(triggerTimes).toEqual([25 * (2 ** 32 - 1) + 1.5625, 4095, 25 * (2 ** 32 + 1) + 1.5625, 4096]);
});

it("reads a run's folder: planes by name, files by serial number, and the trim-DAC masks", async () => {
  const [folder] = written({
    'B/B-150922-235959-2.dat': spidrFile([at(seconds(20))]),
    'B/B-150923-000009-10.dat': spidrFile([at(seconds(30))]),
    'B/B-150922-235950-1.dat': run(at(seconds(10))),
    'A/A-1.dat': run(pixelWord(3, 4, 0), at(7)),
    'A/A_trimdac.txt': '# col row trim mask tpen\n3 4 7 1 0\n2 0 7 0 0\n',
    'Spare/Spare-1.dat': run(at(1)),
    'C/data.bin': 'of another chip',
  });
  const { hits, notes } = await readSources([folder], chips('B', 'A', 'C'));
  expect(hits.map(({ plane, time }) => `${plane} ${time}`)).toEqual([
    'A 175',
    'B 10000000000',
    'B 20000000000',
    'B 30000000000',
  ]);
  expect(notes).toContain('Spare is left out, since the geometry has no plane Spare');
  expect(notes).toContain('1 hits are on pixels that the trim-DAC file masks');
  expect((await readSources([folder])).planes).toEqual(['A', 'B', 'Spare']);
});

it('gives devices without a name the planes in order, all files of each', async () => {
  const [, ...paths] = written({
    'up-1.dat': run(at(1)),
    'up-2.dat': spidrFile([at(2)]),
    'camera_000000.tpx3': chunk(0, [at(3)]),
    'camera_000001.tpx3': chunk(0, [at(4)]),
    'down.dat': run(at(5)),
  });
  const { hits } = await readSources(paths, chips('x', 'y', 'z'));
  expect(hits.map(({ plane, time }) => `${plane}${time / 25}`).sort()).toEqual(['x1', 'x2', 'y3', 'y4', 'z5']);
});

it('says which chips of a board have no plane', async () => {
  const [, path] = written({ 'a.tpx3': Buffer.concat([chunk(0, [at(1)]), chunk(3, [at(2)])]) });
  const { hits, notes } = await readSources([path], chips('Timepix3_3', 'b', 'c'));
  expect([hits.length, notes]).toEqual([1, expect.stringContaining('1 hits of chip 0 are left out')]);
});

const WORDS = [...Array(30).keys()].map((step) => [...heartbeat(seconds(step)), pixelWord(step, 9, seconds(step) + 5)]);

it.for([
  { name: 'a.dat', bytes: spidrFile(WORDS.flat()), headerBytes: 768, stepBytes: 24 },
  { name: 'a.tpx3', bytes: Buffer.concat(WORDS.map((words) => chunk(0, words))), headerBytes: 0, stepBytes: 32 },
])('keeps the hits of $name before any damage', async ({ name, bytes: original, headerBytes, stepBytes }) => {
  const whole = (await readOne(name, original)).hits.map(({ column, time }) => [column, time]);
  let stopped = 0;
  const property = fc.asyncProperty(damaged(original), async ({ bytes, from }) => {
    fc.pre(from >= 8);
    const { hits, damage } = await readOne(name, bytes);
    const kept = Math.max(0, Math.floor((from - headerBytes) / stepBytes));
    expect(hits.slice(0, kept).map(({ column, time }) => [column, time])).toEqual(whole.slice(0, kept));
    expect(damage.length > 0 || bytes.length % 8 === 0).toBe(true);
    for (const message of damage) expect(message).toMatch(/, byte \d+: /);
    stopped += damage.length;
  });
  await fc.assert(property, PROPERTY);
  expect(stopped).toBeGreaterThan(10);
});

it('reads a real file of four chips, which begins before the reset', async (context) => {
  const path = sampleData(context, 'timepix3', 'greg_220ms_TDC_GDC_enabled_20230214_3.tpx3');
  const { hits, planes, notes, triggerTimes } = await readSources([path]);
  expect(planes.map((name) => hits.filter(({ plane }) => plane === name).length)).toEqual([64, 96, 96, 109]);
  expect([notes, Math.round(hits.at(-1)!.time / 1e10)]).toEqual(['', 22]);
  // The triggers are those of a 60 Hz source.
  expect(triggerTimes.at(-2)! / 1e9).toBeCloseTo(triggerTimes.at(-1)! / 60, 1);
});

it("puts hits around a wrap on the sides that the file's authors expect", async (context) => {
  const { hits } = await readSources([sampleData(context, 'timepix3', 'rollover_test_data.tpx3')]);
  expect(hits.map(({ time }) => Math.floor(time / 25 / WRAP)).join('')).toBe('00011111111111111000111111');
});
