import { once } from 'node:events';
import type { EngineAddress } from '../../../common/api/engine-address.js';
import { findEngine } from '../../api/join-engine.js';
import type { ServerOptions } from '../../api/server.js';
import type { EngineOptions } from '../../control/engine.js';
import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { namingAFullDisk } from './full-disk.js';
import { catchInterruption } from '../terminal/interruption.js';
import { printNote } from '../terminal/output.js';

/** Serves the campaign from this process until told to end. If an engine owns it already, announces that one. */
export async function hostEngine(
  folder: CampaignFolder,
  options: EngineOptions & ServerOptions,
  announce: (address: EngineAddress) => void,
): Promise<void> {
  const { serveCampaign } = await import('../../api/serve-campaign.js');
  for (;;) {
    const running = await findEngine(folder);
    if (running) {
      printNote(`An engine (process ${running.pid}) already owns ${folder.root}; this is its address.`);
      return announce(running);
    }
    const served = await namingAFullDisk(folder, () => serveCampaign(folder, options));
    // Another engine was quicker.
    if (!served) continue;
    served.engine.services.scans.resumeAfterCrash();
    const interrupted = once(catchInterruption(), 'abort');
    printNote(`Campaign folder: ${folder.root}. Ctrl-C ends the engine.`);
    announce(served.address);
    await Promise.race([interrupted, served.shutdownRequested]);
    return served.close();
  }
}
