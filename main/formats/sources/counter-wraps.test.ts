import fc from 'fast-check';
import { expect, it } from 'vitest';
import { planesNamed, readHits, scratchFiles } from '../hit-files.fixture.js';

const geometry = planesNamed('a', 'b', 'c');
const EVENTS = 1500;
/** Each hit's column is its true event number. */
const rows = Array.from({ length: EVENTS }, (_, event) => [0, 1, 2].map((plane) => ({ plane, event }))).flat();

async function read(ordered, written = (event) => event) {
  const lines = ordered.map(({ plane, event }) => `${written(event)},${plane},${event},0\n`);
  const { hits, notes } = await readHits(scratchFiles(`event,plane,column,row\n${lines.join('')}`), geometry);
  return { notes, shifts: new Set(hits.map(({ time, column }) => time - column)) };
}

it.each([
  ['by event', rows],
  ['by plane', rows.toSorted((a, b) => a.plane - b.plane)],
  [
    'with one plane a little late',
    rows.toSorted((a, b) => a.event + (a.plane === 1 ? 3 : 0) - b.event - (b.plane === 1 ? 3 : 0)),
  ],
])('counts on through the wraps of a file that is sorted %s', async (_, ordered) => {
  const property = fc.asyncProperty(fc.integer({ min: 6, max: 10 }), fc.nat(60), async (bits, start) => {
    const { notes, shifts } = await read(ordered, (event) => (event + start) % 2 ** bits);
    expect([...shifts]).toEqual([start]);
    expect(notes).toContain(`at ${2 ** bits}`);
  });
  await fc.assert(property, { seed: 16, numRuns: 6 });
});

it('keeps two runs in one file apart, and refuses them where the planes take turns', async () => {
  const { notes, shifts } = await read(rows, (event) => event % 600);
  expect([[...shifts], notes]).toEqual([[0], expect.stringContaining('starts again 2 times, first from 599 to 0')]);
  const byPlane = rows.toSorted((a, b) => a.plane - b.plane);
  await expect(read(byPlane, (event) => event % 600)).rejects.toThrow('Keep one run to a file');
});

it.each([
  ['reversed', rows.toReversed()],
  ['by plane', rows.toSorted((a, b) => a.plane - b.plane)],
  [
    'by plane in chunks',
    rows.toSorted((a, b) => Math.floor(a.event / 500) - Math.floor(b.event / 500) || a.plane - b.plane),
  ],
  ['as text', rows.toSorted((a, b) => String(a.event).localeCompare(String(b.event)))],
  ['with its halves swapped', [...rows.slice(2100), ...rows.slice(0, 2100)]],
  ['shuffled', rows.map((_, at) => rows[(at * 1999) % rows.length])],
])('sees no wrap in a file that is merely sorted %s', async (_, ordered) => {
  expect(await read(ordered)).toEqual({ notes: '', shifts: new Set([0]) });
});
