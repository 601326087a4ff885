import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../test-data.fixture.js';
import { countHits } from './count-hits.js';
import { encodeEvent } from './eudaq/event.js';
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

describe('events that give no hits', () => {
  const events = [0, 1].map((trigger) =>
    encodeEvent({ description: 'Mine', trigger, blocks: [Uint8Array.of(trigger)] }),
  );
  const script = (body: string): Record<string, string> => ({
    'my.js': `const description = 'Mine', chip = 'Other';\nfunction decode(event, hit) {\n${body}\n}`,
  });

  it.each([
    ['no decoder', {}, /^\S+0.csv: 2 events of the kind "Mine" have no decoder/],
    ['no plane', script('hit(0, 1, 1)'), /^\S+0.csv: 2 hits of the sensor "Other_0" belong to no plane/],
    ['an exception', script('hit(typo)'), /^\S+0.csv: 2 events .* my.js, line 3: typo is not defined.*decoder script/],
  ])("lead the error, alone or beside a DUT's file: %s", async (_, decoders, message) => {
    const paths = scratchFiles(Buffer.concat(events), 'column,row,event\n1,1,0\n');
    for (const given of [paths, paths.slice(0, 1)]) {
      const opening = openHitFiles(given, geometry, { decoders });
      await expect(opening).rejects.toThrow(message);
      await expect(opening).rejects.not.toThrow(/recorded data|readout|needs 3 files/);
    }
  });

  it('are a problem of an inspected file if none of them can be decoded', async () => {
    const [path] = scratchFiles(Buffer.concat(events));
    const problemWith = async (body: string) => (await countHits(path, { decoders: script(body) })).problem;
    expect(await problemWith('hit(typo)')).toContain('"Mine" can be decoded');
    expect(await problemWith('if (event.trigger === 0) hit(typo)')).toBeNull();
  });
});
