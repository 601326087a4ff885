// Takes two emulated runs through a whole engine, and checks their accounts against the raw files:
// a long one over a faulty link, and one that overloads the analysis. Usage: long-run.js [SECONDS [OVERLOAD_SECONDS]]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AcquisitionStatus } from '../common/runs/acquisition.js';
import type { Fault } from '../common/setup/simulation.js';
import { type EngineAccess, openLocalEngine } from '../main/api/local-engine.js';
import { readHeader } from '../main/formats/mupix/packet.js';
import { readPackets } from '../main/formats/raw/read-run.js';
import { CampaignFolder } from '../main/campaign/store/campaign-folder.js';
import { check, quarterMeans } from './verdict.js';

/** From the second quarter of the run to the last. The first is left to the heaps to settle in. */
const MAX_MEMORY_GROWTH = 0.05;
const MIN_OVERLOAD = 10;

const FAULTY_LINK: Fault[] = [
  { kind: 'lost-packets', share: 0.001 },
  { kind: 'duplicated-packets', share: 0.001 },
  { kind: 'delayed-packets', share: 0.001, delayS: 0.05 },
];

/** Frames of over a hundred hits a plane, and a fit of every combination. */
const OVERLOAD = {
  'simulation.beam_rate': '30kHz',
  'pipeline.time_window': '200us',
  'pipeline.finder': 'exhaustive',
  'pipeline.shower_combinations': String(2 ** 24),
  'trigger.batch_events': '1',
};

interface TakenRun {
  status: string;
  final: AcquisitionStatus;
  /** Counted in the raw file, by source. */
  stored: number[];
  /** Resident, once a second. */
  memoryMB: number[];
}

function countPackets(path: string, sources: number): number[] {
  const counts = new Array<number>(sources).fill(0);
  const identity = { source: 0, run: 0, sequence: 0, hits: 0 };
  for (const { bytes } of readPackets(path)) if (!readHeader(bytes, identity)) counts[identity.source]++;
  return counts;
}

async function takeRun(durationS: number, settings: Record<string, string>, faults: Fault[]): Promise<TakenRun> {
  const root = mkdtempSync(join(tmpdir(), 'beamdesk-long-run-'));
  const engine = openLocalEngine(new CampaignFolder(root), 'long run', { backend: 'cpu' }) as EngineAccess;
  const { control, setups, runs } = engine.api;
  try {
    const changes = Object.entries(settings).map(([path, value]) => ({ path, value }));
    await setups.load.mutate({ source: { name: 'mupix-desy' }, changes });
    for (const command of ['configure', 'ramp-up'] as const) await control.command.mutate({ command });
    for (const fault of faults) await control.inject.mutate({ fault });
    await control.command.mutate({ command: 'start' });
    const memoryMB: number[] = [];
    while (memoryMB.length < durationS) memoryMB.push(await sleep(1000).then(() => process.memoryUsage.rss() / 1e6));
    await control.command.mutate({ command: 'stop' });
    const { status, files, acquisition } = await runs.get.query({ run: 1 });
    const final = acquisition as AcquisitionStatus;
    return { status, final, stored: countPackets(join(root, files[0]), final.sources.length), memoryMB };
  } finally {
    await engine.close();
    rmSync(root, { recursive: true });
  }
}

function checkAccounts({ final, stored }: TakenRun): void {
  final.sources.forEach(({ source, sent, recorded, lost, duplicates }, index) => {
    const finding = `${sent} sent, ${stored[index]} in the file, ${lost} counted as lost, ${duplicates} duplicates`;
    check(recorded === stored[index] && sent === stored[index] + lost, `${source}: ${finding}`);
  });
}

async function takeLongRun(durationS: number): Promise<void> {
  const run = await takeRun(durationS, {}, FAULTY_LINK);
  checkAccounts(run);
  const quartersMB = quarterMeans(run.memoryMB);
  const isFlat = quartersMB[3] <= (1 + MAX_MEMORY_GROWTH) * quartersMB[1];
  check(isFlat, `mean memory in each quarter of ${durationS} s: ${quartersMB.join(', ')} MB`);
}

async function takeOverloadedRun(durationS: number): Promise<void> {
  const run = await takeRun(durationS, OVERLOAD, []);
  checkAccounts(run);
  const { received = 0, passed = 0, dropped } = run.final.trigger?.accounts[0] ?? {};
  const finding = `the analysis read ${passed} of ${received} packets, and dropped ${JSON.stringify(dropped)}`;
  check(passed > 0 && received >= MIN_OVERLOAD * passed, finding);
  check(run.status === 'complete', `the overloaded run is ${run.status}`);
}

const [longS = 600, overloadedS = 60] = process.argv.slice(2).map(Number);
if (longS > 0) await takeLongRun(longS);
if (overloadedS > 0) await takeOverloadedRun(overloadedS);
