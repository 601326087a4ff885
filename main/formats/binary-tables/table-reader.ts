import { InputError } from '../../../common/text/errors.js';
import type { FormatOptions, HitFormat, HitReading } from '../hit-format.js';
import { columnChoicesFor } from '../tables/column-choices.js';
import { finishTables } from '../tables/finish-tables.js';
import { HitTable } from '../tables/hit-table.js';
import { columnsFlagFor, fileNameAmong } from '../typed-flags.js';
import type { BinaryTable, TableFile } from './binary-table.js';
import { chooseTable } from './choose-table.js';
import { fillTable } from './fill-table.js';
import { Plan } from './plan.js';

/** The file's table of hits, by names alone; or why there is none. */
export function hitsIn(file: TableFile, options: FormatOptions): { table: BinaryTable; plan: Plan } | InputError {
  try {
    const table = chooseTable(
      file,
      columnChoicesFor(file.path, options.columns),
      fileNameAmong(options.paths, file.path),
    );
    const plan = new Plan(table, options);
    plan.layout();
    return { table, plan };
  } catch (error) {
    if (error instanceof InputError) return file.damage ?? error;
    throw error;
  }
}

async function readFile(file: TableFile, reading: HitReading, pause: HitReading['pause']): Promise<HitTable[]> {
  const { path, word, tables, damage } = file;
  const found = hitsIn(file, reading);
  if (found instanceof InputError) {
    // Without a geometry the user only asks what the file holds, and a sound table is no fault.
    const isUndescribed = Object.keys(columnChoicesFor(path, reading.columns)).every((key) => key === 'table');
    const isSound = !damage && tables.some(({ columns }) => columns.length > 0) && !found.problem.includes('--columns');
    if (reading.planes.geometry || !isUndescribed || !isSound) throw found;
    reading.notes.push(`${path}: no hits are counted, because ${found.problem}. ${found.remedy}.`);
    return [];
  }
  const { table, plan } = found;
  if (damage) reading.damage.push(damage);
  if (tables.length > 1) {
    const flag = columnsFlagFor(fileNameAmong(reading.paths, path), `${word}=NAME`);
    reading.notes.push(`${path}: reading the ${word} ${table.name}. ${flag} chooses another.`);
  }
  const hits = new HitTable(path, await plan.settledLayout(), reading);
  await fillTable(table, hits, pause);
  return [hits];
}

/** The part of a format that finds hits among the tables that `open` gives. */
export function tableReader(
  open: (path: string) => Promise<TableFile>,
): Required<Pick<HitFormat, 'isTable' | 'holdsOnePlane' | 'read'>> {
  async function withFile<T>(path: string, use: (file: TableFile) => T | Promise<T>): Promise<T> {
    const file = await open(path);
    try {
      return await use(file);
    } finally {
      file.close?.();
    }
  }
  return {
    isTable: true,
    async holdsOnePlane(path, options) {
      const found = await withFile(path, (file) => hitsIn(file, options));
      return !(found instanceof InputError) && found.plan.layout().plane === undefined;
    },
    async read(paths, reading) {
      const filled: HitTable[] = [];
      for (const [index, path] of paths.entries()) {
        const pause = (share: number): Promise<void> => reading.pause((index + share) / paths.length);
        filled.push(...(await withFile(path, (file) => readFile(file, reading, pause))));
      }
      finishTables(filled);
    },
  };
}
