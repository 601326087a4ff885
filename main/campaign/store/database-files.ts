import { accessSync, type BigIntStats, constants, statSync } from 'node:fs';
import { stat } from 'node:fs/promises';

/** An open database is these three files together. */
export const filesOf = (database: string): string[] => [database, `${database}-wal`, `${database}-shm`];

const joined = (all: (BigIntStats | undefined)[]): string =>
  all.map((stats) => (stats ? `${stats.dev}:${stats.ino}` : 'none')).join();

/** Changes when one of the files or folders is deleted, moved away or replaced, provided that it is held open. */
export function identityOf(...paths: string[]): string {
  return joined(paths.map((path) => statSync(path, { bigint: true, throwIfNoEntry: false })));
}

/** The same, without waiting for the disk. */
export async function readIdentity(...paths: string[]): Promise<string> {
  return joined(await Promise.all(paths.map((path) => stat(path, { bigint: true }).catch(() => undefined))));
}

/**
 * Call it before any use of an open database, even a read. SQLite keeps its `-shm` file mapped into memory, and the
 * system kills a process that touches it (SIGBUS) once the file is immutable or its disk read-only.
 */
export function refuseIfReadOnly(database: string): void {
  try {
    accessSync(`${database}-shm`, constants.W_OK);
  } catch (error) {
    // Other errors, such as withdrawn permissions, do not affect a file that is open.
    if (!['EPERM', 'EROFS', 'EIO'].includes((error as NodeJS.ErrnoException).code ?? '')) return;
    throw new Error(`${database} cannot be used until its folder is writable again`, { cause: error });
  }
}
