import { expect, test } from 'vitest';
import { runCommand } from '../cli/cli.fixture.js';
import { changesOf, eventually, liveEngine } from './live-engine.fixture.js';

const QUICK_RICH = { 'pipeline.finder': 'crawford', 'pipeline.trigger': 'level0', 'simulation.spill_off': '0s' };

test('after a restart, a RICH run and a telescope run each have their own events, read-backs, trends and columns', async () => {
  const first = await liveEngine();
  await first.command('take-data');
  await first.untilTracks();
  await eventually(() => first.api.trends.series.query({ run: 1 })).not.toEqual([]);
  await first.stop();
  await first.command('ramp-down');
  await first.api.setups.load.mutate({ source: { name: 'na62-rich' }, changes: changesOf(QUICK_RICH) });
  await first.command('take-data');
  await eventually(() => first.api.plots.events.query({ source: 'run/2' })).not.toEqual([]);
  await eventually(() => first.api.trends.series.query({ run: 2 })).toContainEqual(
    expect.objectContaining({ path: 'run.rings_per_event' }),
  );
  await first.stop();
  const lastShown = await first.api.control.event.query();
  await first.close();

  const { api } = await liveEngine({ setup: null, root: first.root });
  expect((await api.plots.events.query({ source: 'run/1' }))[0].kind).toBe('telescope');
  expect((await api.plots.events.query({ source: 'run/2' })).at(-1)).toEqual(lastShown);
  await expect(api.plots.events.query({ source: 'run/3' })).rejects.toThrow('no run 3');

  const readingOf = async (run, wanted) =>
    (await api.runs.get.query({ run })).readings.find(({ path }) => path === wanted)?.value;
  expect(await readingOf(1, 'hv.voltage')).toBeCloseTo(-60, 0);
  expect(await readingOf(2, 'l0tp.decisions')).toBe((await api.runs.get.query({ run: 2 })).acquisition.trigger.events);
  expect(await readingOf(2, 'l0tp.latency_p50')).toBeGreaterThan(0);

  const trended = async (run) => (await api.trends.series.query({ run })).map(({ path }) => path).join();
  expect(await trended(1)).toMatch(/hv\.voltage/);
  expect(await trended(1)).not.toMatch(/jura|rings/);
  expect(await trended(2)).not.toMatch(/hv\.|dut\.|track/);

  const columnsOf = async (search) =>
    (await api.runs.search.query({ search, pipelineColumns: true })).quantities.map(({ name }) => name);
  expect(await columnsOf('1')).toEqual(['tracks']);
  expect(await columnsOf('2')).toEqual(['events', 'condition.accepted']);
  expect((await api.runs.search.query({ search: 'events>0' })).matching).toBe(2);
  const { stdout } = await runCommand(first.root, 'runs');
  expect(stdout).toMatch(/Setup +Tracks +Events +Accepted \[%\] +MB/);
});
