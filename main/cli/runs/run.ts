import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { COMMANDS, type RunCommand, STATES } from '../../../common/runs/run-control.js';
import type { RunLimits, RunRecord } from '../../../common/runs/runs.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { openSetup } from '../engine/open-setup.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { addLimitOptions, changeOf, forceOption, type LimitOptions, limitsOf } from '../options/run-options.js';
import { runJson, runText } from './run-result.js';
import { type Api, withEngine } from '../engine/with-engine.js';

const POLL_MS = 200;

interface Options extends GlobalOptions, LimitOptions {
  setup?: string;
  set?: string[];
  force?: boolean;
}

/** Step by step rather than by `take-data`, so that no run starts after a Ctrl-C. */
async function startRun(api: Api, limits: RunLimits, interruption: AbortSignal): Promise<number> {
  const interrupted = once(interruption, 'abort');
  const { state } = await api.control.snapshot.query();
  const steps: RunCommand[] = state === 'configured' ? ['ramp-up'] : ['configure', 'ramp-up'];
  for (const command of steps) {
    if (interruption.aborted) break;
    printNote(`${STATES[COMMANDS[command].via].label}...`);
    await Promise.race([api.control.command.mutate({ command }), interrupted]);
  }
  if (interruption.aborted) throw new CommandFailure('Interrupted before the run began.', EXIT.interrupted);
  return (await api.control.command.mutate({ command: 'start', limits })).run!.number;
}

async function followRun(api: Api, run: number, interruption: AbortSignal): Promise<RunRecord> {
  const progress = new Progress();
  for (;;) {
    const { state, run: current, alarms } = await api.control.snapshot.query();
    if (current?.number !== run || (!current.isActive && state !== 'stopping')) return api.runs.get.query({ run });
    for (const { id, severity, what, remedy, clearedAtMs } of alarms) {
      if (clearedAtMs === null) progress.note(`alarm (${severity}): ${what} ${remedy}`, `alarm ${id}`);
    }
    if (interruption.aborted && state === 'running') {
      // How it ended is in the run's record.
      await api.control.command.mutate({ command: 'stop', force: true }).catch(() => {});
    } else await sleep(POLL_MS);
  }
}

async function takeRun(options: Options): Promise<void> {
  const givenLimits = limitsOf(options);
  const changes = (options.set ?? []).map(changeOf);
  const interruption = catchInterruption();
  const record = await withEngine(options, 'served', async (api) => {
    await api.control.take.mutate({ force: options.force });
    await openSetup(api, options.setup, changes);
    const { maxDurationS, maxEvents, maxSizeB } = (await api.setups.get.query()).setup.run;
    const run = await startRun(api, givenLimits ?? { maxDurationS, maxEvents, maxSizeB }, interruption);
    printNote(`Run ${run} has started. Ctrl-C stops it.`);
    return followRun(api, run, interruption);
  });
  printResult(options, runJson(record), () => runText(record));
  if (record.status !== 'complete')
    throw new CommandFailure(`Run ${record.run} is ${record.status}. ${record.problem ?? ''}`);
}

export function addRun(program: Command): void {
  const command = program
    .command('run')
    .description('configure, ramp up and take one run; the supplies stay on afterwards')
    .option('--setup <setup>', 'a preset or a TOML file; if left out, the setup used last');
  addLimitOptions(command)
    .option('--set <path=value>', 'change a parameter first; may be repeated', (text, all: string[] = []) => [
      ...all,
      text,
    ])
    .addOption(forceOption())
    .action(() => takeRun(optionsOf<Options>(command)));
}
