import { realpathSync } from 'node:fs';
import { InputError } from '../../common/text/errors.js';
import { exportedHits } from './columns/column-hits.js';
import { csvHits } from './csv/csv-hits.js';
import { eudaqHits } from './eudaq/eudaq-hits.js';
import { corryvreckanHits, hdf5Hits } from './hdf5/hdf5-hits.js';
import type { HitFormat } from './hit-format.js';
import { readHead, statusOf } from './input-file.js';
import { pybarHits } from './pybar/pybar-hits.js';
import { pymosaHits } from './pymosa/pymosa-hits.js';
import { exportedTreeHits } from './root/exported-tree.js';
import { rootHits } from './root/root-hits.js';
import { silabHits } from './silab/silab-hits.js';
import { spidrHits } from './timepix3/spidr-hits.js';
import { tpx3Hits } from './timepix3/tpx3-hits.js';

/** The first that recognises a file reads it. CSV takes any text, so it stays last. */
const FORMATS: HitFormat[] = [
  eudaqHits,
  spidrHits,
  tpx3Hits,
  exportedTreeHits,
  rootHits,
  // HDF5 layouts. The last takes any such file, and says what it lacks.
  exportedHits,
  corryvreckanHits,
  silabHits,
  pymosaHits,
  pybarHits,
  hdf5Hits,
  // Text.
  csvHits,
];

/** Files that people mistake for hit files: first bytes in Latin-1, what they are, and the remedy. */
const FOREIGN_FILES = [
  ['PK\x03\x04', 'a spreadsheet or a zip archive', 'Save the sheet as CSV, or unpack the archive'],
  ['\xd0\xcf\x11\xe0', 'a spreadsheet', 'Save the sheet as CSV'],
  ['\x1f\x8b', 'compressed with gzip', 'Unpack it first'],
];

/** Files of one format, in the order in which they were named. */
export interface FileGroup {
  format: HitFormat;
  paths: string[];
}

async function recognised(head: Buffer, path: string): Promise<HitFormat | undefined> {
  for (const format of FORMATS) if (await format.recognises(head, path)) return format;
  return undefined;
}

/** Whether it is in one of the binary formats. Any text could be CSV. */
export async function isHitFile(path: string): Promise<boolean> {
  return ((await recognised(readHead(path), path)) ?? csvHits) !== csvHits;
}

/** A file, or the files of a folder. */
async function groupOf(path: string): Promise<FileGroup> {
  if (statusOf(path)?.isDirectory()) {
    for (const format of FORMATS) {
      const paths = format.filesIn?.(path) ?? [];
      if (paths.length > 0) return { format, paths };
    }
  }
  const head = readHead(path);
  if (head.length === 0) throw new InputError(path, 'the file is empty', 'Check that it was written or copied in full');
  const foreign = FOREIGN_FILES.find(([magic]) => head.toString('latin1', 0, magic.length) === magic);
  if (foreign) throw new InputError(path, `this is ${foreign[1]}`, foreign[2]);
  const format = await recognised(head, path);
  if (format) return { format, paths: [path] };
  throw new InputError(path, 'unknown file format', `Beamdesk reads ${FORMATS.map(({ name }) => name).join(', ')}`);
}

/** Tells the formats by no more than the files' beginnings. */
export async function groupByFormat(named: string[]): Promise<FileGroup[]> {
  if (named.length === 0) throw new InputError('hit files', 'none was given', 'Name at least one');
  const groups: FileGroup[] = [];
  const seen = new Set<string>();
  for (const given of named) {
    const { format, paths } = await groupOf(given);
    const group = groups.find((other) => other.format === format) ?? groups[groups.push({ format, paths: [] }) - 1];
    for (const path of paths) {
      const realPath = realpathSync(path);
      if (seen.has(realPath)) throw new InputError(path, 'the file is given twice', 'Name each file once');
      seen.add(realPath);
      group.paths.push(path);
    }
  }
  return groups;
}
