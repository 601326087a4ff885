import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { xyFigure } from '../../../common/plots/xy-figure.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { eventually, liveEngine, PATIENT_SUPPLIES } from '../../control/live-engine.fixture.js';
import { folderWith } from '../../setup/setup.fixture.js';
import { PlotBook } from './plot-book.js';
import { numbersIn, readReport, reportOf } from './report.fixture.js';

const MARKUP = '<img src=x onerror="alert(1)"> & <b>bold</b>';
const box = (first, end) => [
  [first, 0],
  [end, 0],
  [end, 40],
  [first, 40],
];

/** A value and its error agree with those stored, to the two digits of the error. */
function expectMeasured(text, { value, error }) {
  const [shown, shownError] = numbersIn(text);
  expect(Math.abs(shown - value), text).toBeLessThan(0.06 * error);
  expect(Math.abs(shownError - error), text).toBeLessThan(0.06 * error);
}

test("a run's report has its marks and notes, and an analysis's its DUT, regions and constants", async () => {
  const { api, engine, folder, root, address, command, untilTracks, set, stop } = await liveEngine({
    changes: { ...PATIENT_SUPPLIES, 'simulation.beam_rate': '3kHz', 'pipeline.misalignment': '1mm' },
  });
  await command('take-data');
  await untilTracks(1000);
  await set({ 'pipeline.edge': '50um' });
  const { files, acquisition } = await stop();
  await api.runs.tag.mutate({ runs: [1], tag: 'bad', comment: MARKUP });
  await api.logbook.add.mutate({ text: `Note: ${MARKUP}`, run: 1 });

  const headers = { Authorization: `Bearer ${address.token}` };
  const answer = await fetch(`${address.url}/export?what=report&format=html&source=run/1`, { headers });
  expect(answer.headers.get('Content-Disposition')).toContain('run-1-report.html');
  const run = readReport(await answer.text());
  expect(run.title).toMatch(/^Run 1, SIMULATION.*settings changed.*tagged as bad/);
  expect(run.heading).toMatch(/changed pipeline.edge from not set to 50um/);
  expect(run.row('Comment')).toEqual([MARKUP]);
  expect(run.sections['Notes and alarms'].text).toContain(`Note: ${MARKUP}`);
  for (const { source, sent, received, lost, recorded, unrecorded } of acquisition.sources)
    expect(
      run.sections.Counts.rows
        .findLast(([name]) => name === source)
        .slice(1)
        .flatMap(numbersIn),
    ).toEqual([sent, received, lost, recorded, unrecorded]);

  const geometry = engine.stored.geometry('run/1');
  Object.assign(geometry.planes[2], {
    roi: box(2, 30),
    regions: [
      { name: 'left', corners: box(0, 16) },
      { name: 'outside', corners: box(100, 120) },
    ],
    calibration: { model: 'polynomial', coefficients: [100, 250, 0, 0] },
  });
  const { id } = await api.analysis.start.mutate({ source: { kind: 'run', rawPath: join(root, files[0]), geometry } });
  await eventually(async () => (await api.analysis.get.query({ id })).status).toBe('complete');
  await engine.whenWritten();
  const { dut } = (await api.analysis.get.query({ id })).snapshot.summary.planes[2];
  const { title, sections } = await reportOf(folder, `analysis/${id}`);
  expect(title).toMatch(/^Analysis 1, REPLAY of a SIMULATION, settings changed/);
  const { row, plots, text } = sections['Device under test: dut'];
  const [left] = dut.regions;
  expect(left.total).toBeGreaterThan(100);
  expect(row('', 'Whole DUT')).toEqual(['left', 'outside']);
  expect(row('matched / tracks').map(numbersIn)).toEqual([
    [dut.matched, dut.total],
    [left.matched, left.total],
    [0, 0],
  ]);
  expect(numbersIn(row('Efficiency')[0])[0]).toBeCloseTo((100 * dut.matched) / dut.total, 0);
  expect(row('efficiency')[2]).toBe('no data');
  expectMeasured(row('Cluster size')[0], dut.clusterSize);
  expectMeasured(row('mean size of matched clusters')[1], left.clusterSize);
  expectMeasured(row('pointing error y')[1], left.resolution[1].pointingUm);
  const countsIn = (name) => numbersIn(/k \/ N ([\d\s/]+?)(\u2003|\n)/.exec(plots.get(name).text)[1]);
  expect(countsIn('dut · In-pixel efficiency')).toEqual([dut.matched, dut.total]);
  expect(countsIn('dut · In-pixel efficiency, region left')).toEqual([left.matched, left.total]);
  expect(countsIn('dut · Efficiency against the time window')[1]).toBe(dut.total);
  expect(plots.has('dut, region left · Residual x by cluster width')).toBe(true);
  expect(text).toMatch(/Region outside\s+Left out, since they have no entries/);
  for (const hint of dut.hints) expect(text).toContain(hint);
  expect(sections.Cuts.rows.filter(([plane]) => plane === 'dut').map((cells) => cells.slice(1))).toEqual([
    ['Region of interest', 'columns 2-29, rows 0-39'],
    ['Region left', 'columns 0-15, rows 0-39'],
    ['Region outside', 'corners [column, row]: [[100,0],[120,0],[120,40],[100,40]]'],
    ['Required plane', 'none'],
    ['η correction', 'none'],
    ['Charge calibration', 'to electrons, polynomial, for the chip: offset 100, gain 250'],
  ]);
}, 180_000);

test('the command reports on a single plane in a lab, whose name stays text', async () => {
  const name = 'a<b>&c';
  const folder = folderWith({
    'lab.geo': `[${name}]\nnumber_of_pixels = 1024, 512\npixel_pitch = 25um, 25um\n`,
    'hits.csv': `event,plane,column,row\n0,${name},1,1\n0,${name},1,2\n1,${name},500,500\n`,
  });
  await runCommand(
    folder,
    'analyze',
    'telescope',
    '--geometry',
    'lab.geo',
    '--no-masks',
    '--backend',
    'cpu',
    'hits.csv',
  );
  expect(await runCommand(folder, 'export', 'report', 'analysis/1')).toMatchObject({ status: 0, stderr: '' });
  const { title, sections, plots, row, text } = readReport(
    readFileSync(join(folder, 'analysis-1-report.html'), 'utf8'),
  );
  expect(title).toBe('Analysis 1, REPLAY, no masks');
  expect(sections.Results.row(`${name} (reference)`)).toEqual(['1.50']);
  expect(sections.Counts.row(`${name} (reference)`)).toEqual(['3', '0', '2']);
  expect(plots.get(`${name} · Hit map, masked pixels left out`).text).toMatch(/Entries 3\sBins joined 8 × 8/);
  expect(row('Input')[0]).toContain('hits.csv');
  expect(text).toContain('No tracks are sought');
  expect(sections.Results.text).not.toContain('Efficiency');
}, 60_000);

test('plots that would make the page too large are named instead', () => {
  const points = Array.from({ length: 5000 }, (_, x) => ({ x, y: x % 7 }));
  const figure = xyFigure({ x: { title: 'x' }, y: { title: 'y' }, series: [{ label: '', points }] }, null, false);
  const plots = Array.from({ length: 10 }, (_, at) => ({ name: `${at}`, title: `Plot ${at}`, figure }));
  const [drawn, leftOut] = new PlotBook('Run 1').grid(plots, '');
  expect(drawn.length).toBeLessThan(5e6);
  expect(leftOut).toMatch(new RegExp(`too large: Plot ${drawn.match(/<svg/g).length};.*Plot 9`));
});
