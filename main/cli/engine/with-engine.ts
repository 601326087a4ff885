import { userInfo } from 'node:os';
import { joinEngine } from '../../api/join-engine.js';
import type { EngineAccess } from '../../api/local-engine.js';
import { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { detachEngine } from './detach-engine.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { namingAFullDisk } from './full-disk.js';
import type { GlobalOptions } from '../options/options.js';
import { printNote } from '../terminal/output.js';

export type Api = EngineAccess['api'];

/**
 * What a command does if no engine owns the folder. `brief`: it is the engine for a moment. `served`: it is the engine
 * for as long as it runs, and others can join. `lasting`: it starts one that stays, because a state is to be kept.
 */
export type EngineNeed = 'brief' | 'served' | 'lasting';

function clientName(): string {
  try {
    return `${userInfo().username} (command line)`;
  } catch {
    // In a container, the user may have no name.
    return 'command line';
  }
}

async function serveHere(folder: CampaignFolder, { backend }: GlobalOptions): Promise<EngineAccess | null> {
  const [{ serveCampaign }, { EngineClient }] = await Promise.all([
    import('../../api/serve-campaign.js'),
    import('../../api/client.js'),
  ]);
  const served = await serveCampaign(folder, { backend });
  if (!served) return null;
  void served.shutdownRequested.then(() => served.engine.stop());
  const client = new EngineClient(served.address, clientName());
  return { api: client.api, close: () => served.close().finally(() => client.close()) };
}

async function reachEngine(
  folder: CampaignFolder,
  options: GlobalOptions,
  need: EngineNeed,
): Promise<EngineAccess & { isOwn: boolean }> {
  // Goes round again if another engine was quicker.
  for (;;) {
    const client = await joinEngine(folder, clientName());
    if (client) return { api: client.api, close: () => client.close(), isOwn: false };
    folder.create();
    if (need === 'lasting') {
      await detachEngine(folder, ['--backend', options.backend]);
      printNote(`Started an engine on ${folder.root}. "beamdesk shutdown" ends it.`);
      continue;
    }
    const own =
      need === 'served'
        ? await serveHere(folder, options)
        : (await import('../../api/local-engine.js')).openLocalEngine(folder, clientName(), {
            backend: options.backend,
          });
    if (own) return { ...own, isOwn: true };
  }
}

/** `isOwn`: no engine was running, so this command is the engine. */
export async function withEngine<Result>(
  options: GlobalOptions,
  need: EngineNeed,
  use: (api: Api, isOwn: boolean) => Promise<Result>,
): Promise<Result> {
  // An engine can be joined, and ramped down, also in a folder that can no longer be written.
  const folder = new CampaignFolder(options.data, { mayCreate: false });
  const engine = await namingAFullDisk(folder, () => reachEngine(folder, options, need));
  try {
    return await use(engine.api, engine.isOwn);
  } catch (error) {
    const { data, message } = error as Error & { data?: { code?: string } };
    if (data?.code === 'BAD_REQUEST' || data?.code === 'NOT_FOUND') throw new CommandFailure(message, EXIT.badInput);
    throw error;
  } finally {
    await engine.close();
  }
}
