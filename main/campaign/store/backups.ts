import { existsSync, readdirSync, renameSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CampaignFolder } from './campaign-folder.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const NEWEST_KEPT = 4;
const DAYS_KEPT = 7;

const HOURLY = /^campaign-(\d+)\.sqlite$/;
const BEFORE_LOSS = /^campaign-before-loss-(\d+)\.sqlite$/;

/** Oldest first. */
function timesMsIn(names: string[], pattern: RegExp): number[] {
  return names.flatMap((name) => pattern.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
}

const hourlyPath = (folder: CampaignFolder, atMs: number): string => join(folder.backups, `campaign-${atMs}.sqlite`);
const beforeLossPath = (folder: CampaignFolder, atMs: number): string =>
  join(folder.backups, `campaign-before-loss-${atMs}.sqlite`);
const namesIn = ({ backups }: CampaignFolder): string[] => (existsSync(backups) ? readdirSync(backups) : []);

/** For a database that is begun anew: copies of the empty one would soon push the last good copy out. */
export function keepNewestBackup(folder: CampaignFolder): void {
  const atMs = timesMsIn(namesIn(folder), HOURLY).at(-1);
  if (atMs !== undefined) renameSync(hourlyPath(folder, atMs), beforeLossPath(folder, atMs));
}

/** The newest copy that was made before the database was lost, if it ever was. */
export function backupBeforeLoss(folder: CampaignFolder): { path: string; atMs: number } | undefined {
  const atMs = timesMsIn(namesIn(folder), BEFORE_LOSS).at(-1);
  return atMs === undefined ? undefined : { path: beforeLossPath(folder, atMs), atMs };
}

/** Hourly copies of the database. The newest few stay, and the first of each of the last days that have one. */
export class Backups {
  private underWay: Promise<void> | null = null;

  constructor(
    private readonly database: { copyTo(path: string): Promise<unknown> },
    private readonly folder: CampaignFolder,
  ) {}

  makeIfDue(nowMs = Date.now(), periodMs = HOUR_MS): Promise<void> {
    return (this.underWay ??= this.make(nowMs, periodMs).finally(() => (this.underWay = null)));
  }

  async whenIdle(): Promise<void> {
    await this.underWay?.catch(() => {});
  }

  private async make(nowMs: number, periodMs: number): Promise<void> {
    const { folder } = this;
    // Not recursive, so that a campaign which has been moved is not begun again in its old place.
    if (!existsSync(folder.backups)) await mkdir(folder.backups);
    // Copies made before a migration or a loss have other names, and stay for good.
    const earlier = timesMsIn(await readdir(folder.backups), HOURLY);
    if (earlier.some((atMs) => Math.abs(nowMs - atMs) < periodMs)) return;
    const draft = join(folder.backups, 'unfinished');
    try {
      await rm(draft, { force: true });
      await this.database.copyTo(draft);
      await rename(draft, hourlyPath(folder, nowMs));
    } finally {
      await rm(draft, { force: true });
    }

    const all = [...earlier, nowMs].sort((a, b) => a - b);
    const dayOf = (atMs: number): number => Math.floor(atMs / DAY_MS);
    const daily = all.filter((atMs, index) => index === 0 || dayOf(atMs) !== dayOf(all[index - 1]));
    // After the clock has been set back, the one just made is not the last by its name.
    const kept = new Set([nowMs, ...all.slice(-NEWEST_KEPT), ...daily.slice(-DAYS_KEPT)]);
    for (const atMs of all) if (!kept.has(atMs)) await rm(hourlyPath(folder, atMs));
  }
}
