// Does a file ten times as long take at most 12 times as long, in under 600 MB?
// npm run build && node dist/bench/scaling.js [rows of the short file]
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatTable } from '../main/cli/terminal/output.js';
import { writeGeometry } from '../main/formats/corryvreckan/geometry.js';
import { unpackHits } from '../main/formats/hit-packet.js';
import { demoSimulation, demoTelescope } from '../main/simulation/telescope/demo-telescope.js';
import { type Cost, timedAnalysis } from './files/timed-analysis.js';

const LENGTH_RATIO = 10;
const MAX_TIME_RATIO = 12;
const MAX_PEAK_MB = 600;

/** Triggerless hits, out of time order as a detector sends them. */
function writeHits(path: string, rows: number): void {
  writeFileSync(path, 'plane,column,row,charge,time_ns\n');
  let rowsLeft = rows;
  for (const { bytes } of demoSimulation({ seed: 1, particles: rows, momentumGeV: 5 }).source.packets()) {
    const hits = unpackHits(bytes).slice(0, rowsLeft);
    const lines = hits.map((h) => `${h.plane},${h.column},${h.row},${Math.round(h.charge)},${Math.round(h.time)}\n`);
    appendFileSync(path, lines.join(''));
    if ((rowsLeft -= hits.length) === 0) return;
  }
}

const shortRows = Number(process.argv.at(2) ?? 1e6);
if (!Number.isInteger(shortRows) || shortRows < 1) throw new Error('Give the rows as a positive whole number');
const lengths = [shortRows, LENGTH_RATIO * shortRows];
const folder = mkdtempSync(join(tmpdir(), 'beamdesk-scaling-'));
try {
  const { nominal, truth } = demoTelescope();
  writeGeometry(nominal, join(folder, 'nominal.conf'));
  writeGeometry(truth, join(folder, 'true.conf'));
  for (const rows of lengths) writeHits(join(folder, `${rows}.csv`), rows);
  for (const options of ['--geometry true.conf', '--geometry nominal.conf --align']) {
    const costs: (Cost & { tracks: number })[] = [];
    for (const rows of lengths) {
      const { cost, result } = await timedAnalysis(folder, [...options.split(' '), `${rows}.csv`]);
      costs.push({ ...cost, tracks: result.tracks });
    }
    const [short, long] = costs;
    const holds = long.wallS <= MAX_TIME_RATIO * short.wallS && costs.every(({ peakMb }) => peakMb < MAX_PEAK_MB);
    const table = formatTable([
      ['Rows', 'Tracks', 'Wall (s)', 'User + system (s)', 'Peak RSS (MB)'],
      ...costs.map(({ tracks, wallS, cpuS, peakMb }, at) => [
        ...[lengths[at], tracks].map(String),
        ...[wallS, cpuS, peakMb].map((value) => value.toFixed(1)),
      ]),
    ]);
    const ratios = `wall × ${(long.wallS / short.wallS).toFixed(1)}, CPU × ${(long.cpuS / short.cpuS).toFixed(1)}`;
    process.stdout.write(`${options}\n${table}\n${ratios}: ${holds ? 'within' : 'OUTSIDE'} the limits\n\n`);
    if (!holds) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
