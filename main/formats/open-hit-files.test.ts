import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { scratchFolder } from '../test-data.fixture.js';
import { planesNamed, scratchFiles } from './hit-files.fixture.js';
import { openHitFiles } from './open-hit-files.js';

const geometry = planesNamed('a', 'b', 'c');
const csv = `plane,column,row,event\n${'a,1,2,3\n'.repeat(20_000)}`;

it.each([
  ['a missing file', () => ['nowhere.csv'], /nowhere.csv: no such file/],
  ['a folder', () => [scratchFolder()], /is a folder/],
  ['an empty file', () => scratchFiles(''), /0.csv: the file is empty/],
  ['a compressed file', () => scratchFiles(gzipSync(csv)), /gzip. Unpack/],
  ['unknown bytes', () => scratchFiles(Buffer.from([1, 0, 0, 0, 7])), /unknown file format/],
  ['a file given twice', () => scratchFiles(csv).flatMap((path) => [path, path]), /given twice/],
])('refuses %s', async (_, paths, message) => {
  await expect(openHitFiles(paths(), geometry)).rejects.toThrow(message);
});

it('reports rising progress that ends at 1', async () => {
  const fractions: number[] = [];
  (await openHitFiles(scratchFiles(csv), geometry, { onProgress: (fraction) => fractions.push(fraction) })).close();
  expect(fractions[0]).toBeLessThan(0.5);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect(fractions.at(-1)).toBe(1);
});

it('lets the event loop cancel it', async () => {
  const controller = new AbortController();
  setImmediate(() => controller.abort(new Error('cancelled')));
  await expect(openHitFiles(scratchFiles(csv), geometry, { signal: controller.signal })).rejects.toThrow('cancelled');
});
