import { expect, test } from 'vitest';
import { liveEngine } from '../control/live-engine.fixture.js';
import { EventLinkWriter } from '../formats/event-link.js';
import { overEventLink } from './event-link-builder.js';

test('packets of several datagrams are joined, and one that lacks a part is counted', () => {
  const got = [];
  const inner = { accept: ({ bytes }) => got.push([bytes.length, bytes.at(-1)]), accounts: () => [] };
  const builder = overEventLink({ createBuilder: () => inner }).createBuilder();
  const writer = new EventLinkWriter(1);
  const datagrams = [20_000, 20_000, 20_000, 8, 9000].flatMap((length, packet) => [
    ...writer.datagrams(new Uint8Array(length).fill(packet), 0),
  ]);
  // The second packet loses its end and the third its start, so that their other parts would fit together.
  datagrams.splice(5, 3, new Uint8Array(3));
  for (const bytes of datagrams) builder.accept({ bytes, link: 0, arrivalMs: 0 });
  expect(got).toEqual([
    [20_000, 0],
    [8, 3],
    [9000, 4],
  ]);
  expect(builder.accounts()[0]).toMatchObject({
    received: 10,
    passed: 6,
    dropped: { malformed: 1, 'another part is missing': 3 },
  });
});

test.each(['hit-count', 'na62-chod'])('the preset %s decides every event that its source sends', async (name) => {
  const engine = await liveEngine({ setup: null });
  await engine.api.setups.load.mutate({ source: { name }, changes: [{ path: 'run.drain_timeout', value: '20s' }] });
  const { status, acquisition } = await engine.takeRun();
  const [events, passed] = acquisition.figures.map(({ value }) => value);
  expect([status, events]).toEqual(['complete', (await engine.truth()).particles]);
  expect(passed).toBeGreaterThan(0);
  expect(passed).toBeLessThan(events);
});

test('with recording off, a run says so and is still complete', async () => {
  const engine = await liveEngine({ setup: null });
  await engine.api.setups.load.mutate({
    source: { name: 'hit-count' },
    changes: [{ path: 'recording.keep', value: 'nothing' }],
  });
  const { status, acquisition } = await engine.takeRun();
  const [{ sent, recorded, unrecorded }] = acquisition.sources;
  expect([status, recorded, unrecorded]).toEqual(['complete', 0, sent]);
  expect(acquisition.conditions.map(({ code }) => code)).toEqual(['recording-off']);
});
