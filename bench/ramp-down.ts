// `node dist/bench/ramp-down.js`: how long a ramp-down takes while the database or the API is put under stress.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { WebSocket } from 'ws';
import type { EngineAddress } from '../common/api/engine-address.js';
import { EngineClient } from '../main/api/client.js';
import { joinEngine } from '../main/api/join-engine.js';
import { compiledPath } from '../main/runtime/paths.js';
import { CampaignFolder } from '../main/campaign/store/campaign-folder.js';
import { enterRuns } from './console/made-up-runs.js';
import { check } from './verdict.js';

const WEEK_MS = 7 * 24 * 3_600_000;
const FLOOD = 3000;
/** Of the time without any stress. */
const TOLERANCE = 1.2;

/** Begins a stress, and returns what ends it. */
type Stress = (watch: EngineAddress) => Promise<() => void>;

/** A run each minute, a spill of 5 s every 15 s, and an alarm every two minutes. */
function enterWeek(folder: CampaignFolder): void {
  enterRuns(folder, { runs: WEEK_MS / 60_000, runsPerSetup: 100 });
  const times = (stepMs: number): string =>
    `WITH RECURSIVE times(at) AS (SELECT ${Date.now() - WEEK_MS} UNION ALL SELECT at + ${stepMs} FROM times LIMIT ${WEEK_MS / stepMs})`;
  new Database(folder.database)
    .exec(`INSERT INTO trend_series VALUES (1, 'run.beam', 'Beam on', '')`)
    .exec(`${times(2000)} INSERT INTO trend_samples SELECT 1, at, at % 15000 < 5000 FROM times`)
    .exec(
      `${times(120_000)} INSERT INTO alarms (code, severity, what, remedy, since_ms, cleared_at_ms, acknowledged_by)
       SELECT 'packet-loss', 'error', 'Made up.', 'None.', at, at + 10000, 'benchmark' FROM times`,
    )
    .close();
}

function flood(path: string, isRead: boolean): Stress {
  return async ({ url, token }) => {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/trpc?connectionParams=1`).on('error', () => {});
    await once(socket, 'open');
    if (!isRead) socket.pause();
    socket.send(JSON.stringify({ method: 'connectionParams', data: { token } }));
    socket.send(JSON.stringify(Array.from({ length: FLOOD }, (_, id) => ({ id, method: 'query', params: { path } }))));
    return () => socket.terminate();
  };
}

const folder = new CampaignFolder(mkdtempSync(join(tmpdir(), 'beamdesk-bench-')));
const STRESSES: Record<string, Stress> = {
  'no stress': () => Promise.resolve(() => {}),
  'another program holds the database': () => {
    const holder = new Database(folder.database).exec('BEGIN IMMEDIATE');
    return Promise.resolve(() => holder.close());
  },
  [`a watcher asks ${FLOOD} times for all runs and reads nothing`]: flood('runs.list', false),
  [`a watcher asks ${FLOOD} times for all runs and reads them`]: flood('runs.list', true),
  "a watcher asks for the week's report again and again": (watch) => {
    const watcher = new EngineClient(watch);
    const ask = (): Promise<unknown> => watcher.api.logbook.report.query({ fromMs: Date.now() - WEEK_MS }).then(ask);
    ask().catch(() => {});
    return Promise.resolve(() => watcher.close());
  },
};

function residentMb(pid: number): string {
  if (process.platform !== 'linux') return 'unknown';
  return (Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1000).toFixed(0);
}

enterWeek(folder);
const words = [compiledPath('main/cli/main.js'), 'serve', '--backend', 'cpu', '--data', folder.root];
const engine = spawn(process.execPath, words, { stdio: ['ignore', 'pipe', 'ignore'] });
const exited = once(engine, 'exit');
try {
  await Promise.race([once(engine.stdout, 'data'), exited]);
  const client = (await joinEngine(folder, 'benchmark'))!;
  const { control, logbook, remote } = client.api;
  const { watch } = await remote.share.mutate({ sharing: { interface: '127.0.0.1', port: 0 } });
  let plainS: number | undefined;
  for (const [name, stress] of Object.entries(STRESSES)) {
    await control.command.mutate({ command: 'take-data' });
    const end = await stress({ ...watch!, pid: client.address.pid });
    await sleep(2000);
    const startMs = performance.now();
    await control.command.mutate({ command: 'ramp-down' });
    const tookS = (performance.now() - startMs) / 1000;
    plainS ??= tookS;
    check(tookS <= TOLERANCE * plainS, `${name}: ${tookS.toFixed(2)} s, ${residentMb(client.address.pid)} MB`);
    end();
  }
  await logbook.report.query();
  const startMs = performance.now();
  await logbook.report.query({ fromMs: Date.now() - WEEK_MS });
  console.log(`       the week's report: ${((performance.now() - startMs) / 1000).toFixed(2)} s`);
  client.close();
} finally {
  engine.kill();
  await exited;
  rmSync(folder.root, { recursive: true, force: true });
}
