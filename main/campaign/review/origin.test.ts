import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { exportRequestSchema } from '../../../common/review/review.js';
import { Acquisition } from '../../control/acquisition/acquisition.js';
import { runText } from '../../cli/runs/run-result.js';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { writeExport } from '../export/write-export.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import { openDatabase } from '../store/database.js';
import { MIGRATIONS } from '../store/migrations.js';
import { scratchFolder } from '../../test-data.fixture.js';

async function reviewing(options = undefined) {
  const engine = await liveEngine(options);
  const { api } = engine;
  return {
    ...engine,
    async reanalyse(changes = {}) {
      const { id } = await api.runs.queueReanalyses.mutate({ runs: [1], ...changes });
      await eventually(async () => (await api.analysis.get.query({ id })).status).toBe('complete');
      return api.analysis.get.query({ id });
    },
    async exported(request) {
      const path = join(scratchFolder(), 'export.csv');
      await writeExport(engine.folder, exportRequestSchema.parse({ format: 'csv', ...request }), path);
      return Papa.parse(readFileSync(path, 'utf8').trim(), { header: true }).data;
    },
  };
}

test('a run whose reconstruction falls behind ends on its full count, is marked, and a replay completes it', async () => {
  // Too small for the packets that come at once, so that many are dropped however fast this computer is.
  const openDataPath = (links) => Acquisition.open({ links, backend: 'cpu', analysisRingBytes: 2 ** 13 });
  const changes = { 'simulation.beam_rate': '200kHz' };
  const { api, takeRun, reanalyse, exported } = await reviewing({ changes, daq: { openDataPath } });
  const record = await takeRun({ maxEvents: 50_000 });
  expect(record).toMatchObject({ endReason: 'events', flags: ['sampled'] });
  expect(runText(record)).toMatch(/of a sample.*"beamdesk reanalyze 1"/);
  const [online] = await exported({ what: 'results', source: 'run/1' });
  expect(online).toMatchObject({ basis: 'sample', origin: expect.stringMatching(/^Run 1, SIMULATION, .* % sample/) });
  expect(await exported({ what: 'runs' })).toMatchObject([{ flags: 'sampled', results: 'online, of a sample' }]);

  const { snapshot } = await reanalyse();
  expect(snapshot.summary.tracks).toBeGreaterThan(1.1 * record.tracks);
  expect(Math.abs(record.events / snapshot.trigger.events - 1)).toBeLessThan(0.1);
  const { rows } = await api.runs.search.query({ results: 'reanalysed', quantities: ['tracks', 'analysed_share'] });
  expect(rows).toMatchObject([{ values: [snapshot.summary.tracks, 100], reanalysis: { id: 1 } }]);
});

test('re-analysed results stand beside their own cuts, marked, and keep the mark of a simulation', async () => {
  const { api, command, untilTracks, stop, reanalyse, exported } = await reviewing();
  await command('take-data');
  await untilTracks(50);
  await stop();
  const { snapshot } = await reanalyse({ changes: [{ path: 'time_window', value: '12ns' }] });
  expect(snapshot).toMatchObject({ mode: 'REPLAY', recording: { mode: 'SIMULATION' } });
  for (const what of ['results', 'histograms']) {
    expect((await exported({ what, source: 'analysis/1' }))[0].origin).toBe('Analysis 1, REPLAY of a SIMULATION');
  }

  const window = 'pipeline.time_window [ns]';
  const [online] = await exported({ what: 'runs' });
  const [reanalysed] = await exported({ what: 'runs', results: 'reanalysed' });
  expect([online[window], online.results]).toEqual(['100', 'online']);
  expect([reanalysed[window], reanalysed.results]).toEqual(['12', 'analysis 1: time_window = 12ns']);
  const changed = (await api.runs.quantities.query()).filter(
    ({ kind, hasChanged }) => kind === 'setting' && hasChanged,
  );
  expect(changed.map(({ name }) => name)).toEqual(['pipeline.time_window']);
  const found = async (results) =>
    (await api.runs.search.query({ search: 'pipeline.time_window=12ns', results })).matching;
  expect([await found('online'), await found('reanalysed')]).toEqual([0, 1]);
  const { points } = await api.runs.series.query({ x: 'pipeline.time_window', y: 'tracks', results: 'reanalysed' });
  expect(points).toMatchObject([{ x: 12, y: snapshot.summary.tracks, analysis: 1, isSimulated: true }]);
});

test('the sampled runs and the replayed simulations of database version 7 get their marks', () => {
  const folder = new CampaignFolder(scratchFolder());
  const old = openDatabase(folder, MIGRATIONS.slice(0, 7));
  old.exec("INSERT INTO setup_versions VALUES (1, 's', 0, '', '', 0, '{}')");
  for (const [run, dropped] of [
    [1, 0],
    [2, 7],
  ]) {
    const [file, accounts] = [`raw/run-${run}.mcap`, [{ dropped: { 'ring full': dropped } }]];
    old
      .prepare(
        `INSERT INTO runs (run, status, mode, setup_name, setup_version, software_version, started_at_ms, files_json)
                 VALUES (?, 'complete', ?, 's', 1, '', 0, ?)`,
      )
      .run(run, dropped ? 'LIVE' : 'SIMULATION', JSON.stringify([file]));
    old
      .prepare('INSERT INTO run_results VALUES (?, ?)')
      .run(run, JSON.stringify({ trigger: { accounts }, conditions: [] }));
    old
      .prepare("INSERT INTO analyses VALUES (?, 'telescope', 'complete', 0, 0, '', ?)")
      .run(run, JSON.stringify({ source: { rawPath: file } }));
    old.prepare('INSERT INTO analysis_results VALUES (?, ?)').run(run, '{"mode":"REPLAY"}');
  }
  old.close();

  const database = openDatabase(folder);
  const read = (sql) =>
    database
      .prepare(sql)
      .pluck()
      .all()
      .map((json) => JSON.parse(json));
  expect(read('SELECT flags_json FROM runs')).toEqual([[], ['sampled']]);
  expect(read('SELECT snapshot_json FROM analysis_results')).toEqual(
    ['SIMULATION', 'LIVE'].map((mode) => ({ mode: 'REPLAY', recording: { mode, status: 'complete', flags: [] } })),
  );
  database.close();
});
