import { basename, resolve } from 'node:path';

/** The shortest name by which a flag tells this file from the others of the input. */
export function fileNameAmong(paths: readonly string[], path: string): string {
  return paths.some((other) => other !== path && basename(other) === basename(path)) ? resolve(path) : basename(path);
}

/** For a remedy, as it can be pasted into a shell. */
export function planeFlag(plane: string, fileName: string): string {
  const value = `${plane}=${fileName}`;
  return `--plane ${/^[\w=./+-]+$/.test(value) ? value : `'${value}'`}`;
}

/** Likewise. It names the file, since a `--columns` without one applies to all tables of the input. */
export const columnsFlagFor = (fileName: string, choices: string): string => `--columns '${fileName}:${choices}'`;
