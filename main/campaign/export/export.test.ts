import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { exportRequestSchema } from '../../../common/review/review.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { openHdf5 } from '../../formats/columns/column-file.js';
import { readGeometry, writeGeometry } from '../../formats/corryvreckan/geometry.js';
import { planesNamed } from '../../formats/hit-files.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { writeExport } from './write-export.js';

const rowsIn = (path) => Papa.parse(readFileSync(path, 'utf8'), { header: true, skipEmptyLines: true }).data;
const countsOf = ({ tracks, planes }) => [
  tracks,
  ...planes.map(({ hits, clusters, efficiency }) => [hits, clusters, efficiency.matched, efficiency.total]),
];

/** A campaign with one recorded run. */
async function recorded() {
  const engine = await liveEngine({ changes: { 'pipeline.misalignment': '1mm' } });
  await engine.command('take-data');
  await engine.untilTracks(100);
  const record = await engine.stop();
  const out = scratchFolder();
  const { api } = engine;
  const exported = async (name, request) => {
    const format = name.split('.').at(-1);
    await writeExport(
      engine.folder,
      exportRequestSchema.parse({ source: 'run/1', format, ...request }),
      join(out, name),
    );
    return join(out, name);
  };
  const ended = async ({ id }) => {
    await eventually(async () => (await api.analysis.get.query({ id })).snapshot.phase).toMatch(/complete|failed/);
    return (await api.analysis.get.query({ id })).snapshot;
  };
  const http = (path, init = {}, token = engine.address.token) =>
    fetch(engine.address.url + path, { ...init, headers: { Authorization: `Bearer ${token}` } });
  return { ...engine, record, out, exported, ended, http };
}

it('re-analyses a run beside its result, and exports what gives that analysis again', async () => {
  const { api, record, out, exported, ended, root } = await recorded();
  const online = record.acquisition.summary;
  writeFileSync(join(out, 'mask.txt'), Array.from({ length: 16 }, (_, column) => `c ${column}\n`).join('') + 'c 32');
  const changes = [{ path: 'time_window', value: '0.15us' }];
  const masked = await ended(
    await api.runs.reanalyze.mutate({ run: 1, maskFiles: { plane1: join(out, 'mask.txt') }, changes }),
  );
  expect(masked.notes).toContainEqual(expect.stringContaining('mask.txt, line 17: "c 32" is outside'));
  expect(masked.summary.tracks).toBeGreaterThan(0);
  expect(masked.summary.tracks).toBeLessThan(online.tracks);
  expect(await api.runs.get.query({ run: 1 })).toEqual(record);
  expect(await api.runs.reanalyses.query({ run: 1 })).toMatchObject([
    { description: 'plane1 mask mask.txt; time_window = 150ns' },
  ]);
  const plotted = async (results) => (await api.runs.series.query({ y: 'tracks', results })).points[0].y;
  expect([await plotted('online'), await plotted('reanalysed')]).toEqual([online.tracks, masked.summary.tracks]);

  const source = 'analysis/1';
  const geometryPath = await exported('g.conf', { what: 'geometry', source });
  const settings = { momentumGeV: 4, timeWindowNs: 150, misalignmentUm: 1000 };
  const hitPaths = [await exported('hits.h5', { what: 'hits', source })];
  const fromHdf5 = await ended(
    await api.analysis.start.mutate({ source: { kind: 'files', geometryPath, hitPaths }, settings }),
  );
  expect(fromHdf5.error).toBeNull();
  expect(countsOf(fromHdf5.summary)).toEqual(countsOf(masked.summary));
  const flags = [
    '--geometry',
    geometryPath,
    '--momentum',
    '4GeV',
    '--time-window',
    '150ns',
    '--set',
    'misalignment=1mm',
  ];
  const csv = await exported('hits.csv', { what: 'hits', source });
  const fromCsv = await runCommand(root, 'analyze', 'telescope', '--json', ...flags, csv);
  expect(countsOf(JSON.parse(fromCsv.stdout))).toEqual(countsOf(masked.summary));

  const tracks = rowsIn(await exported('tracks.csv', { what: 'tracks', source }));
  expect(tracks).toHaveLength(masked.summary.tracks);
  expect(rowsIn(await exported('again.csv', { what: 'tracks', source: 'analysis/2' }))).toEqual(tracks);
  expect(tracks).not.toEqual([]);
  // The masked half of plane1 lies at negative x.
  expect(tracks.every((track) => Number(track.plane1_x_mm) > 0)).toBe(true);
  const file = await openHdf5(await exported('tracks.h5', { what: 'tracks' }), 'r');
  expect(file.get('tracks/chi2').shape).toEqual([online.tracks]);
  file.close();

  const moved = readFileSync(geometryPath, 'utf8').replace(/(\[dut\][^[]*position = )0mm/, '$10.05mm');
  writeFileSync(geometryPath, moved);
  const shifted = await ended(
    await api.runs.reanalyze.mutate({
      run: 1,
      geometryFrom: geometryPath,
      changes: [{ path: 'misalignment', value: '1mm' }],
    }),
  );
  expect(shifted.summary.tracks).toBe(online.tracks);
  const meanUm = (summary) => summary.planes[2].residual.meanUm[0];
  expect(Math.abs(Math.abs(meanUm(shifted.summary) - meanUm(online)) - 50)).toBeLessThan(10);

  for (const [request, message] of [
    [{ changes: [{ path: 'dut.threshold', value: '0.7V' }] }, 'cannot change this'],
    [{ changes: [{ path: 'time_windw', value: '5ns' }] }, 'pipeline.time_window'],
    [{ geometryFrom: 'alignment/9' }, 'there is none'],
    [{ maskFiles: { dot: 'x' } }, 'no plane "dot"'],
  ]) {
    await expect(api.runs.reanalyze.mutate({ run: 1, ...request })).rejects.toThrow(message);
  }
}, 180_000);

it('exports tables, histograms and plots, by command and over HTTP', async () => {
  const { api, record, exported, http, root } = await recorded();
  const comment = '=HYPERLINK("x","<b>y</b>")';
  await api.runs.tag.mutate({ runs: [1], tag: 'good', comment });
  const [row] = rowsIn(await exported('runs.csv', { what: 'runs', source: undefined }));
  expect(row).toMatchObject({ run: '1', tag: 'good', comment: `'${comment}`, tracks: String(record.tracks) });
  expect(await (await http('/export?what=runs&format=json')).json()).toMatchObject([{ comment }]);

  await api.logbook.add.mutate({ text: '@SUM(A1)\n<script>', run: 1 });
  expect(rowsIn(await exported('notes.csv', { what: 'notes' }))).toMatchObject([
    { run: '1', text: "'@SUM(A1)\n<script>" },
  ]);
  expect((await api.runs.search.query({ search: '<SCRIPT>' })).matching).toBe(1);

  const bins = rowsIn(await exported('map.csv', { what: 'histograms', id: 'hit-map/dut' }));
  expect(bins.reduce((sum, { count }) => sum + Number(count), 0)).toBe(record.acquisition.summary.planes[2].hits);
  expect(readFileSync(await exported('e.svg', { what: 'plot', id: 'efficiency-map/dut' }), 'utf8')).toContain(
    'edge cut',
  );
  expect(readFileSync(await exported('map.png', { what: 'plot', id: 'hit-map/dut' })).toString('latin1', 1, 4)).toBe(
    'PNG',
  );
  await expect(exported('x.svg', { what: 'plot', id: 'hitmap/dut' })).rejects.toThrow('Try hit-map/dut');

  const zip = await http('/export?what=geometry&format=zip&source=run/1');
  expect(Object.keys(unzipSync(new Uint8Array(await zip.arrayBuffer())))).toContain('run-1-geometry.conf');
  expect((await http('/export?what=runs&format=csv', {}, 'wrong')).status).toBe(401);

  const target = scratchFolder();
  const command = () => runCommand(root, 'export', 'geometry', '1', '--out', target);
  expect((await command()).status).toBe(0);
  expect(readGeometry(join(target, 'run-1-geometry.conf')).planes).toHaveLength(4);
  expect(await command()).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') });
  expect(readdirSync(target)).toEqual(['run-1-geometry.conf']);

  rmSync(join(root, record.files[0]));
  const missing = await http('/export?what=hits&format=csv&source=run/1');
  expect([missing.status, await missing.text()]).toEqual([400, expect.stringContaining('is missing')]);

  const upload = (name, token = undefined) =>
    http(`/upload?folder=a&name=${encodeURIComponent(name)}`, { method: 'POST', body: 'hits' }, token);
  expect(readFileSync(await (await upload('Läufe 1.csv')).text(), 'utf8')).toBe('hits');
  const refused = await Promise.all([
    upload('Läufe 1.csv'),
    upload('../b.csv'),
    upload('..'),
    upload('c.csv', 'wrong'),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([409, 400, 400, 401]);
  expect((await api.files.list.query({ folder: 'imports/a' })).entries).toMatchObject([
    { name: 'Läufe 1.csv', sizeB: 4 },
  ]);
}, 180_000);

it("exports the times of triggered hits beside their events, without the plane's offset", async () => {
  const out = scratchFolder();
  const [geometryPath, hitPath, exportPath] = ['g.conf', 'in.csv', 'out.csv'].map((name) => join(out, name));
  const { planes, scatterers } = planesNamed('a', 'b', 'c');
  writeGeometry({ planes: planes.map((plane) => ({ ...plane, timeOffsetNs: -1e6 })), scatterers }, geometryPath);
  const table = 'plane,column,row,charge,event,time_ns\na,1,2,1,0,\nb,3,4,1,0,1000002.5\nb,5,6,1,1,999990\n';
  writeFileSync(hitPath, table);
  await runCommand(out, 'analyze', 'telescope', '--backend', 'cpu', '--geometry', geometryPath, hitPath);
  await runCommand(out, 'export', 'hits', 'analysis/1', '--out', exportPath);
  expect(readFileSync(exportPath, 'utf8')).toBe(table);
});
