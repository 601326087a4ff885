import { beforeEach, expect, test } from 'vitest';
import { liveEngine } from './live-engine.fixture.js';
import { hurryClock } from '../runtime/clock.fixture.js';

beforeEach(hurryClock);

test('clearing moves the zero of the live plots, and the run keeps everything', async () => {
  const live = await liveEngine();
  const entries = async (source) => (await live.client.histogram({ source, id: 'hit-map/dut' })).entries;
  await expect(live.api.plots.clear.mutate()).rejects.toThrow('only during a run');
  await live.command('take-data');
  await live.untilTracks(500);
  const before = await entries('live');
  await live.api.plots.clear.mutate();
  expect((await entries('live')) + before).toBeLessThanOrEqual(await entries('run/1'));

  const { acquisition } = await live.stop();
  const { hits, maskedHits } = acquisition.summary.planes[2];
  expect(await entries('run/1')).toBe(hits - maskedHits);
  expect(await entries('live')).toBe(hits - maskedHits);
  expect(await live.api.plots.sinceClearing.query()).toBeNull();
});
