import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countHits, originIn, readTable, sample } from '../binary-tables/binary-tables.fixture.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { scratchFiles } from '../hit-files.fixture.js';
import { numbers, writeGroups } from './hdf5.fixture.js';

const file = (name) => sample('hdf5', `${name}.h5`);
/** What samples/write_samples.py writes. */
const truth = (clockOf = (hit) => hit >> 1, chargeOf = (hit) => hit + 1, planeOf = () => 0) =>
  Array.from({ length: 40 }, (_, hit) => [planeOf(hit), 7 * hit, hit, chargeOf(hit), clockOf(hit)]);
const pixels = { column: numbers(40, (hit) => 7 * hit), row: numbers(40, (hit) => hit) };
const zeros = new Float64Array(40);
const events = numbers(40, (hit) => hit >> 1);

it.each(['corryvreckan', 'big-endian'])("reads Corryvreckan's layout by either clock from %s.h5", async (name) => {
  expect(await countHits(file(name))).toMatchObject({ format: 'Corryvreckan HDF5', hits: { [`${name}.h5`]: 40 } });
  const byTrigger = await readTable(file(name));
  expect(byTrigger).toMatchObject({ timing: 'triggered', hits: truth() });
  expect(byTrigger.notes).toContain('--build-by time');
  for (const options of [{ buildBy: 'time' }, { columns: 'time=timestamp:ns' }]) {
    expect(await readTable(file(name), options)).toMatchObject({
      timing: 'triggerless',
      hits: truth((hit) => 25 * hit + 100),
    });
  }
});

it('passes over a trigger number that was never filled, and keeps every ns of a Unix time', async () => {
  const { hits, notes } = await readTable(file('converted'));
  expect(notes).toContain('"trigger_number" does not change, so hits are grouped by "timestamp"');
  expect(hits.map((hit) => originIn(notes) + BigInt(hit[4]))).toEqual(
    truth().map((_, hit) => 1700000000000000001n + BigInt(25 * hit)),
  );
  expect((await readTable(file('converted'), { columns: 'time=none' })).hits).toEqual(truth(() => 0));
});

it('passes over a time and a charge that were never filled', async () => {
  const raw = numbers(40, (hit) => hit + 1);
  const path = await writeGroups({ dut: { ...pixels, raw, charge: zeros, timestamp: zeros, trigger_number: events } });
  const { hits, notes } = await readTable(path, { buildBy: 'time' });
  expect(hits).toEqual(truth());
  expect(notes).toMatch(/"raw" weighs the hits[^]*grouped by "trigger_number"/);
});

it('tells of a clock that a 32-bit float has rounded', async () => {
  const from = (first) => Float32Array.from(events, (event) => first + event);
  const read = async (clock) => readTable(await writeGroups({ hits: { ...pixels, ...clock } }));
  expect((await read({ event: from(1e6) })).notes).not.toContain('32-bit');
  await expect(read({ event: from(2 ** 25) })).rejects.toThrow(/"event" is a 32-bit float.* steps of 4\./);
  expect((await read({ time_s: from(100) })).notes).toContain('steps of 7630 ns');
});

it('joins exported files to each other, and to a file of one plane', async () => {
  const one = { column: [5], row: [6], charge: [1], event: [0] };
  const exported = await Promise.all(
    ['c', 'd'].map((name) => writeGroups({ hits: { plane: [0], ...one } }, { planes: [name] })),
  );
  expect((await readTable([file('corryvreckan'), ...exported], { planes: ['a', 'c', 'd'] })).hits).toEqual(
    expect.arrayContaining([truth()[0], [1, 5, 6, 1, 0], [2, 5, 6, 1, 0]]),
  );
  expect((await countHits(exported[0])).format).toBe('Beamdesk HDF5');
});

it('reads records with names of their own, and planes as text of fixed or varying length', async () => {
  const [planes, columns] = [['a', 'b'], 'column=c:from1,row=r:from1,event=trig'];
  expect((await readTable(file('own-names'), { planes, columns })).hits).toEqual(
    truth(
      undefined,
      () => 1,
      (hit) => hit % 2,
    ),
  );
  const byChip = await readTable(file('own-names'), { planes, columns: `${columns},plane=chip` });
  expect(byChip.hits).toEqual(
    truth(
      undefined,
      () => 1,
      (hit) => 1 - (hit % 2),
    ),
  );
  const listing =
    /--columns.*\/Hits \(40 rows of sensor, chip, c, r, trig\), \/elsewhere \(a link to another file\), \/image \(2 × 2\)/;
  await expect(readTable(file('own-names'), { planes })).rejects.toThrow(listing);
  expect((await countHits(file('own-names'))).notes).toMatch(listing);
});

it('reads a group of columns whose chunks differ, and asks which of two groups is meant', async () => {
  const count = 150_000;
  const long = {
    col: { data: Uint16Array.from({ length: count }, (_, hit) => hit % 1999), chunks: [70_001], compression: 'gzip' },
    row: { data: Uint8Array.from({ length: count }, (_, hit) => hit % 97), chunks: [50] },
    evt: numbers(count, (hit) => hit),
    remarks: [1, 2],
  };
  const path = await writeGroups({ long, short: { ...pixels, event: [1] } });
  await expect(readTable(path)).rejects.toThrow(
    "/long and /short could each hold the hits. Choose one, as in --columns 'hits.h5:table=/long'",
  );
  await expect(readTable(path, { columns: 'table=short' })).rejects.toThrow(
    'differ in length (column 40, row 40, event 1)',
  );
  const { hits } = await readTable(path, { columns: 'table=long' });
  expect(hits).toHaveLength(count);
  expect(hits.filter(([, column, row, , event]) => column !== event % 1999 || row !== event % 97)).toEqual([]);
});

it('leaves out rows that were never written, but keeps a hit in the first pixel', async () => {
  const padded = (values) => Float64Array.from([...values, 0, 0, 0]);
  const path = await writeGroups({
    hits: { column: padded(pixels.column), row: padded(pixels.row), event: padded(events) },
  });
  const { hits, notes } = await readTable(path);
  expect(hits).toEqual(truth(undefined, () => 1));
  expect(notes).toContain('/hits row 40: 3 rows that hold only zeros are left out');
});

it('names the row of a pixel outside the matrix, and refuses positions that are only found by name', async () => {
  const outside = await writeGroups({ hits: { column: [1, 2000], row: [0, 0], event: [1, 2] } });
  await expect(readTable(outside)).rejects.toThrow('/hits row 1: column 2000, row 0 is outside');
  const positions = await writeGroups({ hits: { x: [1.5], y: [2], event: [1] } });
  await expect(readTable(positions)).rejects.toThrow('x "1.5" is not a whole number');
});

it.each(['corryvreckan', 'converted', 'own-names'])('survives a cut or corrupted %s.h5', async (name) => {
  const options = name === 'own-names' ? { planes: ['a', 'b'], columns: 'column=c:from1,row=r:from1,event=trig' } : {};
  const property = fc.asyncProperty(damaged(readFileSync(file(name))), async ({ bytes }) => {
    const outcome = await readTable(scratchFiles(bytes), options).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.name).toBe('InputError');
  });
  // More runs would meet corrupt texts, each of which takes the watchdog's 10 s.
  await fc.assert(property, name === 'own-names' ? { ...PROPERTY, numRuns: 60 } : PROPERTY);
  expect((await readTable(file(name), options)).hits).toHaveLength(40);
});
