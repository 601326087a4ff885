import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Command } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import {
  hasEnded,
  isHeld,
  MAX_SCAN_AXES,
  pointEndSchema,
  type Scan,
  type ScanRequest,
  scanRequestSchema,
} from '../../../common/procedures/scans.js';
import type { Setup } from '../../../common/setup/setup.js';
import { checkPoints, planScan, variedPaths } from '../../control/scans/plan.js';
import { withChanges } from '../../control/setup-control.js';
import { loadSetup } from '../../setup/load-setup.js';
import { diffSetups } from '../../setup/parameters.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { openSetup } from '../engine/open-setup.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { quantityOption, repeated } from '../options/quantity-option.js';
import { changeOf, forceOption } from '../options/run-options.js';
import { pointNote, scanJson, scanText } from './scan-result.js';
import { type Api, withEngine } from '../engine/with-engine.js';

const POLL_MS = 200;

type Texts = 'setup' | 'duration' | 'tracks' | 'events' | 'precision' | 'settle' | 'plane' | 'maxNoise' | 'name';
interface Options extends GlobalOptions, Partial<Record<Texts, string>> {
  maxNoisePerEvent?: string;
  vary?: string[];
  set?: string[];
  /** False with `--no-beam`. */
  beam: boolean;
  queue?: boolean;
  force?: boolean;
}

function requestOf(options: Options): ScanRequest {
  const { vary = [], name, plane, precision } = options;
  if (vary.length === 0 || vary.length > MAX_SCAN_AXES) {
    throw new InputError(
      '--vary',
      `it is given ${vary.length} times`,
      `Give 1 to ${MAX_SCAN_AXES}, such as dut.threshold=0.70V:0.75V:5mV`,
    );
  }
  const share = precision?.trim().replace(/^([\d.]+)\s*%$/, '$1e-2');
  const [ends, others] = [pointEndSchema.shape, scanRequestSchema.shape];
  const end = {
    durationS: quantityOption('--duration', options.duration, ends.durationS),
    tracks: quantityOption('--tracks', options.tracks, ends.tracks),
    events: quantityOption('--events', options.events, ends.events),
    precision: quantityOption('--precision', share, ends.precision),
  };
  if (Object.values(end).every((limit) => limit === undefined)) {
    throw new InputError('scan', 'nothing ends a point', 'Give --duration, --tracks, --events or --precision');
  }
  const { data, error } = scanRequestSchema.safeParse({
    ...{ name, plane, end, waitsForBeam: options.beam },
    vary: vary.map(changeOf).map(({ path, value }) => ({ path, values: value })),
    settleS: quantityOption('--settle', options.settle, others.settleS),
    maxNoiseHz: quantityOption('--max-noise', options.maxNoise, others.maxNoiseHz),
    maxNoisePerEvent: quantityOption('--max-noise-per-event', options.maxNoisePerEvent, others.maxNoisePerEvent),
  });
  if (error)
    throw new InputError(`--${String(error.issues[0].path[0])}`, 'cannot be understood', error.issues[0].message);
  // As it will be stored: without keys that are undefined.
  return JSON.parse(JSON.stringify(data)) as ScanRequest;
}

/** Says each point as it is taken. Ctrl-C aborts the scan. */
export async function followScan(api: Api, id: number, interruption: AbortSignal): Promise<Scan> {
  const progress = new Progress();
  for (;;) {
    const [scan, { alarms, procedure }] = await Promise.all([
      api.scans.get.query({ id }),
      api.control.snapshot.query(),
    ]);
    for (const [index, { result }] of scan.points.entries()) {
      if (result) progress.note(pointNote(scan, index, result));
    }
    if (hasEnded(scan.status) || isHeld(scan.status)) return scan;
    if (scan.status === 'queued') progress.note('It waits for the scans before it.');
    if (procedure?.phase === 'waiting-for-beam') progress.note('Waiting for beam...', `beam ${procedure.step}`);
    for (const { id: alarm, severity, what, remedy, clearedAtMs } of alarms) {
      if (clearedAtMs === null) progress.note(`alarm (${severity}): ${what} ${remedy}`, `alarm ${alarm}`);
    }
    // How it ended is in the scan's record.
    if (interruption.aborted) await api.scans.abort.mutate({ id, force: true }).catch(() => {});
    else await sleep(POLL_MS);
  }
}

/** A `retaken` point of an aborted scan leaves that aborted, and is a success all the same. */
export function reportScan(options: GlobalOptions, scan: Scan, interruption: AbortSignal, retaken?: number): void {
  printResult(options, scanJson(scan), () => scanText(scan));
  const { id, status, problem } = scan;
  const isRetaken = retaken !== undefined && status === 'aborted' && scan.points[retaken].status === 'done';
  if (status === 'complete' || (isRetaken && !interruption.aborted)) return;
  const resuming = `"beamdesk scans resume ${id}" goes on with it, and switches the supplies on if need be.`;
  const message = [`Scan ${id} is ${status}.`, problem, resuming];
  throw new CommandFailure(message.filter(Boolean).join(' '), interruption.aborted ? EXIT.interrupted : EXIT.failure);
}

const wantedSetup = (open: Setup, { setup, set = [] }: Options): Setup =>
  withChanges(setup === undefined ? open : loadSetup(setup), set.map(changeOf));

/** Whether this command asks for the setup that an unfinished scan began with, and will put back. */
async function isSameSetup(api: Api, scan: Scan, options: Options): Promise<boolean> {
  if (scan.restoresTo === null) return false;
  const began = (await api.setups.get.query({ version: scan.restoresTo })).setup;
  return diffSetups(began, wantedSetup(began, options)).length === 0;
}

/** Then another scan can be queued behind this one, although no setup can be opened meanwhile. */
async function leavesWantedSetup(api: Api, id: number, options: Options): Promise<boolean> {
  const [scan, { setup }] = await Promise.all([api.scans.get.query({ id }), api.setups.get.query()]);
  if (scan.setupName !== setup.name || !(await isSameSetup(api, scan, options))) return false;
  const varied = variedPaths(setup, scan.axes);
  return diffSetups(setup, wantedSetup(setup, options)).every(({ path }) => varied.includes(path));
}

/** A mistyped scan must not cost the open setup, or a scan that could be resumed. */
async function checkBeforeChanges(api: Api, request: ScanRequest, options: Options): Promise<void> {
  const setup = wantedSetup((await api.setups.get.query()).setup, options);
  const { axes, points } = planScan(setup, request, '');
  await checkPoints(setup, axes, points, () => {});
}

async function startScan(api: Api, request: ScanRequest, options: Options): Promise<number> {
  const changes = (options.set ?? []).map(changeOf);
  const add = async (): Promise<number> => (await api.scans.add.mutate({ request })).id;
  await checkBeforeChanges(api, request, options);
  await api.control.take.mutate({ force: options.force });
  const { procedure, setup } = await api.control.snapshot.query();
  if (procedure?.kind === 'scan' && options.queue && (await leavesWantedSetup(api, procedure.id, options)))
    return add();
  if (procedure?.kind === 'scan' && procedure.status !== 'running' && !options.queue) {
    const { id, status, step } = procedure;
    const held = await api.scans.get.query({ id });
    const isRepeated = held.setupName === setup.name && isDeepStrictEqual(held.request, request);
    if (isRepeated && (await isSameSetup(api, held, options))) {
      printNote(`Scan ${id} is this scan, ${status}. It goes on at ${step.toLowerCase()}.`);
      return api.scans.resume.mutate({ id }).then(() => id);
    }
    const remedy = `Run "beamdesk scans resume ${id}" or "beamdesk scans abort ${id}", or add --queue.`;
    if (status !== 'interrupted') throw new CommandFailure(`Scan ${id} is ${status}. ${remedy}`);
    printNote(`Scan ${id} was interrupted, and is now aborted. It keeps its points, and can still be resumed.`);
    await api.scans.abort.mutate({ id });
  }
  await openSetup(api, options.setup, changes);
  return add();
}

async function takeScan(options: Options): Promise<void> {
  const request = requestOf(options);
  const interruption = catchInterruption();
  await withEngine(options, options.queue ? 'lasting' : 'served', async (api) => {
    const id = await startScan(api, request, options);
    if (options.queue) return printResult(options, { scan: id }, () => `Scan ${id} is in the queue.`);
    printNote(`Scan ${id} has started. Ctrl-C aborts it, and restores the settings.`);
    reportScan(options, await followScan(api, id, interruption), interruption);
  });
}

export function addScan(program: Command): void {
  const command = program
    .command('scan')
    .description('take one run for each value of a parameter, then restore it; the supplies stay on afterwards')
    .option('--setup <setup>', 'a preset or a TOML file; if left out, the setup used last')
    .option(
      '--vary <path=values>',
      'FROM:TO:STEP or a list with commas; repeat it to nest, the outermost first',
      repeated,
    )
    .option('--duration <t>', 'end a point after this much time with beam')
    .option('--tracks <n>', 'end a point when this many tracks have probed the plane')
    .option('--events <n>', 'end a point after this many events')
    .option('--precision <share>', "end a point when its efficiency's error is this small, such as 0.1%")
    .option('--settle <t>', 'wait this long between a verified setting and its run')
    .option('--plane <name>', 'whose efficiency and noise to measure; by default the varied plane, else the dut')
    .option('--max-noise <rate>', 'the most noise per pixel for the proposed working point (default: 1Hz)')
    .option('--max-noise-per-event <hits>', 'the same for triggered data, per pixel and event (default: 1e-5)')
    .option('--no-beam', 'do not wait for beam')
    .option('--name <text>', "the scan's title")
    .option('--set <path=value>', 'change a parameter first; may be repeated', repeated)
    .option('--queue', 'leave the scan to an engine that stays, and return at once')
    .addOption(forceOption())
    .action(() => takeScan(optionsOf<Options>(command)));
}
