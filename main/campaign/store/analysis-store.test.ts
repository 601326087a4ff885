import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { firstSnapshot } from '../../analysis/first-snapshot.js';
import { filledHistograms, geometry, simulationRequest } from '../../control/analyses/fake-job.fixture.js';
import { compiledPath } from '../../runtime/paths.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { AnalysisStore } from './analysis-store.js';
import { CampaignFolder } from './campaign-folder.js';
import { connectionTo } from './connection.js';
import { openDatabase } from './database.js';

const snapshot = {
  ...firstSnapshot(simulationRequest),
  phase: 'complete',
  geometry,
  notes: ["'; DROP TABLE analyses"],
};

function open(folder = new CampaignFolder(scratchFolder())) {
  const database = openDatabase(folder);
  onTestFinished(() => void database.close());
  return { folder, database, store: new AnalysisStore(connectionTo(database), folder) };
}

test('an analysis comes back exactly, and its sparse maps take little room', async () => {
  const { folder, database, store } = open();
  const histograms = filledHistograms();
  const id = store.begin(simulationRequest, '1.2.3');
  await store.finish(id, snapshot, histograms);

  const reopened = open(folder).store;
  expect(reopened.get(id)).toMatchObject({ status: 'complete', softwareVersion: '1.2.3', request: simulationRequest });
  expect(reopened.get(id).snapshot).toEqual(snapshot);
  expect(reopened.histogramSpecs(id)).toEqual(histograms.specs);
  for (const spec of histograms.specs) {
    const { bins } = await reopened.histogram(id, spec.id);
    expect(histograms.find(spec.id).bins.every((content, bin) => content === bins[bin])).toBe(true);
  }
  const storedBytes = database.prepare('SELECT sum(length(bins)) FROM analysis_histograms').pluck().get();
  expect(storedBytes).toBeLessThan(histograms.sums.byteLength / 100);
});

test("a replay keeps its pipeline, and finds the campaign's own raw file after a move", async () => {
  const { folder, database, store } = open();
  const elsewhere = join(scratchFolder(), 'run.mcap');
  for (const rawPath of [join(folder.raw, 'run.mcap'), elsewhere]) {
    const id = store.begin({ ...simulationRequest, source: { kind: 'run', rawPath } }, '1');
    await store.finish(id, { ...snapshot, pipeline: 'rich' }, filledHistograms());
  }
  expect(database.prepare('SELECT pipeline FROM analyses').pluck().all()).toEqual(['rich', 'rich']);
  const moved = new CampaignFolder(scratchFolder());
  cpSync(folder.root, moved.root, { recursive: true });
  const reopened = open(moved).store;
  expect(reopened.get(1).request.source.rawPath).toBe(join(moved.raw, 'run.mcap'));
  expect(reopened.list().map(({ source }) => source.rawPath)).toEqual([elsewhere, join(moved.raw, 'run.mcap')]);
});

test('an analysis finds its uploaded files after a move, also one that version 0.1 stored', () => {
  const { folder, database, store } = open(new CampaignFolder(join(scratchFolder(), 'campaign')));
  const sourceIn = ({ imports }) => {
    const [geometryPath, hitPath, decoderPath] = ['a.conf', 'a.csv', 'a.js'].map((name) => join(imports, 'x', name));
    return { kind: 'files', geometryPath, hitPaths: [hitPath], decoderPaths: [decoderPath] };
  };
  mkdirSync(join(folder.imports, 'x'), { recursive: true });
  for (const name of ['a.conf', 'a.csv', 'a.js']) writeFileSync(join(folder.imports, 'x', name), '');
  const request = { ...simulationRequest, source: sourceIn(folder) };
  const [id, old] = [store.begin(request, '1'), store.begin(request, '0.1.0')];
  database.prepare('UPDATE analyses SET request_json = ? WHERE id = ?').run(JSON.stringify(request), old);
  expect(database.prepare('SELECT request_json FROM analyses WHERE id = ?').pluck().get(id)).not.toContain(folder.root);
  database.close();
  renameSync(folder.root, `${folder.root}-moved`);
  const moved = open(new CampaignFolder(`${folder.root}-moved`));
  expect(moved.store.list().map(({ source }) => source)).toEqual([sourceIn(moved.folder), sourceIn(moved.folder)]);
});

test('a result cannot be overwritten', async () => {
  const { store } = open();
  const id = store.begin(simulationRequest, '1');
  await store.finish(id, snapshot, filledHistograms());
  await expect(store.finish(id, { ...snapshot, phase: 'failed' }, filledHistograms())).rejects.toThrow('refused');
  expect(store.get(id)).toMatchObject({ status: 'complete', snapshot });
});

test("another process's analysis counts as running until that process is killed", async () => {
  const { folder, store } = open();
  const script = `
    const [base, root, request] = process.argv.slice(1);
    const { AnalysisStore } = await import(base + '/analysis-store.js');
    const { CampaignFolder } = await import(base + '/campaign-folder.js');
    const { openDatabase } = await import(base + '/database.js');
    const { connectionTo } = await import(base + '/connection.js');
    const folder = new CampaignFolder(root);
    globalThis.store = new AnalysisStore(connectionTo(openDatabase(folder)), folder);
    console.log(store.begin(JSON.parse(request), '1'));
    process.stdin.resume();`;
  const words = [
    pathToFileURL(compiledPath('main/campaign/store')).href,
    folder.root,
    JSON.stringify(simulationRequest),
  ];
  const writer = spawn(process.execPath, ['--input-type=module', '-e', script, ...words]);
  onTestFinished(() => void writer.kill());
  await once(writer.stdout, 'data');
  expect(store.markInterrupted()).toEqual([]);

  writer.kill('SIGKILL');
  await once(writer, 'exit');
  expect(store.markInterrupted()).toEqual([1]);
  expect(store.list()).toMatchObject([{ id: 1, status: 'interrupted', tracks: null }]);
});

test('a calibration table is kept once for all analyses, and is left out of their list', async () => {
  const { database, store } = open();
  const table = { fingerprint: 'f', varying: [1], packed: 'AACAPw=='.repeat(40_000) };
  const calibration = { model: 'polynomial', coefficients: [0, 1, 0, 0], table };
  const calibrated = { ...geometry, planes: geometry.planes.map((plane) => ({ ...plane, calibration })) };
  const request = { ...simulationRequest, source: { kind: 'run', rawPath: '/beam/run.mcap', geometry: calibrated } };
  for (const id of [store.begin(request, '1'), store.begin(request, '1')]) {
    await store.finish(id, { ...snapshot, geometry: calibrated }, filledHistograms());
    expect([store.get(id).snapshot.geometry, store.get(id).request.source.geometry]).toEqual([calibrated, calibrated]);
  }
  const total = (sql) => database.prepare(`SELECT sum(length(${sql}`).pluck().get();
  expect(total('text)) FROM large_texts')).toBe(table.packed.length);
  expect(total('snapshot_json)) FROM analysis_results') + JSON.stringify(store.list()).length).toBeLessThan(20_000);
});
