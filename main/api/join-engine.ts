import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineAddress } from '../../common/api/engine-address.js';
import { messageOf } from '../../common/text/errors.js';
import { CampaignFolder } from '../campaign/store/campaign-folder.js';
import type { EngineClient } from './client.js';
import { isOwned, readEngineAddress } from './ownership.js';

const PATIENCE_MS = 30_000;
const RETRY_MS = 100;

/** A connection to the engine that owns the folder, or null if none does. Waits for one that is starting or ending. */
export async function joinEngine(folder: CampaignFolder, name?: string): Promise<EngineClient | null> {
  const deadlineMs = performance.now() + PATIENCE_MS;
  while (isOwned(folder)) {
    try {
      return await connect(folder, name);
    } catch (error) {
      if (performance.now() > deadlineMs) {
        const problem = `An engine owns ${folder.root} but cannot be reached (${messageOf(error)})`;
        throw new Error(`${problem}. ${howToEnd(folder)}, or name another folder with --data.`, { cause: error });
      }
      await sleep(RETRY_MS);
    }
  }
  // An engine that was killed leaves this file behind.
  return existsSync(folder.forwardingAddress)
    ? connect(folder, name, folder.forwardingAddress).catch(() => null)
    : null;
}

/** The address of the folder's running engine, or null. */
export async function findEngine(folder: CampaignFolder): Promise<EngineAddress | null> {
  const client = await joinEngine(folder);
  client?.close();
  return client?.address ?? null;
}

/** Creates the folder, unless an engine has it: then it may have been moved or have turned unwritable, and stays so. */
export async function campaignFolderAt(path: string): Promise<CampaignFolder> {
  const folder = new CampaignFolder(path, { mayCreate: false });
  if (!isOwned(folder) && !(await findEngine(folder))) folder.create();
  return folder;
}

function howToEnd(folder: CampaignFolder): string {
  try {
    const { pid } = readEngineAddress(folder);
    const command = process.platform === 'win32' ? `taskkill /F /PID ${pid}` : `kill ${pid}`;
    const suspended = process.platform === 'win32' ? '' : `If it was suspended, "kill -CONT ${pid}" lets it go on. `;
    return `It is process ${pid}. ${suspended}Otherwise end it with "${command}", which changes no voltage`;
  } catch {
    const finder = process.platform === 'win32' ? 'the Task Manager' : `"fuser ${folder.lock('engine')}"`;
    return `It may be another beamdesk command that is still at work. Wait for it, or find its process with ${finder} and end it`;
  }
}

async function connect(folder: CampaignFolder, name: string | undefined, path?: string): Promise<EngineClient> {
  const { EngineClient } = await import('./client.js');
  const client = new EngineClient(readEngineAddress(folder, path), name);
  // A suspended engine accepts connections and never answers.
  const timeout = setTimeout(() => client.close(), PATIENCE_MS);
  try {
    await client.api.engine.info.query();
    return client;
  } catch (error) {
    client.close();
    throw error;
  } finally {
    clearTimeout(timeout);
  }
}
