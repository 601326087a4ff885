import { expect, it } from 'vitest';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { Collector } from './collector.js';
import { loadUserDecoder } from './decoders/user-decoder.js';
import { LIST_SCRIPT, listEvent, tluEvent } from './eudaq.fixture.js';
import { FLAG, parseEvent } from './event.js';
import { readEvents } from './files/files.fixture.js';

const TRIGGERS = [tluEvent(0, 1e5), tluEvent(1, 2e5), tluEvent(2, 3e5)];

function exported(ofChip: Uint8Array[]) {
  const written: Uint8Array[] = [];
  const source = { building: buildingSchema.parse({}), sources: ['tlu', 'chip'], isRelayed: false, isSampled: false };
  const collector = new Collector(source, [loadUserDecoder(LIST_SCRIPT, 'list.js')], 0, (bytes) => written.push(bytes));
  for (const event of ofChip) collector.add(parseEvent(event), 1, 0);
  for (const event of TRIGGERS) collector.add(parseEvent(event), 0, 0);
  collector.finish();
  return written;
}

it('keeps both of two frames that meet one trigger', async () => {
  const frames = [99_000n, 100_000n].map((beginNs, at) =>
    listEvent([[0, at, 0]], { timeNs: [beginNs, beginNs + 1000n] }),
  );
  const { sources } = await readEvents(exported(frames));
  expect(sources.flatMap(({ hits }) => hits)).toEqual(['0 0 0', '0 0 1']);
});

it("writes a chip's events in their order, with and without triggers, so that they read as they were sent", async () => {
  const timesNs = [[], [1e5], [1e5 + 9], [], [1e5 + 20], [1.5e5], [2e5], []];
  const ofChip = timesNs.map((times, counter) =>
    listEvent(
      times.map((timeNs) => [0, counter, 0, timeNs]),
      { counter },
    ),
  );
  const written = exported(ofChip);

  const found = written
    .map((bytes) => parseEvent(bytes))
    .flatMap((container) =>
      container.subEvents
        .filter(({ description }) => description === 'List')
        .map(({ counter }) => `${counter}:${container.has(FLAG.trigger) ? container.trigger : '-'}`),
    );
  expect(found).toEqual(['0:-', '1:0', '2:0', '3:-', '4:0', '5:-', '6:1', '7:-']);
  const byName = async (events: Uint8Array[]) =>
    (await readEvents(events)).sources.sort((a, b) => a.name.localeCompare(b.name));
  expect(await byName(written)).toEqual(await byName([...ofChip, ...TRIGGERS]));
});
