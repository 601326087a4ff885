import type { z } from 'zod';
import type { Setup } from '../../../common/setup/setup.js';
import type { KeyPath, Report } from './problems.js';
import type { SetupFiles } from './setup-files.js';
import type { TableReader } from './table-reader.js';
import { isTable, type TomlDocument, type TomlTable } from './toml-document.js';

/** A table of a valid setup, with its values as the schema gives them. */
export interface SetupTable {
  keys: KeyPath;
  schema: z.ZodObject;
  values: object;
}

/** A kind of table, for the reference and for telling where a key belongs. */
export interface TableDeclaration {
  /** `[planes.NAME]`. */
  header: string;
  /** What the declaration holds for, where a section has variants: `kind = "hmp4040"`. */
  variant?: string;
  schema: z.ZodObject;
}

/** What the parts of a setup are read with. */
export interface Reading {
  document: TomlDocument;
  reader: TableReader;
  files: SetupFiles;
  report: Report;
  /** What is valid, but has no effect, is added to these. */
  notes: string[];
  previous?: Setup;
}

/** The tables `[section.NAME]`, in the order written. */
export function namedTables({ document, report }: Reading, section: string): [string, TomlTable][] {
  const tables = document.root[section] ?? {};
  const remedy = `Write each as [${section}.NAME], followed by its keys`;
  if (!isTable(tables)) {
    report([section], 'these have no names', remedy);
    return [];
  }
  return Object.entries(tables).filter((entry): entry is [string, TomlTable] => {
    if (!isTable(entry[1])) report([section, entry[0]], `this stands directly in [${section}]`, remedy);
    return isTable(entry[1]);
  });
}
