// Measures the console in Chromium against a real engine, and fails if it misses a limit.
// Usage: index.js [--duration 3min] [plots] [runs] [heap]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { type Browser, chromium, type Page } from '@playwright/test';
import { parseQuantity } from '../../common/parameters/units.js';
import type { EngineClient } from '../../main/api/client.js';
import { joinEngine } from '../../main/api/join-engine.js';
import { compiledPath, packageRoot } from '../../main/runtime/paths.js';
import { CampaignFolder } from '../../main/campaign/store/campaign-folder.js';
import { PLANES, writeLargeTelescope } from './large-telescope.js';
import { enterRuns } from './made-up-runs.js';
import { heapOf, taskCpuMs, trafficPerUpdateB, watchPage } from './page-meters.js';

type Api = EngineClient['api'];

const WATCH_S = 10;
const RUNS = 10_000;
const HEAP_SAMPLES = 12;
/** Five a second, less the one that a window's edge may cut off. */
const MIN_UPDATES_HZ = 4.85;
const MAX_TASK_MS = 100;
const MAX_TRAFFIC_GROWTH = 0.1;
const MAX_ANSWER_MS = 500;
/** From the second quarter to the last. The first is left to the compiler to warm up in. */
const MAX_HEAP_GROWTH = 0.1;

function report(isMet: boolean, text: string): void {
  console.log(`${isMet ? 'ok    ' : 'MISSED'} ${text} (load ${loadavg()[0].toFixed(1)})`);
  if (!isMet) process.exitCode = 1;
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const openView = (page: Page, name: string): Promise<void> =>
  page.getByRole('navigation').getByRole('link', { name, exact: true }).click();

async function showHitMaps(page: Page): Promise<void> {
  await openView(page, 'Monitoring');
  await page.getByRole('radiogroup', { name: 'Group' }).getByText('Hits', { exact: true }).click();
  await page.getByLabel('Histogram').selectOption('hit-map');
  await page
    .locator('figure canvas')
    .nth(PLANES - 1)
    .waitFor();
}

const setBeam = (api: Api, value: string): Promise<unknown> =>
  api.parameters.set.mutate({ changes: [{ path: 'simulation.beam_rate', value }] });

async function measurePlots(page: Page, api: Api): Promise<void> {
  const hits = async (): Promise<number> =>
    (await api.control.snapshot.query()).acquisition?.summary?.planes.reduce((sum, plane) => sum + plane.hits, 0) ?? 0;
  const watchAt = async (beam: string): Promise<{ updateB: number; hitsHz: number }> => {
    await setBeam(api, beam);
    await sleep(3000);
    const before = await hits();
    const { updatesHz, longestTaskMs } = await watchPage(page, WATCH_S);
    const slowestHz = Math.min(...updatesHz);
    report(
      updatesHz.length === PLANES && slowestHz >= MIN_UPDATES_HZ,
      `${beam} beam: ${updatesHz.length} hit maps, the slowest at ${slowestHz.toFixed(1)} Hz`,
    );
    report(
      longestTaskMs <= MAX_TASK_MS,
      `${beam} beam: longest task ${longestTaskMs ? longestTaskMs.toFixed(0) : 'under 50'} ms`,
    );
    const hitsHz = ((await hits()) - before) / WATCH_S;
    return { hitsHz, updateB: await trafficPerUpdateB(page, WATCH_S) };
  };
  const [weak, strong] = [await watchAt('100Hz'), await watchAt('10kHz')];
  const text = ({ updateB, hitsHz }: typeof weak): string =>
    `${(updateB / 1e3).toFixed(0)} kB at ${hitsHz.toFixed(0)} hits/s`;
  const isFlat = strong.updateB <= (1 + MAX_TRAFFIC_GROWTH) * weak.updateB && strong.hitsHz > 10 * weak.hitsHz;
  report(isFlat, `traffic per update of the page: ${text(weak)}, ${text(strong)}`);
  const tasksMs = await taskCpuMs(page, WATCH_S);
  const longestMs = tasksMs.reduce((most, taskMs) => Math.max(most, taskMs), 0);
  const share = (mean(tasksMs) * tasksMs.length) / (10 * WATCH_S);
  report(
    longestMs > 0 && longestMs <= MAX_TASK_MS,
    `processor time: longest task ${longestMs.toFixed(0)} ms, ${share.toFixed(0)} % of a core in all`,
  );
}

async function measureHeap(page: Page, api: Api, durationS: number): Promise<void> {
  await setBeam(api, '1kHz');
  const [heapsMB, startMs] = [[] as number[], Date.now()];
  for (let sample = 1; sample <= HEAP_SAMPLES; sample++) {
    for (const view of ['Overview', 'Trigger', 'Runs']) await openView(page, view).then(() => sleep(1000));
    await showHitMaps(page);
    await sleep(Math.max(1000, startMs + (1000 * durationS * sample) / HEAP_SAMPLES - Date.now()));
    const { heapMB, nodes, listeners } = await heapOf(page);
    heapsMB.push(heapMB);
    console.log(
      `       ${((Date.now() - startMs) / 1000).toFixed(0)} s: ${heapMB.toFixed(1)} MB, ${nodes} nodes, ${listeners} listeners`,
    );
  }
  const quarters = [0, 1, 2, 3].map((quarter) =>
    mean(heapsMB.slice((quarter * HEAP_SAMPLES) / 4, ((quarter + 1) * HEAP_SAMPLES) / 4)),
  );
  const isLive = (await watchPage(page, 3)).updatesHz.length === PLANES;
  const text = `heap by quarter: ${quarters.map((heapMB) => heapMB.toFixed(1)).join(', ')} MB${isLive ? '' : '; the maps have stopped'}`;
  report(isLive && quarters[3] <= (1 + MAX_HEAP_GROWTH) * quarters[1], text);
}

/** From the user's action until the table shows its answer. */
async function measureRuns(page: Page, api: Api): Promise<void> {
  const timed = async (what: string, act: () => Promise<unknown>, firstRun: number): Promise<void> => {
    const startMs = performance.now();
    await act();
    await page.waitForFunction(
      (run) => document.querySelector('.run-table tbody a')?.textContent === run,
      String(firstRun),
    );
    const tookMs = performance.now() - startMs;
    report(tookMs <= MAX_ANSWER_MS, `${RUNS} runs, ${what}: ${tookMs.toFixed(0)} ms`);
  };
  // An engine indexes setups as they come; these came all at once.
  const indexStartMs = performance.now();
  await api.runs.quantities.query();
  console.log(`       indexing the setups, once: ${((performance.now() - indexStartMs) / 1000).toFixed(1)} s`);
  await api.runs.tag.mutate({ runs: [4321], comment: 'beam stopper stuck' });
  await page.getByRole('navigation').waitFor();
  const search = (text: string) => () => page.locator('[aria-label="Search runs"]').fill(text);
  await timed('opening the table', () => page.evaluate(() => (location.hash = 'view=runs')), RUNS);
  await timed('search for a word', search('stopper'), 4321);
  await timed('search by setting and result', search('dut.threshold=0.7V tracks<5000000'), 4970);
  await timed('no search', search(''), RUNS);
  await timed(
    'sorting by a result',
    async () => {
      const heading = page.locator('.run-table th button', { hasText: 'Tracks' });
      await heading.dispatchEvent('click');
      await heading.dispatchEvent('click');
    },
    1,
  );
}

async function withConsole(
  prepare: (folder: CampaignFolder) => void,
  measure: (page: Page, api: Api, root: string) => Promise<void>,
): Promise<void> {
  const { findChromium } = (await import(pathToFileURL(join(packageRoot, 'scripts/chromium.js')).href)) as {
    findChromium: () => string;
  };
  const folder = new CampaignFolder(mkdtempSync(join(tmpdir(), 'beamdesk-bench-')));
  prepare(folder);
  const words = [compiledPath('main/cli/main.js'), 'serve', '--backend', 'cpu', '--data', folder.root];
  const engine = spawn(process.execPath, words, { stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(engine, 'exit');
  await Promise.race([once(engine.stdout, 'data'), exited]);
  const client = await joinEngine(folder, 'benchmark');
  if (!client) throw new Error('The engine did not start.');
  const args = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
  let browser: Browser | undefined;
  try {
    browser = await chromium.launch({ executablePath: findChromium(), args });
    const page = await browser.newPage({ viewport: { width: 1920, height: 1200 } });
    page.setDefaultTimeout(120_000);
    await page.goto(`${client.address.url}/#token=${client.address.token}`);
    await measure(page, client.api, folder.root);
  } finally {
    await browser?.close();
    client.close();
    engine.kill();
    await exited;
    rmSync(folder.root, { recursive: true, force: true });
  }
}

const PARTS = ['plots', 'runs', 'heap'];
const { values, positionals } = parseArgs({
  options: { duration: { type: 'string', default: '3min' } },
  allowPositionals: true,
});
if (positionals.some((part) => !PARTS.includes(part))) throw new Error(`The parts are ${PARTS.join(', ')}.`);
const durationS = parseQuantity(values.duration, 's', '--duration');
const wants = (part: string): boolean => positionals.length === 0 || positionals.includes(part);

if (wants('runs')) await withConsole((folder) => enterRuns(folder, { runs: RUNS, runsPerSetup: 10 }), measureRuns);
if (wants('plots') || wants('heap')) {
  await withConsole(
    () => {},
    async (page, api, root) => {
      await api.setups.load.mutate({ source: { name: writeLargeTelescope(root) } });
      await api.control.command.mutate({ command: 'take-data' });
      await showHitMaps(page);
      if (wants('plots')) await measurePlots(page, api);
      if (wants('heap')) await measureHeap(page, api, durationS);
    },
  );
}
