import { beforeEach, expect, test } from 'vitest';
import { eventually, liveEngine } from './live-engine.fixture.js';
import { hurryClock } from '../runtime/clock.fixture.js';

beforeEach(hurryClock);

test('the first start is one command from tracks', async () => {
  const { snapshot, command, untilTracks, stop, api } = await liveEngine({ setup: null });
  expect(await snapshot()).toMatchObject({ state: 'unconfigured', mode: 'SIMULATION', setup: { name: 'mupix-desy' } });
  await command('take-data');
  await untilTracks(100);
  expect(await stop()).toMatchObject({ run: 1, status: 'complete', endReason: 'hand', lostPackets: 0 });
  const trended = async () => (await api.trends.series.query()).map(({ path }) => path);
  await eventually(trended).toEqual(
    expect.arrayContaining(['temperature.temperature', 'stage.position', 'hv.current', 'readout.coincidence_rate']),
  );
});

test.each(['mupix-mami', 'mupix10-telescope'])('%s gives tracks', async (name) => {
  const { api, takeRun } = await liveEngine({ setup: null });
  await api.setups.load.mutate({ source: { name } });
  const record = await takeRun({ maxDurationS: 0.1 });
  expect(record).toMatchObject({ status: 'complete', endReason: 'time' });
  expect(record.tracks).toBeGreaterThan(20);
});
