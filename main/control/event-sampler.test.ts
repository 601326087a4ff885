import { expect, test } from 'vitest';
import { EventSampler } from './event-sampler.js';

/** The times of the events kept of a run, in which the latest event at each moment is `latestAt` it. */
async function keptOf(durationS, latestAt) {
  let [nowS, asked] = [0, 0];
  const sampler = new EventSampler(async () => (asked++, latestAt(nowS)));
  for (; nowS < durationS; nowS += 0.25) {
    sampler.sampleIfDue(nowS);
    await null;
  }
  return { timesS: (await sampler.finish()).map(({ atS }) => atS), asked };
}

test("an hour's run keeps a few events from its start to its end, and is seldom asked", async () => {
  const { timesS, asked } = await keptOf(3600, (atS) => ({ kind: 'test', atS }));
  expect(timesS.length).toBeLessThanOrEqual(8);
  expect([timesS[0], timesS.at(-1)]).toEqual([0, 3600]);
  expect(new Set(timesS.map((atS) => Math.floor(atS / 901)))).toEqual(new Set([0, 1, 2, 3]));
  expect(asked).toBeLessThan(60);
});

test('an event is kept once, however long it stays the latest', async () => {
  expect((await keptOf(60, (atS) => (atS < 20 ? null : { kind: 'test', atS: 20 }))).timesS).toEqual([20]);
});
