import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import { listed } from '../../../common/text/listed.js';
import { type ColumnChoices, ROLES } from '../tables/column-choices.js';
import { matchRoles } from '../tables/column-names.js';
import { columnsFlagFor } from '../typed-flags.js';
import type { BinaryTable, TableFile } from './binary-table.js';

const MAX_LISTED = { tables: 12, columns: 80 };

/** A member such as `hit.col` goes by its last name, unless that is another column's too, or the user gives the whole. */
export function columnNames({ columns }: BinaryTable, choices: ColumnChoices): string[] {
  const chosen = ROLES.map((role) => choices[role]?.name);
  const lastNames = columns.map(({ name }) => /[^.]*$/.exec(name)![0]);
  const counts = new Map<string, number>();
  for (const name of lastNames) counts.set(name, (counts.get(name) ?? 0) + 1);
  return columns.map(({ name }, at) =>
    counts.get(lastNames[at])! > 1 || chosen.includes(name) ? name : lastNames[at],
  );
}

export function unreadColumns({ otherColumns }: BinaryTable): string {
  return listed(
    otherColumns.map(({ name, type }) => `${name} (${type})`),
    MAX_LISTED.tables,
  );
}

/** What a file holds, as a sentence without its full stop. */
function contentsText({ word, tables, others }: TableFile): string {
  const parts = tables.map((table) => {
    const names = table.columns.map(({ name, isArray }) => (isArray ? `${name}[]` : name));
    const unread = table.otherColumns.length > 0 ? `; not readable: ${unreadColumns(table)}` : '';
    const rows = `${table.rowCount} ${word === 'tree' ? 'entries' : 'rows'}`;
    return `the ${word} ${table.name} (${rows} of ${listed(names, MAX_LISTED.columns) || 'no plain column'}${unread})`;
  });
  return `The file holds ${listed([...parts, ...others], MAX_LISTED.tables) || 'nothing'}`;
}

/** Without outer slashes, and without the cycle that ROOT prints after a name. */
const bare = (name: string): string => name.replace(/^\/|\/$|;\d+$/g, '');

function namedTable(file: TableFile, name: string): BinaryTable {
  const { path, word, tables } = file;
  const table = tables.find((other) => bare(other.name) === bare(name));
  if (table) return table;
  const guess = closestWord(
    name,
    tables.map((other) => other.name),
  );
  const remedy = guess ? `Did you mean ${guess}?` : `Correct it, or limit it to one file, as in 'FILE:${word}=NAME'.`;
  throw new InputError(path, `there is no ${word} "${name}", which --columns names`, `${remedy} ${contentsText(file)}`);
}

/** The table that the user names, or else the one that has pixels. */
export function chooseTable(file: TableFile, choices: ColumnChoices, fileName: string): BinaryTable {
  if (choices.table !== undefined) return namedTable(file, choices.table);
  const { path, word, tables } = file;
  const withPixels = tables.filter((table) => {
    const { column, row } = matchRoles(columnNames(table, choices), choices);
    return column.length > 0 && row.length > 0;
  });
  const conventional = withPixels.filter(({ convention }) => convention);
  const candidates = conventional.length > 0 ? conventional : withPixels;
  const usual = candidates.filter(({ name }) => /^\/?hits$/i.test(name));
  const found = [candidates, usual].find(({ length }) => length === 1);
  if (found) return found[0];
  // The layout then says which of the user's names is wrong.
  if (tables.length === 1 && (choices.column || choices.row)) return tables[0];
  if (candidates.length > 1) {
    const problem = `${listed(
      candidates.map(({ name }) => name),
      MAX_LISTED.tables,
      ' and ',
    )} could each hold the hits`;
    throw new InputError(
      path,
      problem,
      `Choose one, as in ${columnsFlagFor(fileName, `${word}=${candidates[0].name}`)}. ${contentsText(file)}`,
    );
  }
  if (tables.length === 0)
    throw new InputError(path, `there is no ${word}`, `Give a file of hits. ${contentsText(file)}`);
  const roles = `${tables.length > 1 ? `${word}=NAME,` : ''}plane=NAME,column=NAME,row=NAME,charge=NAME`;
  const remedy = `Name them, as in ${columnsFlagFor(fileName, `${roles},time=NAME:ns`)}, or with event=NAME in place of the time`;
  throw new InputError(
    path,
    `no ${word} has a pixel's column and row by a usual name`,
    `${remedy}. ${contentsText(file)}`,
  );
}
