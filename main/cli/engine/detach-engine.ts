import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineAddress } from '../../../common/api/engine-address.js';
import { findEngine } from '../../api/join-engine.js';
import { compiledPath } from '../../runtime/paths.js';
import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { CommandFailure } from '../terminal/exit.js';
import { namingAFullDisk } from './full-disk.js';

const POLL_MS = 100;

/** The folder's engine; if there is none, one is started that outlives this process and its terminal. */
export function detachEngine(folder: CampaignFolder, serveArguments: string[]): Promise<EngineAddress> {
  return namingAFullDisk(folder, () => findOrStart(folder, serveArguments));
}

async function findOrStart(folder: CampaignFolder, serveArguments: string[]): Promise<EngineAddress> {
  let address = await findEngine(folder);
  if (address) return address;

  const errors = openSync(folder.engineErrors, 'a');
  const earlierLength = readFileSync(folder.engineErrors, 'utf8').length;
  const command = [compiledPath('main/cli/main.js'), 'serve', '--data', folder.root, ...serveArguments];
  const child = spawn(process.execPath, command, {
    cwd: folder.root,
    detached: true,
    stdio: ['ignore', 'ignore', errors],
    windowsHide: true,
  });
  child.unref();
  closeSync(errors);

  while (!address) {
    await sleep(POLL_MS);
    // Noted before looking: a child that lost the race to another engine ends too, and that engine will do.
    const hasEnded = child.exitCode !== null || child.signalCode !== null;
    address = await findEngine(folder);
    if (!address && hasEnded) {
      const reason = readFileSync(folder.engineErrors, 'utf8').slice(earlierLength).trim();
      const silence = `It ended with ${child.signalCode ?? `status ${child.exitCode}`}. Run "beamdesk serve" to see why.`;
      throw new CommandFailure(`The engine did not start.\n${reason || silence}`, child.exitCode || undefined);
    }
  }
  // Still starting, it would take the folder over as soon as the engine that won has ended.
  if (address.pid !== child.pid) child.kill();
  return address;
}
