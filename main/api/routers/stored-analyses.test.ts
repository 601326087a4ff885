import { expect, test } from 'vitest';
import { MAX_SAMPLE_EVENTS_B } from '../../campaign/store/sample-event-table.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { simulationRequest } from '../../control/analyses/fake-job.fixture.js';
import { servedCampaign } from '../served-campaign.fixture.js';

/** An analysis for each phase, which ends in it with these sample events. */
async function campaignOf(phases, events = [{ kind: 'test' }]) {
  const served = await servedCampaign();
  const { analysis } = served.client.api;
  for (const phase of phases) {
    const { id } = await analysis.start.mutate(simulationRequest);
    Object.assign(served.jobs.at(-1), { events }).end({ phase });
    await expect.poll(async () => (await analysis.get.query({ id })).snapshot.phase, { timeout: 60_000 }).toBe(phase);
  }
  return { ...served, analysis, ids: async () => (await analysis.list.query()).map(({ id }) => id) };
}

test('a failed re-analysis is removed with its link to its run, and its number is not used again', async () => {
  const { engine, client, analysis, ids, close, folder } = await campaignOf(['complete', 'failed']);
  engine.stored.noteReanalysis(2, 5, 'as recorded');
  expect(await client.api.runs.reanalyses.query({ run: 5 })).toHaveLength(1);
  await analysis.remove.mutate({ id: 2 });
  expect(await ids()).toEqual([1]);
  expect(engine.analyses.current).toBeNull();
  expect(await client.api.runs.reanalyses.query({ run: 5 })).toEqual([]);
  await expect(client.api.plots.events.query({ source: 'analysis/2' })).rejects.toThrow('no analysis 2');
  await close();
  const { api } = (await servedCampaign({ folder })).client;
  expect(await api.analysis.start.mutate(simulationRequest)).toEqual({ id: 3 });
});

test('results, and an analysis that runs, cannot be removed', async () => {
  const { analysis, ids } = await campaignOf(['complete', 'stopped']);
  await analysis.start.mutate(simulationRequest);
  for (const id of [1, 2, 3])
    await expect(analysis.remove.mutate({ id })).rejects.toThrow('Only failed and interrupted');
  await expect(analysis.remove.mutate({ id: 4 })).rejects.toThrow('no analysis 4');
  expect(await ids()).toEqual([3, 2, 1]);
});

test('the command removes all that it is given, or nothing', async () => {
  const { folder, close } = await campaignOf(['failed', 'complete', 'failed']);
  await close();
  const refused = await runCommand(folder.root, 'analyses', 'remove', '1', '2');
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('analysis 2: it is complete') });
  const { stdout } = await runCommand(folder.root, 'analyses', 'remove', '1', '3', '--json');
  expect(JSON.parse(stdout)).toEqual({ removed: [1, 3] });
  const { api } = (await servedCampaign({ folder })).client;
  expect((await api.analysis.list.query()).map(({ id }) => id)).toEqual([2]);
});

test('the sample events of an analysis are stored, but for one that finds no room', async () => {
  const half = 'x'.repeat(MAX_SAMPLE_EVENTS_B / 2);
  const events = [half, half, ''].map((hits, id) => ({ kind: 'test', id, hits }));
  const { client } = await campaignOf(['complete', 'complete'], events);
  expect((await client.api.plots.events.query({ source: 'analysis/1' })).map(({ id }) => id)).toEqual([0, 2]);
});
