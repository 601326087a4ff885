import { resolve } from 'node:path';
import type { FilesResult } from '../../../bench/files/files.js';
import type { GlobalOptions } from '../options/options.js';
import { interruptibly, printText } from './benchmark-output.js';

export const DEFAULT_EVENTS = 200_000;

export interface FilesFlags {
  events?: number;
  folder?: string;
}

/** Runs the benchmark of the whole `analyze` command, and prints its table. */
export async function runFiles(options: GlobalOptions & FilesFlags, seed: number): Promise<FilesResult> {
  const { formatFiles, measureFiles } = await import('../../../bench/files/files.js');
  const { backend, events = DEFAULT_EVENTS } = options;
  const folder = options.folder === undefined ? undefined : resolve(options.folder);
  const result = await interruptibly((signal) => measureFiles({ backend, events, seed, folder, signal }));
  printText(options, formatFiles(result));
  return result;
}
