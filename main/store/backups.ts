import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type Database from 'better-sqlite3';
import type { CampaignFolder } from './campaign-folder.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const NEWEST_KEPT = 4;
const DAYS_KEPT = 7;

/** Hourly copies of the database. The newest few stay, and the first of each of the last days that have one. */
export class Backups {
  private underWay: Promise<void> | null = null;

  constructor(
    private readonly database: Database.Database,
    private readonly folder: CampaignFolder,
  ) {}

  makeIfDue(nowMs = Date.now()): Promise<void> {
    return (this.underWay ??= this.make(nowMs).finally(() => (this.underWay = null)));
  }

  async whenIdle(): Promise<void> {
    await this.underWay?.catch(() => {});
  }

  private async make(nowMs: number): Promise<void> {
    mkdirSync(this.folder.backups, { recursive: true });
    if (this.timesMs().some((atMs) => Math.abs(nowMs - atMs) < HOUR_MS)) return;
    const draft = join(this.folder.backups, 'unfinished');
    try {
      rmSync(draft, { force: true });
      await this.database.backup(draft);
      renameSync(draft, this.pathOf(nowMs));
    } finally {
      rmSync(draft, { force: true });
    }
    const all = this.timesMs();
    const dayOf = (atMs: number): number => Math.floor(atMs / DAY_MS);
    const daily = all.filter((atMs, index) => index === 0 || dayOf(atMs) !== dayOf(all[index - 1]));
    const kept = new Set([...all.slice(-NEWEST_KEPT), ...daily.slice(-DAYS_KEPT)]);
    for (const atMs of all) if (!kept.has(atMs)) rmSync(this.pathOf(atMs));
  }

  /** Oldest first. Copies made before a migration have other names, and stay for good. */
  private timesMs(): number[] {
    return readdirSync(this.folder.backups)
      .flatMap((name) => /^campaign-(\d+)\.sqlite$/.exec(name)?.slice(1).map(Number) ?? [])
      .sort((a, b) => a - b);
  }

  private pathOf(atMs: number): string {
    return join(this.folder.backups, `campaign-${atMs}.sqlite`);
  }
}
