import { expect, it } from 'vitest';
import { readSources } from '../decoder.fixture.js';
import { scratchFiles } from '../hit-files.fixture.js';
import { heartbeat, pixelWord, timepix3Bundle } from '../timepix3/timepix3.fixture.js';
import { adeniumEvent, sixPlanes } from './eudaq.fixture.js';
import { encodeEvent, nameHash } from './event.js';

/** Producer k has one hit, in column k. Gives their planes in that order. */
async function timepix3Planes(producers: readonly (number | string)[], names: readonly string[]) {
  const events = producers.map((id, column) =>
    timepix3Bundle(typeof id === 'number' ? id : nameHash(`Producer.${id}`), [
      ...heartbeat(0),
      pixelWord(column, 0, 9),
    ]),
  );
  const six = sixPlanes(256, 256, (index) => names[index] ?? 'unused');
  const geometry = { ...six, planes: six.planes.slice(0, names.length) };
  const { hits, notes } = await readSources(scratchFiles(Buffer.concat(events)), geometry);
  return { planes: hits.map(({ plane }) => plane), notes };
}

it.for([
  ['by their EUDAQ_ID', [7, 2], ['Timepix3_2', 'Timepix3_7'], ['Timepix3_7', 'Timepix3_2']],
  ['by their names', ['back', 'front'], ['front', 'back'], ['back', 'front']],
  ['whatever its EUDAQ_ID, if there is only one', [7], ['other', 'Timepix3_0'], ['Timepix3_0']],
] as const)('gives Timepix3 producers their planes %s', async ([, producers, names, planes]) => {
  expect(await timepix3Planes(producers, names)).toEqual({ planes, notes: '' });
});

it('says so if Timepix3 producers share a plane, or one has none', async () => {
  expect((await timepix3Planes(['a', 'b'], ['c', 'd'])).notes).toMatch(/\(2\) all go to the plane "c"/);
  expect((await timepix3Planes([1, 2], ['c', 'd'])).notes).toMatch(/"Timepix3_2" belong to no plane/);
});

it("keeps an ALPIDE's hits off Adenium planes, which have its matrix", async () => {
  const block = Buffer.from('aaaaaaaa000000000000000000000000a000d04200b0ffffbbbbbbbb', 'hex');
  const events = [adeniumEvent(5, { trigger: 0 }), encodeEvent({ description: 'ALPIDE_plane_0', blocks: [block] })];
  const geometry = sixPlanes(1024, 512, (index) => `Adenium_${index}`);
  const { hits, notes } = await readSources(scratchFiles(Buffer.concat(events)), geometry);
  expect(hits.map(({ column }) => column)).toEqual([5, 5, 5]);
  expect(notes).toContain('1 hits of the sensor "ALPIDE_0" belong to no plane');
});
