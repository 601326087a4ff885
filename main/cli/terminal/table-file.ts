import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../../../common/text/errors.js';
import { type Table, tableText } from '../../../common/text/table.js';
import type { GlobalOptions } from '../options/options.js';
import { printResult } from './output.js';

export interface TableFileOptions extends GlobalOptions {
  out?: string;
  force?: boolean;
}

/** Writes CSV, or JSON if the name ends so, and says where. Replaces a file only with `force`. */
export function exportTable(table: Table, defaultName: string, options: TableFileOptions): void {
  const path = resolve(options.out ?? defaultName);
  try {
    writeFileSync(path, tableText(table, /\.json$/i.test(path) ? 'json' : 'csv'), { flag: options.force ? 'w' : 'wx' });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    if (exists) throw new InputError(path, 'it exists', 'Change --out, or add --force to replace it');
    throw new InputError(path, `cannot be written (${messageOf(error)})`, 'Give --out a file in a folder that exists');
  }
  printResult(options, { files: [path] }, () => `Wrote ${path}`);
}
