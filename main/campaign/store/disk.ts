import { statfsSync, type StatsFs } from 'node:fs';
import { statfs } from 'node:fs/promises';

const freeBOf = ({ bavail, bsize }: StatsFs): number => bavail * bsize;

export function diskFreeB(path: string): number | null {
  try {
    return freeBOf(statfsSync(path));
  } catch {
    return null;
  }
}

/** The same, without waiting for the disk. */
export function readDiskFreeB(path: string): Promise<number | null> {
  return statfs(path).then(freeBOf, () => null);
}
