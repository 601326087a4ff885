// Does a file ten times as long take at most 12 times as long, in under 600 MB?
// npm run build && node dist/bench/scaling.js [rows of the short file]
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatTable } from '../main/cli/terminal/output.js';
import { writeGeometry } from '../main/formats/corryvreckan/geometry.js';
import { unpackHits } from '../main/formats/hit-packet.js';
import { compiledPath } from '../main/runtime/paths.js';
import { demoSimulation, demoTelescope } from '../main/simulation/telescope/demo-telescope.js';

const LENGTH_RATIO = 10;
const MAX_TIME_RATIO = 12;
const MAX_PEAK_MB = 600;
/** Makes the command report what it used, all threads included, on a pipe of its own. */
const REPORT_USAGE = `import { writeSync } from 'node:fs'; import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

interface Cost {
  tracks: number;
  wallS: number;
  cpuS: number;
  peakMb: number;
}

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

function analyse(folder: string, words: string[]): Cost {
  const hook = `data:text/javascript,${encodeURIComponent(REPORT_USAGE)}`;
  const command = [compiledPath('main/cli/main.js'), 'analyze', 'telescope', '--json', '--data', folder, ...words];
  const startMs = performance.now();
  const { status, stdout, stderr, output } = spawnSync(process.execPath, ['--import', hook, ...command], {
    cwd: folder,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const wallS = (performance.now() - startMs) / 1000;
  if (status !== 0) throw new Error(`The analysis failed: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3] ?? '') as NodeJS.ResourceUsage;
  const { tracks } = JSON.parse(stdout) as { tracks: number };
  return { tracks, wallS, cpuS: (userCPUTime + systemCPUTime) / 1e6, peakMb: (maxRSS * 1024) / 1e6 };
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
    const costs = lengths.map((rows) => analyse(folder, [...options.split(' '), `${rows}.csv`]));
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
