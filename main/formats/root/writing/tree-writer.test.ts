import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test-data.fixture.js';
import { countHits, readTable } from '../../binary-tables/binary-tables.fixture.js';
import { damaged, PROPERTY } from '../../eudaq/eudaq.fixture.js';
import { scratchFiles } from '../../hit-files.fixture.js';
import { openRoot, readText, readTree } from './jsroot.fixture.js';
import { TreeWriter } from './tree-writer.js';

function written(name, types, rows, provenance = {}) {
  const path = join(scratchFolder(), 'table.root');
  const columns = Object.entries(types).map(([name, type]) => ({ name, type }));
  const writer = new TreeWriter(path, name, columns);
  for (const row of rows) writer.add(row);
  writer.close({ source: 'Run 1', software: 'Beamdesk', ...provenance });
  return path;
}

it('keeps the ends of every type, and marks what has no value', async () => {
  const types = { b: '<B', s: '<H', i: '<I', S: '<h', I: '<i', L: '<q', F: '<f', D: '<d' };
  const high = [255, 65535, 2 ** 32 - 1, 32767, 2 ** 31 - 1, 2 ** 53 - 1, 2 ** 127, Math.PI];
  const low = [0, 0, 0, -32768, -(2 ** 31), -7, -0.5, -1e-300];
  const missing = [0, 0, 0, -1, -1, -1, NaN, NaN];
  const columns = await readTree(written('all', types, [high, low, high.map(() => NaN)]), 'all');
  expect(Object.values(columns)).toEqual(high.map((_, at) => [high[at], low[at], missing[at]]));
});

it.each([0, 2 ** 15, 11 * 2 ** 15 + 1])('writes %i entries', async (length) => {
  const event = Array.from({ length }, (_, entry) => 2 ** 33 + entry);
  const rows = event.map((number) => [number]);
  const path = written('t', { event: '<q' }, rows);
  const read = (await readTree(path, 't')).event;
  expect([read.length, read.findIndex((number, entry) => number !== event[entry])]).toEqual([length, -1]);
});

it('gives legal, distinct names, and keeps the provenance', async () => {
  const types = { 'a-b': '<f', 'a.b': '<f', a_b_2: '<f', '3D_Süd': '<f' };
  const source = `Run 7, 4.2 % sample, χ² ${'long '.repeat(60)}`;
  const path = written('dut-pixels', types, [[1, 2, 3, 4]], { source, planes: ['Süd', 'a,"b"'] });
  expect(await readTree(path, 'dut_pixels')).toEqual({ a_b: [1], a_b_2: [2], a_b_2_2: [3], _3D_Sud: [4] });
  expect(await readText(path, 'source')).toBe(source);
  expect(JSON.parse(await readText(path, 'planes'))).toEqual(['Süd', 'a,"b"']);
  const tree = await (await openRoot(path)).readObject('dut_pixels');
  expect(tree.fLeaves.arr[3]).toBe(tree.fBranches.arr[3].fLeaves.arr[0]);
});

const HIT_TYPES = { plane: '<B', column: '<H', row: '<H', charge: '<f', event: '<q' };
const HITS = Array.from({ length: 60 }, (_, hit) => [hit % 2, hit, 99 - hit, 1 + hit, 2 ** 33 + hit]);
const writtenHits = () => written('hits', HIT_TYPES, HITS, { planes: ['b', 'a'] });

it('reads exported hits back, by the names of their planes', async () => {
  const path = writtenHits();
  expect((await readTable(path, { planes: ['a', 'b'] })).hits).toEqual(
    HITS.map(([plane, ...hit]) => [1 - plane, ...hit]),
  );
  expect(await countHits(path)).toMatchObject({ format: 'Beamdesk ROOT', hits: { a: 30, b: 30 } });
  await expect(readTable(path, { planes: ['a', 'c'] })).rejects.toThrow('the geometry has no plane "b"');
});

it('survives a cut or corrupted file of exported hits', async () => {
  const property = fc.asyncProperty(damaged(readFileSync(writtenHits())), async ({ bytes }) => {
    const outcome = await readTable(scratchFiles(bytes), { planes: ['a', 'b'] }).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.name).toBe('InputError');
    else if (outcome.damage.length === 0) expect(outcome.hits).toHaveLength(HITS.length);
  });
  await fc.assert(property, PROPERTY);
});
