import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { syncFolder } from '../../formats/raw/raw-writer.js';
import type { CampaignFolder } from './campaign-folder.js';

/** Relative to the campaign folder. */
export function rawFileOf(run: number): string {
  return `raw/run-${String(run).padStart(6, '0')}.mcap`;
}

/** The campaign's raw files, by the numbers in their names. */
export async function rawFilesIn(folder: CampaignFolder): Promise<{ run: number; file: string }[]> {
  return (existsSync(folder.raw) ? await readdir(folder.raw) : []).sort().flatMap((name) => {
    const digits = /^run-(\d{1,9})\.mcap$/.exec(name)?.[1];
    return digits ? { run: Number(digits), file: `raw/${name}` } : [];
  });
}

async function lastReserved(folder: CampaignFolder): Promise<number> {
  const last = existsSync(folder.runCounter) ? Number(await readFile(folder.runCounter, 'utf8')) : 0;
  return Number.isSafeInteger(last) ? last : 0;
}

/** A number above every one that the catalogue, the counter or a raw file knows; on disk before it is returned. */
export async function reserveRunNumber(folder: CampaignFolder, highestInCatalogue: number): Promise<number> {
  const known = Math.max(highestInCatalogue, await lastReserved(folder));
  const run = 1 + (await rawFilesIn(folder)).reduce((highest, raw) => Math.max(highest, raw.run), known);
  // Not recursive, so that a campaign which has been moved is not begun again in its old place.
  if (!existsSync(folder.raw)) await mkdir(folder.raw);
  const draft = `${folder.runCounter}.new`;
  await writeFile(draft, `${run}\n`, { flush: true });
  await rename(draft, folder.runCounter);
  await syncFolder(folder.root);
  return run;
}
