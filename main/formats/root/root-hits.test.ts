import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sampleData } from '../../test-data.fixture.js';
import { countHits, originIn, readTable, sample } from '../binary-tables/binary-tables.fixture.js';
import { damaged, PROPERTY, sixPlanes } from '../eudaq/eudaq.fixture.js';
import { scratchFiles } from '../hit-files.fixture.js';

const planes = ['a', 'b', 'c'];
/** What samples/write_samples.C has ROOT write. */
const TRUTH = Array.from({ length: 200 }, (_, event) =>
  Array.from({ length: event % 4 }, (_, hit) => [hit, 3 * event + hit, event % 50, hit + 1, event]),
).flat();
const file = (name) => sample('root', `${name}.root`);
const sum = (values) => values.reduce((total, value) => total + value, 0);

it.each(['plain', 'zlib', 'lzma', 'lz4', 'zstd'])('reads a hit from each entry of a %s file', async (name) => {
  expect(await readTable(file(name), { planes })).toMatchObject({ timing: 'triggered', damage: [], hits: TRUTH });
});

it.each(['vectors', 'run/counted', 'list'])('reads the tree %s', async (tree) => {
  expect((await readTable(file('events'), { planes, columns: `tree=${tree}` })).hits).toEqual(TRUTH);
});

it.each([
  ['zlib', { buildBy: 'time' }],
  ['events', { columns: 'tree=objects' }],
  ['events', { columns: 'tree=vectors,time=stamp:ns' }],
])('keeps every ns of 64-bit times in %s with %o', async (name, options) => {
  const { hits, notes } = await readTable(file(name), { planes, ...options });
  expect(hits.map((hit) => originIn(notes) + BigInt(hit[4]))).toEqual(
    TRUTH.map(([plane, , , , event]) => 1700000000000000001n + BigInt(1000 * event + plane)),
  );
});

it('takes entries as events where arrays have no clock, or on request', async () => {
  const counted = await countHits(file('events'), { columns: 'tree=vectors' });
  expect(counted).toMatchObject({ format: 'ROOT', events: 200, hits: { a: 150, b: 100, c: 50 } });
  expect(counted.notes).toContain('each entry is taken as one event');
  const columns = 'tree=objects,event=entry,column=hits.col';
  expect((await readTable(file('events'), { planes, columns })).hits).toEqual(TRUTH);
});

it('lists trees and branches where the choice is not clear', async () => {
  const read = (columns) => readTable(file('events'), { planes, columns });
  await expect(read([])).rejects.toThrow(
    /could each hold the hits.*tree=vectors.*run\/counted \(200 entries of trigger, n, plane\[\]/,
  );
  await expect(read('tree=vector')).rejects.toThrow('Did you mean vectors?');
  await expect(read('tree=run/counted,charge=padded')).rejects.toThrow('padded (an array of fixed length)');
  await expect(read('tree=vectors,plane=odd,charge=sensor')).rejects.toThrow('"sensor" holds text');
  await expect(read('tree=run/counted,column=n,row=trigger,event=entry')).rejects.toThrow('"plane" is an array');
  await expect(countHits(file('events'), { columns: 'tree=nothing' })).rejects.toThrow('no tree "nothing"');
});

it('stops at the entry whose arrays differ in length', async () => {
  const { hits, damage } = await readTable(file('events'), { planes, columns: 'tree=vectors,charge=odd' });
  expect(damage).toEqual([expect.stringContaining('tree vectors, entry 101: col has 1 values and odd has 7')]);
  expect(hits).toHaveLength(150);
});

it('names an RNTuple and an output file of Corryvreckan', async () => {
  await expect(countHits(file('rntuple'))).rejects.toThrow('hits is an RNTuple');
  await expect(countHits(file('corryvreckan'))).rejects.toThrow('an output file of Corryvreckan');
});

it('recovers a file that was never closed, or has lost its table of contents', async () => {
  const [cut, short] = scratchFiles(...[-200, 3000].map((end) => readFileSync(file('zlib')).subarray(0, end)));
  expect(await readTable(file('unclosed'), { planes })).toMatchObject({
    hits: TRUTH,
    damage: [expect.stringContaining('never closed')],
  });
  expect(await readTable(cut, { planes })).toMatchObject({
    hits: TRUTH,
    damage: [expect.stringContaining('truncated')],
  });
  await expect(readTable(short, { planes })).rejects.toThrow(/truncated: 3000 of \d+ bytes/);
});

it('keeps the entries before a corrupt or oversized basket, and gives its byte', async () => {
  const bytes = readFileSync(file('lz4'));
  const name = bytes.lastIndexOf('\x07TBasket\x07time_ns');
  const [corrupt, oversized] = [Buffer.from(bytes).fill(7, name + 70, name + 74), Buffer.from(bytes)];
  const key = name - 34;
  oversized.writeInt32BE(2e9, key + 6);
  const messages = [
    `branch time_ns (byte ${key}): the file is corrupt`,
    `byte ${key}: the record claims 2000000000 bytes, and the limit is 256 MiB`,
  ];
  for (const [index, path] of scratchFiles(corrupt, oversized).entries()) {
    const { hits, damage } = await readTable(path, { planes, buildBy: 'time' });
    expect(damage).toEqual([expect.stringContaining(messages[index])]);
    expect(hits.length).toBeGreaterThan(200);
    expect(hits.map((hit) => hit.slice(0, 4))).toEqual(TRUTH.slice(0, hits.length).map((hit) => hit.slice(0, 4)));
  }
});

it.each(['plain', 'zlib', 'lzma', 'lz4', 'zstd', 'unclosed', 'events'])(
  'survives a cut or corrupted %s file',
  async (name) => {
    const columns = name === 'events' ? 'tree=vectors' : [];
    // Where a checksum guards the tree's description, no hit is lost in silence. Small baskets have none.
    const isChecked = name !== 'plain' && name !== 'zstd';
    const property = fc.asyncProperty(damaged(readFileSync(file(name))), async ({ bytes }) => {
      const outcome = await readTable(scratchFiles(bytes), { planes, columns }).catch((error) => error);
      if (outcome instanceof Error) expect(outcome.name).toBe('InputError');
      else if (isChecked && outcome.damage.length === 0) expect(outcome.hits).toHaveLength(TRUTH.length);
    });
    await fc.assert(property, PROPERTY);
  },
);

it('says what a tree of GEM clusters holds, and then gives the values that uproot gives', async (context) => {
  const path = sampleData(context, 'root', 'example.root');
  const { hits: none, notes: advice } = await countHits(path);
  expect(none).toEqual({});
  expect(advice).toMatch(
    /--columns '\S+:plane=NAME,column=NAME.*clusters_detector \(100 entries of id, .* pos0, .* strips0\[\]/,
  );

  const geometry = sixPlanes(256, 256);
  const totals = (hits) => [1, 2, 3].map((field) => sum(hits.map((hit) => hit[field])));
  const clusters = await readTable(path, {
    geometry,
    columns: 'plane=det:from1,column=pos0,row=pos1,charge=adc0,time=time0:ns',
  });
  expect([0, 1, 2, 3].map((plane) => clusters.hits.filter((hit) => hit[0] === plane).length)).toEqual([35, 42, 9, 14]);
  expect(totals(clusters.hits)).toEqual([10_883, 14_051, 49_729]);
  expect(clusters.hits[0][4]).toBe(5054609232443.105);
  expect(clusters.notes).toContain('rounded to the nearest pixel');
  const strips = await readTable(path, {
    geometry,
    columns: 'plane=det:from1,column=strips0,row=pos1_utpc,charge=adcs0,time=times0:ns',
  });
  expect(totals(strips.hits)).toEqual([36_064, 34_725, 49_729]);
});
