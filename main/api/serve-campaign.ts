import { once } from 'node:events';
import type { EngineAddress } from '../../common/api/engine-address.js';
import { limitKeptMemory } from '../runtime/allocator.js';
import { Engine, type EngineOptions } from '../control/engine.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { Ownership } from './ownership.js';
import { Remote } from './remote/remote.js';
import { ApiServer, type ServerOptions } from './server.js';

export interface ServedCampaign {
  address: EngineAddress;
  engine: Engine;
  /** Resolves when a client asks the engine to end. */
  shutdownRequested: Promise<unknown>;
  close(): Promise<void>;
}

/** Takes the folder, starts an engine on it and serves it. Null if another engine owns the folder. */
export async function serveCampaign(
  folder: CampaignFolder,
  options: EngineOptions & ServerOptions = {},
): Promise<ServedCampaign | null> {
  const ownership = Ownership.claim(folder);
  if (!ownership) return null;
  let engine: Engine | undefined;
  let server: ApiServer | undefined;
  let remote: Remote | undefined;
  const close = async (): Promise<void> => {
    // In this order, clients still hear how a run or an analysis ended.
    await engine?.stop();
    await server?.close();
    await remote?.close();
    try {
      await engine?.close();
    } finally {
      ownership.release();
    }
  };
  try {
    limitKeptMemory();
    engine = new Engine(folder, { isServed: true, ...options });
    if (options.natsUrl !== undefined) await engine.coprocessor.useWorkers(options.natsUrl);
    await engine.startMonitoring();
    remote = new Remote(engine, options.pageFolder);
    server = new ApiServer(engine, options, { remote });
    const address = await server.listen();
    await remote.resume();
    ownership.publish(address);
    engine.log.info({ url: address.url }, 'engine listening');
    return { address, engine, shutdownRequested: once(server, 'shutdownRequest'), close };
  } catch (error) {
    // The first failure is the one to tell.
    await close().catch(() => {});
    throw error;
  }
}
