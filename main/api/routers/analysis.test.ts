import { expect, test } from 'vitest';
import { simulationRequest } from '../../control/analyses/fake-job.fixture.js';
import { sleepMs } from '../../runtime/clock.js';
import { servedCampaign } from '../served-campaign.fixture.js';

const eventually = (read) => expect.poll(read, { timeout: 60_000 });

async function startedAnalysis() {
  const served = await servedCampaign();
  const { analysis } = served.client.api;
  await analysis.start.mutate(simulationRequest);
  return { ...served, analysis };
}

test('a watcher follows an analysis, and may start the next as soon as it sees the end', async () => {
  const { client, jobs } = await servedCampaign();
  const { analysis } = client.api;
  const seen = [];
  analysis.watch.subscribe(undefined, { onData: (current) => seen.push(current) });
  await eventually(() => seen).toEqual([null]);
  await analysis.start.mutate(simulationRequest);
  jobs[0].report({ phase: 'tracking', progress: 0.5 });
  await eventually(() => seen.at(-1)).toMatchObject({ id: 1, request: simulationRequest, snapshot: { progress: 0.5 } });
  await expect(analysis.start.mutate(simulationRequest)).rejects.toThrow('Analysis 1 is still running');

  jobs[0].end();
  await eventually(() => seen.at(-1).snapshot.phase).toBe('complete');
  expect(await analysis.start.mutate(simulationRequest)).toEqual({ id: 2 });
  expect((await analysis.list.query()).map(({ status }) => status)).toEqual(['running', 'complete']);
});

test('align goes to the running analysis, or repeats one that has ended', async () => {
  const { analysis, jobs } = await startedAnalysis();
  expect(await analysis.align.mutate({ method: 'least-squares' })).toEqual({ id: 1 });
  expect(jobs[0].alignments).toEqual(['least-squares']);
  await analysis.stop.mutate();
  expect(await analysis.align.mutate({ method: 'residual-means' })).toEqual({ id: 2 });
  expect(jobs[1].request).toEqual({ ...jobs[0].request, id: 2, align: true, alignmentMethod: 'residual-means' });
});

test('a replay can be aligned before it has read its run', async () => {
  const { client, jobs } = await servedCampaign();
  const { analysis } = client.api;
  await analysis.start.mutate({ source: { kind: 'run', rawPath: 'run.mcap' } });
  expect(await analysis.align.mutate({})).toEqual({ id: 1 });
  expect(jobs[0].alignments).toEqual(['least-squares']);
});

test('an analysis that has ended but is still being stored is repeated for an alignment', async () => {
  const { engine, jobs } = await startedAnalysis();
  jobs[0].end();
  expect(await engine.reanalyses.align('least-squares')).toEqual({ id: 2 });
  expect(jobs[1].request.align).toBe(true);
});

test('stopping by id spares another analysis', async () => {
  const { analysis } = await startedAnalysis();
  await analysis.stop.mutate({ id: 7 });
  expect(await analysis.get.query({ id: 1 })).toMatchObject({ status: 'running' });
});

test('a thread that ends without a result is stored as failed', async () => {
  const { analysis, jobs } = await startedAnalysis();
  jobs[0].exit();
  await eventually(() => analysis.get.query({ id: 1 })).toMatchObject({ status: 'failed' });
});

test('mistakes are refused with a reason', async () => {
  const { client } = await servedCampaign();
  const { analysis } = client.api;
  await expect(analysis.start.mutate({ ...simulationRequest, algin: true })).rejects.toThrow(/key: "algin"/);
  await expect(analysis.get.query({ id: 9 })).rejects.toMatchObject({ data: { code: 'NOT_FOUND' } });
  await expect(analysis.align.mutate({})).rejects.toThrow('nothing to align');
  await expect(client.histogram({ source: 'analysis/9', id: 'all' })).rejects.toThrow('no histogram');
  await expect(client.histogram({ source: 'analysis/9', id: 'all', xMin: 2, xMax: 1 })).rejects.toThrow('minimum');
});

test('histograms are cropped, rebinned and fitted, live and stored alike', async () => {
  const { analysis, client } = await startedAnalysis();
  const fetchAll = () =>
    Promise.all([
      client.histogram({ source: 'analysis/1', id: 'residual/α 1', xBins: 10, xMin: -20, xMax: 20 }),
      client.histogram({ source: 'analysis/1', id: 'matched', xBins: 2, yBins: 2 }),
      analysis.histograms.query({ id: 1 }),
    ]);
  const live = await fetchAll();
  const [residual, map] = live;
  expect(residual.x).toMatchObject({ bins: 10, min: -20, max: 20 });
  expect(residual.moments.mean).toBeCloseTo(5, 1);
  expect(residual.core.sigma).toBeCloseTo(10, 1);
  expect(residual.core.amplitude / 4000).toBeCloseTo(1, 2);
  expect([...map.bins]).toEqual([0, 0, 3, 0]);
  expect([...map.denominator]).toEqual([0, 0, 2 ** 40 + 1, 0]);

  await analysis.stop.mutate();
  await analysis.start.mutate(simulationRequest);
  expect(await fetchAll()).toEqual(live);
});

test('an analysis is never complete with the numbers of its course', async () => {
  const { client, jobs, engine } = await servedCampaign();
  const { id } = await client.api.analysis.start.mutate(simulationRequest);
  jobs[0].end();
  const seen = new Set();
  while (engine.analyses.running) {
    // The database process commits while this thread cannot hear of it.
    sleepMs(30);
    const { status, snapshot } = engine.analyses.get(id);
    seen.add(`${status}, ${snapshot.phase}`);
    await new Promise((resolve) => setImmediate(resolve));
  }
  expect([...seen]).toEqual(['running, reading']);
  expect(engine.analyses.get(id)).toMatchObject({ status: 'complete', snapshot: { phase: 'complete' } });
  await expect(
    client.api.analysis.start.mutate({ source: { kind: 'files', hitPaths: ['a.csv'] } }),
  ).rejects.toMatchObject({
    data: { code: 'BAD_REQUEST' },
  });
});
