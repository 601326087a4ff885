import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { readPackets } from '../../formats/raw/read-run.js';
import { releasedCampaign, RELEASES } from './releases.fixture.js';

test.each(RELEASES)('the campaign in %s opens whole, replays, and goes on', async (release) => {
  const root = releasedCampaign(release);
  const { api, engine, takeRun } = await liveEngine({ setup: null, root });
  const answers = JSON.parse(readFileSync(join(root, 'answers.json'), 'utf8'));
  expect(answers).not.toEqual([]);
  for (const { route, input, answer } of answers) {
    const [router, procedure] = route.split('.');
    expect(await api[router][procedure].query(input), route).toMatchObject(answer);
  }

  const { quantities } = await api.runs.search.query({ search: '1', pipelineColumns: true });
  expect(quantities.map(({ name }) => name)).toEqual(['tracks']);
  expect((await api.plots.events.query({ source: 'run/1' })).length === 0).toBe(release === '0.1.0.zip');

  const runs = await api.runs.list.query();
  expect(runs).not.toEqual([]);
  for (const { files, packets } of runs) expect([...readPackets(join(root, files[0]))].length).toBe(packets);
  const { acquisition, files } = await api.runs.get.query({ run: 1 });
  const { bins } = await engine.services.runs.histogram(1, 'hit-map/dut');
  expect(bins.reduce((sum, count) => sum + count)).toBe(acquisition.summary.planes[2].hits);
  expect((await api.analysis.get.query({ id: 1 })).snapshot.phase).toBe('complete');

  const { id } = await api.analysis.start.mutate({ source: { kind: 'run', rawPath: join(root, files[0]) } });
  const replayed = async () => (await api.analysis.get.query({ id })).snapshot;
  await eventually(async () => (await replayed()).phase).toBe('complete');
  const hitsOf = ({ summary }) => summary.planes.map(({ hits }) => hits);
  expect(hitsOf(await replayed())).toEqual(hitsOf(acquisition));
  expect(await api.plots.events.query({ source: `analysis/${id}` })).toHaveLength(8);

  await api.setups.load.mutate({ source: { version: 1 } });
  const taken = await takeRun();
  expect(taken.run).toBe(runs[0].run + 1);
  const { planes } = (await api.runs.get.query({ run: taken.run })).acquisition.summary;
  expect(planes[2].dut.regions).toEqual([]);
  const changes = [{ path: 'dut.threshold', value: '0.74V' }];
  const { differences } = await api.parameters.set.mutate({ changes });
  expect(differences.map(({ path }) => path).filter((path) => /^(pipeline|dut)\./.test(path))).toEqual([
    'dut.threshold',
  ]);
});
