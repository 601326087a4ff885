import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type EngineAddress, engineAddressSchema } from '../../common/api/engine-address.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { identityOf, readIdentity } from '../campaign/store/database-files.js';
import { FileLock } from '../campaign/store/file-lock.js';

/** Outlasts a command that takes the lock for a moment to see whether it is free. */
const CLAIM_WAIT_MS = 500;
const UPKEEP_PERIOD_MS = 200;

/** People delete lock files that they take for stale. So there are two, and the owner replaces one that has gone. */
const lockPathsOf = (folder: CampaignFolder): string[] => [folder.lock('engine'), folder.ownerLock];

interface HeldLock {
  path: string;
  lock: FileLock;
  identity: string;
}

function hold(path: string, waitMs = 0): HeldLock | null {
  const lock = FileLock.acquire(path, waitMs);
  return lock && { path, lock, identity: identityOf(path) };
}

function writeAddress(path: string, address: EngineAddress): void {
  const draft = `${path}.new`;
  // The mode applies only to a file that is new.
  rmSync(draft, { force: true });
  try {
    writeFileSync(draft, `${JSON.stringify(address)}\n`, { mode: 0o600, flag: 'wx' });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The right to be the one engine of a campaign. The locks decide; `engine.json` only says where the owner listens. */
export class Ownership {
  private readonly folderIdentity: string;
  private readonly timer: NodeJS.Timeout;
  private published: { address: EngineAddress; identity: string } | undefined;
  private isForwarding = false;
  private isReleased = false;

  private constructor(
    private readonly folder: CampaignFolder,
    private readonly locks: HeldLock[],
  ) {
    this.folderIdentity = identityOf(folder.root);
    // What cannot be replaced now is tried again; a folder that cannot be written has its own alarm.
    this.timer = setInterval(() => void this.replaceWhatHasGone().catch(() => {}), UPKEEP_PERIOD_MS).unref();
  }

  /** Null if another engine owns the folder. */
  static claim(folder: CampaignFolder): Ownership | null {
    const locks: HeldLock[] = [];
    for (const path of lockPathsOf(folder)) {
      const held = hold(path, CLAIM_WAIT_MS);
      if (!held) return (locks.forEach(({ lock }) => lock.release()), null);
      locks.push(held);
    }
    rmSync(folder.engineAddress, { force: true });
    return new Ownership(folder, locks);
  }

  publish(address: EngineAddress): void {
    const { engineAddress } = this.folder;
    writeAddress(engineAddress, address);
    this.published = { address, identity: identityOf(engineAddress) };
  }

  release(): void {
    clearInterval(this.timer);
    this.isReleased = true;
    try {
      this.forward(false);
      // After a move, the file in the old place may be another engine's.
      const { engineAddress } = this.folder;
      if (identityOf(engineAddress) === this.published?.identity) rmSync(engineAddress);
    } finally {
      for (const { lock } of this.locks) lock.release();
    }
  }

  /** Commands that are given the old path must still reach this engine, and not begin a new campaign there. */
  private forward(isMoved: boolean): void {
    if (!this.published || isMoved === this.isForwarding) return;
    if (isMoved) writeAddress(this.folder.forwardingAddress, this.published.address);
    else rmSync(this.folder.forwardingAddress, { force: true });
    this.isForwarding = isMoved;
  }

  private async replaceWhatHasGone(): Promise<void> {
    const { folder, locks, published } = this;
    const [address, ...found] = await Promise.all(
      [folder.engineAddress, ...locks.map(({ path }) => path)].map((path) => readIdentity(path)),
    );
    const isWhole = locks.every(({ identity }, at) => identity === found[at]);
    if (this.isReleased) return;
    if (isWhole && (!published || published.identity === address)) return this.forward(false);
    if (identityOf(folder.root) !== this.folderIdentity) return this.forward(true);
    for (const [at, { path, lock, identity }] of locks.entries()) {
      if (identityOf(path) === identity) continue;
      if (!existsSync(dirname(path))) mkdirSync(dirname(path));
      const held = hold(path);
      if (!held) return;
      lock.release();
      locks[at] = held;
    }
    if (published && published.identity !== address) this.publish(published.address);
  }
}

export function isOwned(folder: CampaignFolder): boolean {
  return lockPathsOf(folder).some((path) => {
    if (!existsSync(path)) return false;
    const lock = FileLock.acquire(path);
    lock?.release();
    return lock === null;
  });
}

export function readEngineAddress(folder: CampaignFolder, path = folder.engineAddress): EngineAddress {
  return engineAddressSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
}
