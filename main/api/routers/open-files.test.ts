import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { analysisOrigin } from '../../../common/review/origin.js';
import { exportRequestSchema } from '../../../common/review/review.js';
import { ringsCsv, saved, veloJson } from '../../analysis/data-files.fixture.js';
import { writeExport } from '../../campaign/export/write-export.js';
import { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { eventually } from '../../control/live-engine.fixture.js';
import { sampleData, scratchFolder } from '../../test-data.fixture.js';
import { openLocalEngine } from '../local-engine.js';

function campaign(root = scratchFolder()) {
  const folder = new CampaignFolder(root);
  const engine = openLocalEngine(folder, 'tester', { backend: 'cpu' });
  onTestFinished(() => engine.close());
  const { api } = engine;
  const open = async (request) => {
    const { id } = await api.analysis.open.mutate(request);
    await eventually(async () => (await api.analysis.get.query({ id })).status).not.toBe('running');
    return api.analysis.get.query({ id });
  };
  const exported = async (what, id) => {
    const path = join(root, `${what}.csv`);
    await writeExport(folder, exportRequestSchema.parse({ what, format: 'csv', source: `analysis/${id}` }), path);
    const [names, ...rows] = readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(','));
    return rows.map((cells) => Object.fromEntries(cells.map((cell, at) => [names[at], Number(cell)])));
  };
  return { api, open, exported };
}

const figuresOf = ({ snapshot }) => Object.fromEntries(snapshot.figures.map(({ id, value }) => [id, value]));

test('a RICH file is analysed with the settings typed, and exports its rings', async () => {
  const { api, open, exported } = campaign();
  const paths = [saved(ringsCsv([120, 150, 180]))];
  const analysis = await open({ paths, changes: [{ path: 'max_radius', value: '25cm' }] });
  expect(analysis.snapshot).toMatchObject({ pipeline: 'rich', phase: 'complete', summary: null, alarms: [] });
  expect(figuresOf(analysis)).toMatchObject({ events: 3, rings_per_event: 1, 'condition.muv3': null });
  expect(await api.analysis.settings.query({ id: 1 })).toContainEqual(
    expect.objectContaining({ path: 'max_radius', value: 250 }),
  );
  expect(await api.analysis.list.query()).toMatchObject([
    { pipeline: 'rich', events: 3, tracks: null, settings: expect.stringContaining('max_radius = 250mm') },
  ]);
  expect(await api.plots.events.query({ source: 'analysis/1' })).toHaveLength(3);
  const rings = (await exported('rings', 1)).map((ring) =>
    [ring.event_index, ring.x_mm, ring.radius_mm].map(Math.round),
  );
  expect(rings).toEqual([120, 150, 180].map((radiusMm, event) => [event, 30, radiusMm]));

  await expect(exported('tracks', 1)).rejects.toThrow('has no tracks to export. Export its rings');
  await expect(api.analysis.align.mutate({ id: 1 })).rejects.toThrow('nothing to align');
  await expect(open({ paths, align: true })).rejects.toThrow('nothing to align');
  await expect(open({ paths, changes: [{ path: 'max_radiu', value: '1mm' }] })).rejects.toThrow('max_radius');
  await expect(open({ paths, changes: [{ path: 'max_radius', value: '3V' }] })).rejects.toThrow('max_radius');
  await expect(open({ paths: [saved('plane,column,row,event\n0,1,2,3\n')] })).rejects.toThrow('Geometry');
  expect(await api.analysis.list.query()).toHaveLength(1);
});

test('real RICH events say so wherever they were analysed without their channel map', async (context) => {
  const [events, geometryPath] = ['m2egp_64events.bin', 'channel_map.csv'].map((name) =>
    sampleData(context, 'na62-rich', name),
  );
  const { open } = campaign();
  const mapped = await open({ paths: [events], geometryPath });
  expect([analysisOrigin(mapped.snapshot), figuresOf(mapped).unmapped_hits]).toEqual(['REPLAY', 4]);
  expect(analysisOrigin((await open({ paths: [events] })).snapshot)).toBe('REPLAY, no channel map');
});

test('VELO files are analysed in order, and export their tracks and vertices', async () => {
  const { open, exported } = campaign();
  const analysis = await open({ paths: [saved(veloJson(2)), saved(veloJson(8))] });
  expect(figuresOf(analysis)).toMatchObject({ events: 2, tracks: 10 });
  expect((await exported('tracks', 1)).map(({ event }) => event)).toEqual([0, 0, ...new Array(8).fill(1)]);
  expect(await exported('vertices', 1)).toMatchObject([{ event: 1, tracks: 8, z_mm: expect.closeTo(130, 0) }]);
});

test('analyze rich and analyze velo are stored, and do without a campaign that cannot be opened', async () => {
  const root = scratchFolder();
  const rings = saved(ringsCsv([120, 150]));
  const analyze = (...words) => runCommand(root, 'analyze', ...words, '--backend', 'cpu');
  const stored = await analyze('rich', rings);
  await analyze('velo', saved(veloJson(3)));
  const { api } = campaign(root);
  expect(await api.analysis.list.query()).toMatchObject([
    { pipeline: 'velo', status: 'complete', events: 1, tracks: 3 },
    { pipeline: 'rich', status: 'complete', events: 2, source: { hitPaths: [rings] } },
  ]);
  expect(await api.plots.events.query({ source: 'analysis/2' })).toMatchObject([{ kind: 'velo' }]);

  const unstored = await analyze('rich', rings, '--data', rings);
  expect(unstored).toEqual({ ...stored, stderr: expect.stringContaining('not stored in the campaign') });
});
