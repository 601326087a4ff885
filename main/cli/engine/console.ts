import { spawn } from 'node:child_process';
import type { Command } from 'commander';
import { consoleUrl } from '../../../common/api/engine-address.js';
import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import { campaignFolderAt } from '../../api/join-engine.js';
import { compiledPath } from '../../runtime/paths.js';
import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { findElectron, hasDisplay, openInBrowser } from './desktop.js';
import { hostEngine } from './host-engine.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { printNote } from '../terminal/output.js';
import { printAddress } from './serve.js';

/** Resolves when the window is closed; with false if Electron failed. */
function runShell(electron: string, folder: CampaignFolder, { backend }: GlobalOptions): Promise<boolean> {
  const env = {
    ...process.env,
    BEAMDESK_NODE: process.execPath,
    BEAMDESK_DATA: folder.root,
    BEAMDESK_BACKEND: backend,
    // Editors built on Electron set this in their terminals.
    ELECTRON_RUN_AS_NODE: undefined,
  };
  return new Promise((resolve) => {
    spawn(electron, [compiledPath('electron/main.js')], { env, stdio: 'inherit' })
      .on('error', () => resolve(false))
      .on('exit', (status) => resolve(status === 0));
  });
}

async function openConsole(options: GlobalOptions): Promise<void> {
  const folder = await campaignFolderAt(options.data);
  const electron = findElectron();
  let obstacle = electron ? 'There is no display' : "Electron's binary is not installed";
  if (electron && hasDisplay()) {
    if (await runShell(electron, folder, options)) return;
    obstacle = 'Electron failed';
  }
  printNote(`${obstacle}, so the same console is served to a browser. Open the URL below.`);
  await hostEngine(folder, { backend: options.backend }, (address) => {
    printAddress(options, address);
    if (hasDisplay()) openInBrowser(consoleUrl(address));
  });
}

/** What `beamdesk` does without a command. */
export function addConsole(program: Command): void {
  program
    .helpCommand(true)
    .allowExcessArguments()
    .action(() => {
      if (program.args.length === 0) return openConsole(optionsOf(program));
      const names = program.commands.map((command) => command.name());
      const guess = closestWord(program.args[0], names);
      const remedy = guess ? `Use "${guess}", or see --help` : `Use one of ${names.join(', ')}`;
      throw new InputError(program.args[0], 'unknown command', remedy);
    });
}
