import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import type { CampaignFolder } from './campaign-folder.js';

/** Relative to the campaign folder. */
export function rawFileOf(run: number): string {
  return `raw/run-${String(run).padStart(6, '0')}.mcap`;
}

/** The campaign's raw files, by the numbers in their names. */
export function rawFilesIn(folder: CampaignFolder): { run: number; file: string }[] {
  return (existsSync(folder.raw) ? readdirSync(folder.raw).sort() : []).flatMap((name) => {
    const digits = /^run-(\d{1,9})\.mcap$/.exec(name)?.[1];
    return digits ? { run: Number(digits), file: `raw/${name}` } : [];
  });
}

function lastReserved(folder: CampaignFolder): number {
  const last = existsSync(folder.runCounter) ? Number(readFileSync(folder.runCounter, 'utf8')) : 0;
  return Number.isSafeInteger(last) ? last : 0;
}

function syncFolder(path: string): void {
  // Windows can neither open a folder nor needs to.
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** A number above every one that the catalogue, the counter or a raw file knows; on disk before it is returned. */
export function reserveRunNumber(folder: CampaignFolder, highestInCatalogue: number): number {
  const known = Math.max(highestInCatalogue, lastReserved(folder));
  const run = 1 + rawFilesIn(folder).reduce((highest, raw) => Math.max(highest, raw.run), known);
  mkdirSync(folder.raw, { recursive: true });
  const draft = `${folder.runCounter}.new`;
  writeFileSync(draft, `${run}\n`, { flush: true });
  renameSync(draft, folder.runCounter);
  syncFolder(folder.root);
  return run;
}
