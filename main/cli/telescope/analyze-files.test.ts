// The command with its real worker, on files as a user would bring them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Timing } from '../../../common/planes/summary.js';
import { readGeometry, writeGeometry } from '../../formats/corryvreckan/geometry.js';
import { type Hit, unpackHits } from '../../formats/hit-packet.js';
import { demoTelescope } from '../../simulation/telescope/demo-telescope.js';
import { TelescopeSimulation } from '../../simulation/telescope/telescope-simulation.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand, startCommand } from '../cli.fixture.js';

const PARTICLES = 3000;
const { nominal, truth, options } = demoTelescope();

function campaign(): string {
  const folder = scratchFolder();
  writeGeometry(nominal, join(folder, 'nominal.conf'));
  writeGeometry(truth, join(folder, 'true.conf'));
  return folder;
}

function simulate(timing: Timing): Hit[] {
  const hits: Hit[] = [];
  const simulation = new TelescopeSimulation({ ...options, timing, seed: 1, particles: PARTICLES, momentumGeV: 5 });
  for (const { bytes } of simulation.packets()) hits.push(...unpackHits(bytes));
  return hits;
}

function writeCsv(path: string, clock: string, hits: Hit[]): void {
  const rows = hits.map(({ plane, column, row, charge, time }) => [plane, column, row, charge, Math.round(time)]);
  writeFileSync(path, [`plane,column,row,charge,${clock}`, ...rows, ''].join('\n'));
}

const analyze = (folder: string, line: string) =>
  runCommand(folder, 'analyze', 'telescope', '--json', ...line.split(' '));

const CLOCKS = [
  ['triggerless', 'time_ns'],
  ['triggered', 'event'],
] as const;

test.each(process.env.BEAMDESK_LONG ? CLOCKS : CLOCKS.slice(0, 1))(
  '%s hits give one result, in time order or plane after plane, side by side',
  async (timing, clock) => {
    const [folder, hits] = [campaign(), simulate(timing)];
    writeCsv(join(folder, 'a.csv'), clock, hits);
    writeCsv(
      join(folder, 'b.csv'),
      clock,
      hits.toSorted((a, b) => a.plane - b.plane),
    );
    const runs = await Promise.all(['a', 'b'].map((name) => analyze(folder, `--geometry true.conf ${name}.csv`)));
    expect(runs.map(({ status, stderr }) => [status, stderr])).toEqual([
      [0, ''],
      [0, ''],
    ]);
    const [a, b] = runs.map(({ stdout }) => JSON.parse(stdout));
    expect(a.tracks).toBeGreaterThan(0.8 * PARTICLES);
    expect(b).toMatchObject({ timing, tracks: a.tracks, planes: a.planes });
    expect([a.id, b.id].sort()).toEqual([1, 2]);
  },
);

test('an unaligned geometry is pointed out with its remedy, and the remedy works', async () => {
  const folder = campaign();
  writeCsv(join(folder, 'a.csv'), 'event', simulate('triggered'));
  expect((await analyze(folder, '--geometry nominal.conf a.csv')).stderr).toMatch(/looks unaligned.*--align/);
  const aligned = JSON.parse((await analyze(folder, '--geometry nominal.conf --align a.csv')).stdout);
  expect(aligned).toMatchObject({ alignment: { status: 'converged' }, alarms: [] });
  expect(aligned.tracks).toBeGreaterThan(0.8 * PARTICLES);
});

test('a silent DUT is named, and the alignment of the telescope is written all the same', async () => {
  const folder = campaign();
  const dut = nominal.planes.findIndex(({ isDut }) => isDut);
  const hits = simulate('triggered').filter(({ plane }) => plane !== dut);
  writeCsv(join(folder, 'a.csv'), 'event', hits);
  const { status, stdout } = await analyze(folder, '--geometry nominal.conf --align --geometry-out out.conf a.csv');
  expect(status).toBe(0);
  const { alignment } = JSON.parse(stdout);
  expect(alignment).toMatchObject({ status: 'converged', unplaced: [nominal.planes[dut].name] });
  expect(alignment.planes[dut]).toMatchObject({ placed: false, reason: expect.stringContaining('no hits') });
  const written = readGeometry(join(folder, 'out.conf')).planes;
  expect(written[dut].positionMm).toEqual(nominal.planes[dut].positionMm);
  const errorMm = alignment.planes[1].position_error_mm[0];
  expect(errorMm).toBeLessThan(0.003);
  expect(Math.abs(written[1].positionMm[0] - truth.planes[1].positionMm[0])).toBeLessThan(4 * errorMm);
});

test.each([
  ['', /a\.csv.*no hits/],
  ['0,1,1,1\n0,5000,1,2\n', /a\.csv.*3.*5000/],
  ['0,1,1,1\nplane9,1,1,2\n', /a\.csv.*3.*plane9/],
])('the rows %j are bad input, and the place is named', async (rows, message) => {
  const folder = campaign();
  writeFileSync(join(folder, 'a.csv'), `plane,column,row,event\n${rows}`);
  const result = await analyze(folder, '--geometry true.conf a.csv');
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('Ctrl-C ends an endless simulation, and keeps what it has', async () => {
  const { child, output, ended } = startCommand(
    scratchFolder(),
    ...'analyze telescope --json --simulate 1000000000'.split(' '),
  );
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('Not aligned');
  child.kill('SIGINT');
  const { status, stdout } = await ended;
  expect(status).toBe(130);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'stopped', frames: expect.toSatisfy((frames) => frames > 0) });
});
