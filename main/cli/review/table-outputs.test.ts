import { linkSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { analysisRequestSchema } from '../../../common/review/analysis.js';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { openRoot, readText, readTree } from '../../formats/root/writing/jsroot.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand } from '../cli.fixture.js';

const SIMULATE = ['analyze', 'telescope', '--simulate', '2000', '--json'];
const rowsIn = (path) => Papa.parse(readFileSync(path, 'utf8'), { header: true, skipEmptyLines: true }).data;

it('writes the table of the pass after the alignment, which an export gives again', async () => {
  const [data, out] = [scratchFolder(), scratchFolder()];
  const [tree, csv, histograms] = ['tracks.root', 'tracks.csv', 'plots.root'].map((name) => join(out, name));
  writeFileSync(tree, 'older');
  const { status, stdout } = await runCommand(data, ...SIMULATE, '--align', '--tracks-out', tree);
  expect([status, readdirSync(out)]).toEqual([0, ['tracks.root']]);
  const { tracks, planes } = JSON.parse(stdout);
  expect(await readText(tree, 'source')).toBe('Analysis 1, SIMULATION');

  const exported = await runCommand(data, 'export', 'tracks', 'analysis/1', '--out', csv, '--json');
  expect(JSON.parse(exported.stdout).notes).toEqual([`${tracks} tracks.`]);
  const [rows, columns] = [rowsIn(csv), await readTree(tree, 'tracks')];
  expect(Object.keys(columns)).toEqual(Object.keys(rows[0]));
  expect(columns.time_ns).toEqual(rows.map(({ time_ns }) => Number(time_ns)));
  expect(columns.x_mm).toEqual(rows.map(({ x_mm }) => Math.fround(x_mm)));

  await runCommand(data, 'export', 'histograms', 'analysis/1', '--out', histograms);
  const probing = await (await openRoot(histograms)).readObject('dut/efficiency_map_denominator');
  expect(probing.fEntries).toBe(planes.find(({ name }) => name === 'dut').efficiency.total);
}, 120_000);

it('refuses a file that it cannot or must not write, before any analysis', async () => {
  const data = scratchFolder();
  writeFileSync(join(data, 'hits.csv'), 'hits');
  linkSync(join(data, 'hits.csv'), join(data, 'link.csv'));
  writeFileSync(join(data, 'gain.csv'), 'gains');
  const analyze = 'analyze telescope --geometry g.conf --geometry-out g.csv --calibration dut=gain.csv hits.csv'.split(
    ' ',
  );
  for (const [name, message] of [
    ['tracks.txt', 'extension names no format'],
    ['.', 'is a folder'],
    ['missing/tracks.csv', 'there is no folder'],
    ['link.csv', 'one of the input files'],
    ['gain.csv', 'one of the input files'],
    ['g.csv', 'another output has that name'],
  ]) {
    const refused = await runCommand(data, ...analyze, '--tracks-out', name);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect(JSON.parse((await runCommand(data, 'analyses', '--json')).stdout)).toEqual([]);
  const failed = await runCommand(data, ...analyze, '--tracks-out', 'tracks.csv');
  expect([failed.status, readdirSync(data).filter((name) => /tracks|export/.test(name))]).toEqual([2, []]);
}, 120_000);

it('has a running engine write the table, which replaces no file and leaves none of a stopped analysis', async () => {
  const { api, root } = await liveEngine();
  const out = scratchFolder();
  const path = join(out, 'tracks.csv');
  const { stdout } = await runCommand(root, ...SIMULATE, '--tracks-out', path);
  expect(rowsIn(path)).toHaveLength(JSON.parse(stdout).tracks);
  expect((await api.analysis.get.query({ id: 1 })).request).not.toHaveProperty('tableFiles');

  const source = { kind: 'simulation', particles: 1e9 };
  const start = (tracks) => api.analysis.start.mutate(analysisRequestSchema.parse({ source, tableFiles: { tracks } }));
  const snapshotOf = async ({ id }) => (await api.analysis.get.query({ id })).snapshot;
  const refused = await start(path);
  await eventually(async () => (await snapshotOf(refused)).error?.message).toMatch('cannot be created');
  const endless = await start(join(out, 'endless.root'));
  await eventually(async () => (await snapshotOf(endless)).phase).toBe('tracking');
  await api.analysis.stop.mutate(endless);
  expect(readdirSync(out)).toEqual(['tracks.csv']);
  expect(rowsIn(path)).toHaveLength(JSON.parse(stdout).tracks);
}, 120_000);
