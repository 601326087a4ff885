import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { type EngineAddress, engineAddressSchema } from '../../common/engine-address.js';
import type { CampaignFolder } from '../store/campaign-folder.js';
import { FileLock } from '../store/file-lock.js';

/** Outlasts a command that takes the lock for a moment to see whether it is free. */
const CLAIM_WAIT_MS = 500;

/** The right to be the one engine of a campaign. The lock decides; `engine.json` only says where the owner listens. */
export class Ownership {
  private constructor(
    private readonly folder: CampaignFolder,
    private readonly lock: FileLock,
  ) {}

  /** Null if another engine owns the folder. */
  static claim(folder: CampaignFolder): Ownership | null {
    const lock = FileLock.acquire(folder.lock('engine'), CLAIM_WAIT_MS);
    if (!lock) return null;
    rmSync(folder.engineAddress, { force: true });
    return new Ownership(folder, lock);
  }

  publish(address: EngineAddress): void {
    const draft = `${this.folder.engineAddress}.new`;
    // The mode applies only to a file that is new.
    rmSync(draft, { force: true });
    writeFileSync(draft, `${JSON.stringify(address)}\n`, { mode: 0o600, flag: 'wx' });
    renameSync(draft, this.folder.engineAddress);
  }

  release(): void {
    rmSync(this.folder.engineAddress, { force: true });
    this.lock.release();
  }
}

export function isOwned(folder: CampaignFolder): boolean {
  const lock = FileLock.acquire(folder.lock('engine'));
  lock?.release();
  return lock === null;
}

export function readEngineAddress(folder: CampaignFolder): EngineAddress {
  return engineAddressSchema.parse(JSON.parse(readFileSync(folder.engineAddress, 'utf8')));
}
