import { InputError } from '../../../common/text/errors.js';
import { hitsIn } from '../binary-tables/table-reader.js';
import { readContents } from '../hdf5/contents.js';
import { openTables } from '../hdf5/hdf5-hits.js';
import type { FormatOptions } from '../hit-format.js';
import { columnChoicesFor } from '../tables/column-choices.js';
import { matchRoles } from '../tables/column-names.js';

/** Fields by which testbeam_analysis and pyBAR are known in a table that has been renamed. */
const MARKS = ['frame', 'relative_BCID'];

/** The name of the file's table in SiLab's layout, without the first slash, if it has one. */
export async function silabTableIn(path: string): Promise<string | undefined> {
  const tables = (await readContents(path)).tables.filter((table) => {
    const hasPlanes =
      matchRoles(
        table.columns.map(({ name }) => name),
        {},
      ).plane.length > 0;
    return table.isOfRecords && table.has('event_number', 'column', 'row') && !hasPlanes && !table.convention;
  });
  const usual = tables.find(({ name }) => name === '/Hits');
  return (usual ?? tables.find((table) => MARKS.some((mark) => table.has(mark))))?.name.slice(1);
}

/**
 * Whether `--columns` names another table of the file, or says how its pixels count. Anything less is more likely meant
 * for another file of the run, and must not move these hits by a pixel.
 */
export async function isOverruled(path: string, options: FormatOptions): Promise<boolean> {
  const { table, column, row } = columnChoicesFor(path, options.columns);
  const isCounted = (column?.firstIndex ?? row?.firstIndex) !== undefined;
  if (table === undefined && !isCounted) return false;
  const found = hitsIn(await openTables(path), options);
  return !(found instanceof InputError) && (isCounted || found.table.name !== `/${await silabTableIn(path)}`);
}

export function notesOnColumns(own: string[], overruled: string[], columns: readonly string[]): string[] {
  const notes = overruled.map((path) => `${path} is read as --columns says, and not in SiLab's layout.`);
  const passedOver = own.filter((path) => Object.keys(columnChoicesFor(path, columns)).length > 0);
  if (passedOver.length === 0) return notes;
  const remedy = "To read such a file by names, say how its pixels count, as in 'column=column:from1,row=row:from1'";
  return [...notes, `--columns is not applied to ${passedOver.join(', ')}, in SiLab's layout. ${remedy}.`];
}
