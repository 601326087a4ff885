import { expect, test } from 'vitest';
import { liveEngine } from './live-engine.fixture.js';

test('the first start is one command from tracks', async () => {
  const { snapshot, command, untilTracks, stop } = await liveEngine({ setup: null });
  expect(await snapshot()).toMatchObject({ state: 'unconfigured', mode: 'SIMULATION', setup: { name: 'mupix-desy' } });
  await command('take-data');
  await untilTracks(100);
  expect(await stop()).toMatchObject({ run: 1, status: 'complete', endReason: 'hand', lostPackets: 0 });
});

test('a run ends after its time, with tracks', async () => {
  const { takeRun } = await liveEngine();
  const record = await takeRun({ maxDurationS: 0.3 });
  expect(record).toMatchObject({ status: 'complete', endReason: 'time' });
  expect(record.tracks).toBeGreaterThan(50);
});
