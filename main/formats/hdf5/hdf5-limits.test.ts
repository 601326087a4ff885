import { readFileSync, writeFileSync } from 'node:fs';
import { constants, deflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readTable, sample } from '../binary-tables/binary-tables.fixture.js';
import { Hdf5Table, loadHdf5 } from './hdf5-table.js';
import { numbers, unwritten, writeGroups } from './hdf5.fixture.js';

const columnsOf = (dataset) =>
  Object.fromEntries(['plane', 'column', 'row', 'charge', 'event'].map((name) => [name, dataset]));

it.each([
  ['any table', {}],
  ['exported hits', { planes: ['a'] }],
])('refuses oversized chunks and lengths of %s before it reads a row', async (_, attributes) => {
  const read = async (dataset) => readTable(await writeGroups({ hits: columnsOf(dataset) }, attributes));
  await expect(read(unwritten(10, 437_500_000))).rejects.toThrow('take 3338 MiB, and the limit is 256 MiB');
  await expect(read(unwritten(10, 2 ** 23))).rejects.toThrow('take 320 MiB, and the limit is 256 MiB');
  await expect(read(unwritten(2 ** 30, 1024))).rejects.toThrow('1000 times the size of its file');
});

it('refuses an oversized chunk of raw words too', async () => {
  const path = await writeGroups({ '/': { raw_data: unwritten(10, 437_500_000) } });
  await expect(readTable(path)).rejects.toThrow('the chunks of /raw_data take 3338 MiB');
});

it('stops at a chunk that decompresses to a gigabyte more than it declares', async () => {
  const [data] = fc.sample(fc.noBias(fc.uint8Array({ minLength: 2 ** 12, maxLength: 2 ** 12 })), {
    seed: 1,
    numRuns: 1,
  });
  const noise = Uint8Array.from(
    { length: 2 ** 21 },
    (_, at) => data[at % data.length] ^ data[at >> 12] ^ data[(at * (at >> 12)) % 4093],
  );
  const path = await writeGroups({ hits: { row: { data: noise, chunks: [noise.length], compression: 'gzip' } } });
  const bytes = readFileSync(path);
  // Noise is stored as it is, after the five bytes that begin a block.
  const start = bytes.indexOf(noise.subarray(0, 64)) - 5;
  bytes.fill(deflateRawSync(Buffer.alloc(2 ** 20), { finishFlush: constants.Z_FULL_FLUSH }), start, start + 2 ** 20);
  writeFileSync(path, bytes);
  const [table, damage] = [new Hdf5Table(await loadHdf5(), path, 'hits/row'), []];
  expect([...table.slices(damage)]).toEqual([]);
  table.close();
  expect(damage[0].message).toMatch(/row 0 .* needs more than the limit of 266 MiB of memory/);
});

it('decompresses a large chunk once', async () => {
  const data = numbers(1_000_000, (row) => row);
  const path = await writeGroups({
    hits: { row: { data, chunks: [600_000], compression: 'gzip', compression_opts: 1 } },
  });
  const hdf5 = await loadHdf5();
  const starts = [];
  const counting = Object.create(hdf5);
  counting.get_dataset_data = (...call) => starts.push(call[3][0]) && hdf5.get_dataset_data(...call);
  const table = new Hdf5Table(counting, path, 'hits/row');
  const slices = [...table.slices([])];
  table.close();
  expect(starts).toEqual([0n, 600_000n]);
  expect(slices.map(({ records }) => records.getFloat64(records.byteLength - 8, true))).toEqual(
    slices.map(({ first, count }) => first + count - 1),
  );
  expect(slices.reduce((sum, { count }) => sum + count, 0)).toBe(data.length);
});

it('refuses a virtual dataset, whose missing files would read as zeros', async () => {
  await expect(readTable(sample('hdf5', 'virtual.h5'))).rejects.toThrow('/Hits is a virtual dataset');
});
