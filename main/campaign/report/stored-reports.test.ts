import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { exportRequestSchema } from '../../../common/review/review.js';
import { writeExport } from '../export/write-export.js';
import { StoredResults } from '../review/stored-results.js';
import { AcceptanceStore } from '../store/acceptance-store.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import { connectionTo } from '../store/connection.js';
import { openDatabase } from '../store/database.js';
import { releasedCampaign } from '../store/releases.fixture.js';
import { ScanStore } from '../store/scan-store.js';
import { SetupStore } from '../store/setup-store.js';
import { acceptedAlignment } from './accepted-alignment.js';
import { numbersIn, reportOf } from './report.fixture.js';

/** The campaign of the first release, without its raw files. */
function campaign() {
  const folder = new CampaignFolder(releasedCampaign('0.1.0.zip'));
  rmSync(join(folder.root, 'raw'), { recursive: true });
  const database = openDatabase(folder);
  onTestFinished(() => void database.close());
  const connection = connectionTo(database);
  const scans = new ScanStore(connection);
  return {
    folder,
    database,
    connection,
    stored: new StoredResults(connection, folder),
    scan: scans.get(1),
    async reportOfScan(scan) {
      const { id } = scans.add(scan);
      await connection.writes.add();
      return reportOf(folder, `scan/${id}`);
    },
  };
}

test('an old telescope run gives its stored numbers, its DUT first, and says what it lacks', async () => {
  const { folder, stored } = campaign();
  const { summary } = stored.get('run/1');
  const { title, sections, plots } = await reportOf(folder, 'run/1');
  expect(title).toMatch(/^Run 1, SIMULATION/);
  expect(Object.keys(sections).slice(0, 2)).toEqual(['Device under test: dut', 'Pixel telescope']);
  expect(sections['Device under test: dut'].text).toContain('This record is older than');
  expect(sections['Pixel telescope'].row('Tracks')).toEqual(['420']);
  for (const { name, isDut, hits, clusters, efficiency } of summary.planes.slice(1)) {
    const counts = sections.Counts.row(isDut ? `${name} (DUT)` : name).flatMap(numbersIn);
    expect(counts.slice(0, 5)).toEqual([hits, 0, clusters, efficiency.matched, efficiency.total]);
    expect(plots.get(`${name} · Hit map, masked pixels left out`).text).toContain(`Entries ${hits}`);
  }
  for (const { step, frames } of summary.cutFlow) expect(sections.Counts.row(step)[0]).toBe(String(frames));
  expect(sections.Cuts.row('● momentum').slice(0, 2)).toEqual(['4GeV', '5GeV']);
  expect(sections.Cuts.row('finder').slice(0, 2)).toEqual(['road', '']);
  expect(sections.Cuts.row('dut (DUT)').slice(1).map(numbersIn)).toEqual([
    summary.planes[2].efficiency.matchUm,
    summary.planes[2].efficiency.edgeUm,
  ]);
  expect([sections.Provenance.row('Tag'), sections.Provenance.row('Taken with')]).toEqual([
    ['good'],
    ['Beamdesk 0.1.0'],
  ]);
  for (const { text } of plots.values()) expect(text).toContain(title);

  const again = await reportOf(folder, 'analysis/1');
  expect(again.title).toMatch(/^Analysis 1, REPLAY of a SIMULATION/);
  expect(again.row('● time_window').slice(0, 2)).toEqual(['80ns', '100ns']);
});

test.each([5, 6, 8])('run %i, of a pipeline without planes, gives every figure and names every plot', async (run) => {
  const { folder, stored } = campaign();
  const { figures, histograms } = stored.get(`run/${run}`);
  const { Results: results } = (await reportOf(folder, `run/${run}`)).sections;
  expect(results.rows.map(([title]) => title)).toEqual(figures.map(({ title }) => title));
  figures.forEach(({ value, interval }, index) => {
    const [shown = null] = numbersIn(results.rows[index][1]);
    const rounding = interval ? (interval[1] - interval[0]) / 10 : 1e-3 * Math.abs(value);
    expect(value === null ? shown : Math.abs(shown - value) <= rounding).toBe(value === null ? null : true);
  });
  expect(results.plots.size).toBeGreaterThan(0);
  for (const { title, hidden } of histograms.specs(run)) if (!hidden) expect(results.text).toContain(title);
});

test('a run without tracks, and one whose engine died, say why they show little', async () => {
  const { folder, database } = campaign();
  const empty = await reportOf(folder, 'run/4');
  expect(empty.text).toMatch(/Left out, since they have no entries: [^.]*Track χ²/);
  expect(empty.plots.has('Track χ² / ndf')).toBe(false);

  database.exec(`DELETE FROM run_histograms WHERE run = 2; DELETE FROM run_results WHERE run = 2;
    UPDATE runs SET status = 'interrupted', ended_at_ms = NULL WHERE run = 2`);
  const dead = await reportOf(folder, 'run/2');
  expect(dead.title).toBe('Run 2, SIMULATION, interrupted');
  expect(dead.heading).toContain('No results were stored');
  expect(dead.row('● momentum')[0]).toBe('4GeV');
});

test('an analysis that was stopped early and is out of step says so in its heading and in every plot', async () => {
  const { folder, database } = campaign();
  const doubts = { phase: 'stopped', marks: ['out of step'], alarms: [{ what: 'The hits of dut are out of step.' }] };
  database
    .prepare('UPDATE analysis_results SET snapshot_json = json_patch(snapshot_json, ?)')
    .run(JSON.stringify(doubts));
  const { title, heading, plots } = await reportOf(folder, 'analysis/1');
  expect(title).toMatch(/^Analysis 1, REPLAY of a SIMULATION, out of step, stopped early/);
  expect(heading).toMatch(/results are of a part of the data.*The hits of dut are out of step/s);
  expect(plots.size).toBeGreaterThan(0);
  for (const { text } of plots.values()) expect(text.replaceAll('\n', ' ')).toContain(title);
});

test("an analysis's alignment gives its constants with errors, what it held, and a DUT that it could not place", async () => {
  const { folder, database, stored } = campaign();
  const after = stored.geometry('analysis/1');
  after.planes[1].orientationRad = [0, (12 * Math.PI) / 180, 0];
  const planes = after.planes.map(({ name, isDut }) => ({
    ...{ name, positionErrorsMm: [null, null, null], orientationErrorsRad: [null, 0.001, null] },
    held: [{ what: 'z', why: 'the beam is parallel' }],
    ...(isDut && { unplacedReason: 'It has no hits.' }),
  }));
  const alignment = { status: 'converged', method: 'least-squares', iterations: [], notes: [], after, planes };
  database
    .prepare("UPDATE analysis_results SET snapshot_json = json_set(snapshot_json, '$.alignment', json(?))")
    .run(JSON.stringify(alignment));
  const { heading, sections } = await reportOf(folder, 'analysis/1');
  expect(heading).toContain('"dut" could not be aligned, and stays as stated. It has no hits.');
  expect(sections.Provenance.row('Alignment')[0]).toContain('converged without "dut"');
  expect(sections.Provenance.row('plane1')).toEqual(['held', 'held', 'held', 'held', '12.000 ± 0.057', 'held']);
  expect(sections.Provenance.text).toContain('z, because the beam is parallel');
});

test('a version of a setup is told by the alignment and the η curves that it had, whatever came later', async () => {
  const { connection } = campaign();
  const [setups, acceptances] = [new SetupStore(connection), new AcceptanceStore(connection)];
  const stated = { ...setups.get(1).setup, name: 'own' };
  const changed = (setup, geometry) => ({
    ...setup,
    planes: setup.planes.with(2, { ...setup.planes[2], geometry: { ...setup.planes[2].geometry, ...geometry } }),
  });
  const add = (setup) => setups.add(setup, 'shifter', '').version;
  const accept = async (setup, run, more) => {
    const report = { status: 'converged', method: 'least-squares', iterations: [], notes: [], ...more };
    const alignment = setups.addAlignment({ author: 'shifter', setupName: 'own', run, report });
    const setupAfter = add(setup);
    await acceptances.add({ alignment, setupBefore: setupAfter - 1, setupAfter });
    return setupAfter;
  };
  const moved = changed(stated, { positionMm: [0.1, 0, 175] });
  const versions = [
    add(stated),
    await accept(moved, 1),
    await accept(changed(moved, { eta: [[0, 1], []] }), 2, { onlyEta: true }),
    add(moved),
    add(stated),
  ];
  const runsOf = (version) => acceptedAlignment(connection, version).text.match(/from run \d|^no accepted one/g);
  expect(versions.map(runsOf)).toEqual([
    ['no accepted one'],
    ['from run 1'],
    ['from run 1', 'from run 2'],
    ['from run 1'],
    ['no accepted one'],
  ]);
});

test('a scan gives its points, curves and working point', async () => {
  const { folder, scan } = campaign();
  const { sections } = await reportOf(folder, 'scan/1');
  scan.points.forEach(({ values, result: { efficiency, run } }, index) => {
    const [[value], [percent], counts, , , [shownRun]] = sections.Points.row(String(index + 1)).map(numbersIn);
    expect([value, counts, shownRun]).toEqual([
      values[0],
      [efficiency.matched, efficiency.total, efficiency.accidental],
      run,
    ]);
    expect(percent).toBeCloseTo(100 * efficiency.value, 1);
  });
  expect([...sections.Curves.plots.keys()].slice(0, 2)).toEqual(['Efficiency of dut', 'Noise of dut']);
  expect(sections['Working point'].text).toContain('Proposed working point: dut.threshold = ');
  expect(sections.Provenance.row('dut.threshold')).toEqual(['scanned']);
});

test('an unfinished scan of two axes marks itself and its points, and its name stays text', async () => {
  const { scan, reportOfScan } = campaign();
  const [first, second] = scan.points;
  const name = '<script>alert("x")</script> & co';
  const charge = { id: 'dut.charge_mpv', title: 'dut charge', unit: 'e', value: 3000, interval: [2950, 3050] };
  const at = (biasV, point, status, result) => ({
    ...{ values: [biasV, ...point.values], status, earlierRuns: [] },
    result: result && { ...point.result, readBacks: [biasV, ...point.values], figures: [charge], ...result },
  });
  const { title, heading, sections, plots } = await reportOfScan({
    ...{ ...scan, title: name, author: name, status: 'halted', problem: 'The supply tripped.' },
    axes: [{ path: 'hv.voltage', unit: 'V', values: [-20, -60] }, ...scan.axes],
    points: [
      at(-20, first, 'done', { flags: ['sampled'] }),
      at(-20, second, 'skipped', { doubt: 'Skipped points do not count.' }),
      at(-60, first, 'done', { doubt: 'Hits came too late.', changed: ['lv.voltage1 = 4V'] }),
      at(-60, second, 'pending', null),
    ],
  });
  expect(title).toBe('Scan 2, SIMULATION, unfinished, sampled, doubtful, changed conditions');
  for (const text of [
    name,
    'halted, with 2 of its 4 points taken',
    'The supply tripped.',
    'Point 3: Hits came too late.',
  ])
    expect(heading).toContain(text);
  expect(sections.Points.rows.slice(1, 5).map((cells) => cells.at(-1))).toEqual([
    'sampled',
    'skipped',
    'doubtful, changed conditions, lv.voltage1 = 4V',
    'pending',
  ]);
  expect(sections.Points.row('-60V').at(-1)).toBe('3000 ± 50');
  expect(plots.get('dut charge').text).toContain('hv.voltage = -20V');
  expect(sections['Working point'].text).toContain('No working point.');
});

test("a scan's report has the figures of a second DUT, and says where", async () => {
  const { scan, reportOfScan } = campaign();
  const figure = { id: 'ref.fake_hit_rate', title: 'ref fake-hit rate', unit: 'Hz/pixel', plane: 'ref', value: 0.25 };
  const points = scan.points.map((point) => ({ ...point, result: { ...point.result, figures: [figure] } }));
  const { sections, plots } = await reportOfScan({ ...scan, points });
  expect(sections.Curves.text).toContain('The results of ref are under');
  expect([...plots.keys()]).toContain('ref fake-hit rate');
});

test('a scan without a point gives its plan, and no curves', async () => {
  const { scan, reportOfScan } = campaign();
  const points = scan.points.map((point) => ({ ...point, status: 'pending', result: null }));
  const { title, plots, sections } = await reportOfScan({ ...scan, status: 'aborted', points });
  expect([title, plots.size]).toEqual(['Scan 2, SIMULATION, stopped early', 0]);
  expect(sections.Curves.text).toContain('Left out, since no point has been taken');
  expect(numbersIn(sections.Provenance.row('Values of dut.threshold')[0])).toEqual(scan.axes[0].values);
});

test.each([
  ['report', 'html', 'scan/9', 'scan 9: this campaign has none'],
  ['report', 'html', undefined, 'no source is named'],
  ['results', 'csv', 'scan/1', 'a scan has no results to export'],
])('%s as %s of %s is refused', async (what, format, source, message) => {
  const { folder } = campaign();
  const request = exportRequestSchema.parse({ what, format, source });
  await expect(writeExport(folder, request, join(folder.root, 'out'))).rejects.toThrow(message);
});
