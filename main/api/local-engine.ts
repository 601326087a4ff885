import { createTRPCClient, localLink, type TRPCClient } from '@trpc/client';
import { Engine, type EngineOptions } from '../control/engine.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { Ownership } from './ownership.js';
import { type AppRouter, appRouter } from './router.js';
import type { Context } from './trpc.js';

export interface EngineAccess {
  api: TRPCClient<AppRouter>;
  close(): void | Promise<void>;
}

/** An engine for one short command, in this process and on no port. Null if another engine owns the folder. */
export function openLocalEngine(folder: CampaignFolder, name: string, options: EngineOptions): EngineAccess | null {
  const ownership = Ownership.claim(folder);
  if (!ownership) return null;
  try {
    const engine = new Engine(folder, options);
    const context: Context = {
      engine,
      client: { id: 1, name },
      role: 'operator',
      isCongested: () => false,
      requestShutdown() {},
    };
    const link = localLink({ router: appRouter, createContext: () => Promise.resolve(context) });
    return {
      api: createTRPCClient<AppRouter>({ links: [link] }),
      close: () => engine.close().finally(() => ownership.release()),
    };
  } catch (error) {
    ownership.release();
    throw error;
  }
}
