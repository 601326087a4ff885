import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import { COMMANDS, RUN_COMMANDS, type RunCommand } from '../../../common/runs/run-control.js';
import { findEngine } from '../../api/join-engine.js';
import { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { optionsOf } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { addLimitOptions, forceOption, type LimitOptions, limitsOf } from '../options/run-options.js';
import { stateLine, statusJson, statusText } from './status-report.js';
import { withEngine } from '../engine/with-engine.js';

/** These leave a state that only a running engine keeps. */
const LASTING: readonly RunCommand[] = ['configure', 'take-data'];

/** A new campaign would answer "Safe" for its emulators, while the real supplies stay on. */
async function refuseMissingCampaign(path: string): Promise<void> {
  if (existsSync(path) || (await findEngine(new CampaignFolder(path, { mayCreate: false })))) return;
  const remedy = 'If the campaign has been moved, name its new place with --data';
  throw new InputError(path, 'there is no such folder, so nothing was ramped down', remedy);
}

function addStateCommand(program: Command, name: RunCommand): void {
  const { does, to } = COMMANDS[name];
  const command = program.command(name).description(does[0].toLowerCase() + does.slice(1));
  if (to === 'running') {
    addLimitOptions(command).option('--roll-over', 'start the next run when one of these limits is reached');
  }
  command.addOption(forceOption()).action(async () => {
    const options = optionsOf<LimitOptions & { force?: boolean; rollOver?: boolean }>(command);
    const limits = limitsOf(options);
    if (options.rollOver && !limits) command.error('error: --roll-over needs --duration, --events or --size');
    if (name === 'ramp-down') await refuseMissingCampaign(options.data);
    await withEngine(options, LASTING.includes(name) ? 'lasting' : 'brief', async (api, isOwn) => {
      const snapshot = await api.control.command.mutate({
        command: name,
        limits: limits && { ...limits, rollOver: options.rollOver },
        force: options.force,
      });
      printResult(options, statusJson(snapshot, !isOwn), () => stateLine(snapshot));
      if (name === 'ramp-down' && isOwn && snapshot.mode === 'SIMULATION') {
        printNote(`No engine runs on ${options.data}, and its setup is simulated. No real supply was ramped down.`);
      }
    });
  });
}

export function addStateCommands(program: Command): void {
  const status = program
    .command('status')
    .description('show the state, the run, the devices and the alarms')
    .action(() => {
      const options = optionsOf(status);
      return withEngine(options, 'brief', async (api, isOwn) => {
        const snapshot = await api.control.snapshot.query();
        printResult(options, statusJson(snapshot, !isOwn), () => statusText(snapshot, !isOwn));
      });
    });
  for (const name of RUN_COMMANDS) addStateCommand(program, name);
}
