import { expect, test } from 'vitest';
import { connect, servedCampaign } from '../../api/served-campaign.fixture.js';
import { eventually } from '../live-engine.fixture.js';
import { enterRuns } from '../../../bench/console/made-up-runs.js';
import { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { scratchFolder } from '../../test-data.fixture.js';

async function campaignOfRuns() {
  const folder = new CampaignFolder(scratchFolder());
  enterRuns(folder, { runs: 4, runsPerSetup: 4 });
  const served = await servedCampaign({ folder });
  served.engine.stored.rawPathOf = (run) => `${folder.raw}/${run}.mcap`;
  return served;
}

test('queued re-analyses go on without the client that asked, and end at the first failure', async () => {
  const { client, address, jobs } = await campaignOfRuns();
  const changes = [{ path: 'time_window', value: '80ns' }];
  await expect(client.api.runs.queueReanalyses.mutate({ runs: [1, 9] })).rejects.toThrow('no run 9');
  expect(await client.api.runs.queueReanalyses.mutate({ runs: [1, 2, 3, 4], changes })).toEqual({ id: 1 });
  client.close();

  const { runs, log } = connect(address).api;
  expect(await runs.reanalysisQueue.query()).toEqual({ current: 1, waiting: [2, 3, 4], done: 0, problem: null });
  jobs[0].end({ phase: 'complete' });
  await eventually(() => jobs.length).toBe(2);
  expect(await runs.reanalyses.query({ run: 2 })).toMatchObject([{ description: 'time_window = 80ns' }]);
  jobs[1].end({ phase: 'failed', error: { message: 'The file is damaged.', isInput: true } });
  const problem = 'Run 2: The file is damaged. Not re-analysed: runs 3, 4.';
  await eventually(() => runs.reanalysisQueue.query()).toEqual({ current: null, waiting: [], done: 1, problem });
  expect(await log.list.query({ search: problem })).toHaveLength(1);
});

test("a comment does not replace a colleague's that its author has not seen", async () => {
  const { runs } = (await campaignOfRuns()).client.api;
  const comment = (text, replacesComment) => runs.tag.mutate({ runs: [1], comment: text, replacesComment });
  await comment('beam off', '');
  await expect(comment('fine', '')).rejects.toMatchObject({
    message: expect.stringContaining('"beam off"'),
    data: { code: 'CONFLICT' },
  });
  await comment('beam off, then fine', 'beam off');
  expect((await runs.search.query({ search: '1' })).rows[0].comment).toBe('beam off, then fine');
});

test('a re-analysis that is aligned stays with its run, and with its cuts', async () => {
  const { client, jobs } = await campaignOfRuns();
  const { runs, analysis } = client.api;
  const changes = [
    { path: 'time_window', value: '80ns' },
    { path: 'misalignment', value: '1mm' },
  ];
  const end = async (id) => {
    jobs[id - 1].end({ phase: 'complete' });
    await eventually(async () => (await analysis.get.query({ id })).snapshot.phase).toBe('complete');
  };
  await end((await runs.reanalyze.mutate({ run: 2, changes })).id);
  await end((await runs.reanalyze.mutate({ run: 3 })).id);

  await end((await analysis.align.mutate({ id: 1 })).id);
  expect(jobs[2].request).toMatchObject({
    align: true,
    source: { run: 2, settings: { timeWindowNs: 80, misalignmentUm: 0 } },
  });
  expect((await runs.reanalyses.query({ run: 2 })).map(({ description }) => description)).toEqual([
    'time_window = 80ns; misalignment = 1000um',
    'time_window = 80ns; misalignment = 0um; aligned anew',
  ]);

  const { id } = await runs.reanalyze.mutate({ run: 4 });
  expect(await analysis.align.mutate({})).toEqual({ id });
  expect(await runs.reanalyses.query({ run: 4 })).toMatchObject([{ id, description: 'aligned anew' }]);
});
