import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scratchFiles } from '../../hit-files.fixture.js';
import { adeniumEvent, damaged, listEvent, PROPERTY, range, tluEvent } from '../eudaq.fixture.js';
import { encodeEvent, EudaqEvent, FLAG, wholeEvents } from '../event.js';
import { FieldReader } from '../fields.js';
import { readSources } from './files.fixture.js';

/** Its hits depend on how many events it has seen. */
const script = `const description = 'List', chip = 'pixel';
  let count = 0;
  function decode(event, hit) {
    if (++count % 50 === 0) throw new Error('every fiftieth');
    hit(4, count, 0);
    hit(9, 0, 0);
  }`;

function eventOf(trigger: number, run = 1) {
  const subEvents = [
    tluEvent(trigger, 1000 * trigger, { tags: { TRIGGER: '000011', FINE_TS0: '3', FINE_TS1: `${trigger % 9}` } }),
    adeniumEvent(trigger, { trigger, ...(trigger % 31 === 7 && { blocks: [Uint8Array.of(0, 9)] }) }),
    ...(trigger % 17 === 3 ? [] : [listEvent([], { trigger })]),
    encodeEvent({ description: 'Other', blocks: [new Uint8Array(trigger === 20 ? 5000 : 3)] }),
  ];
  return encodeEvent({ description: 'Sync', flags: FLAG.container, run, trigger, subEvents });
}

it('gives the same hits, notes and damage in small pieces, and on any number of threads', async () => {
  const runOf = (run: number) => Buffer.concat(range(120).map((trigger) => eventOf(trigger, run)));
  const paths = scratchFiles(runOf(1).subarray(0, -30), runOf(2));
  const whole = await readSources(paths, { script });
  expect(whole.sources.map(({ hits }) => hits.length)).toEqual([0, 3 * (239 - 8), 225 - 4, 0]);
  expect(whole.damage).toEqual([expect.stringContaining('119 whole events come before')]);
  expect(whole.notes.join()).toMatch(/ns after the first.*belong to no plane.*cannot be decoded.*have no decoder/);
  for (const threads of [0, 1, 3])
    expect(await readSources(paths, { script, threads, pieceBytes: 1500 })).toEqual(whole);
});

const BYTES = Buffer.concat(range(6).map((trigger) => eventOf(trigger)));

it('finds the ends of whole events where the parser does, also in damaged bytes', () => {
  const property = fc.property(damaged(BYTES), ({ bytes }) => {
    const reader = new FieldReader(bytes);
    const parsed = { end: 0, count: 0 };
    expect(() => {
      while (new EudaqEvent(reader).bytes.length > 0)
        Object.assign(parsed, { end: reader.offset, count: parsed.count + 1 });
    }).toThrow();
    expect(wholeEvents(bytes)).toEqual(parsed);
  });
  fc.assert(property, { ...PROPERTY, numRuns: 10 * PROPERTY.numRuns });
});

it('makes the same of a damaged file whatever the size of its pieces', async () => {
  const paths = scratchFiles('');
  const property = fc.asyncProperty(damaged(BYTES), async ({ bytes }) => {
    writeFileSync(paths[0], bytes);
    expect(await readSources(paths, { script, pieceBytes: 700 })).toEqual(await readSources(paths, { script }));
  });
  await fc.assert(property, { ...PROPERTY, numRuns: PROPERTY.numRuns / 2 });
});
