import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { InputError, messageOf } from '../../common/text/errors.js';

/** Undefined for a path that cannot be reached. Whoever opens it says why. */
export function statusOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Also through a link. False if either is missing. */
export function isSameFile(path: string, otherPath: string): boolean {
  const [status, other] = [statusOf(path), statusOf(otherPath)];
  return status !== undefined && status.ino === other?.ino && status.dev === other.dev;
}

/** Opens a file that the user named. The caller closes the descriptor. */
export function openInput(path: string): { descriptor: number; sizeBytes: number } {
  try {
    const status = statSync(path);
    if (status.isDirectory()) throw new InputError(path, 'this is a folder', 'Name the files inside it');
    if (!status.isFile()) throw new InputError(path, 'this is a pipe or a device', 'Save the data to a file first');
    return { descriptor: openSync(path, 'r'), sizeBytes: status.size };
  } catch (error) {
    if (error instanceof InputError) throw error;
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    if (isMissing) throw new InputError(path, 'no such file', 'Check the path');
    throw new InputError(path, `cannot be opened (${messageOf(error)})`, 'Check the path and its permissions');
  }
}

/** The first bytes of a file: enough to tell its format. */
export function readHead(path: string, bytes = 4096): Buffer {
  const { descriptor } = openInput(path);
  try {
    const head = Buffer.alloc(bytes);
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

/** A value from a file, made fit for a one-line message. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
}
