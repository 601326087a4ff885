import { realpathSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { BuildingSettings } from '../../common/eudaq/eudaq.js';
import type { Geometry } from '../../common/geometry/geometry.js';
import { InputError } from '../../common/text/errors.js';
import { hdf5Hits } from './columns/column-hits.js';
import { csvHits } from './csv/csv-hits.js';
import { eudaqHits } from './eudaq/eudaq-hits.js';
import { type Gap, withGaps } from './gap-packet.js';
import type { HitFormat } from './hit-format.js';
import { HitSorter } from './hit-sorter.js';
import type { HitSource } from './hit-source.js';
import { readHead } from './input-file.js';

/** The first that recognises a file reads it. CSV takes any text, so it stays last. */
const FORMATS: HitFormat[] = [eudaqHits, hdf5Hits, csvHits];

/** Files that people mistake for hit files: first bytes in Latin-1, what they are, and the remedy. */
const FOREIGN_FILES = [
  ['PK\x03\x04', 'a spreadsheet or a zip archive', 'Save the sheet as CSV, or unpack the archive'],
  ['\xd0\xcf\x11\xe0', 'a spreadsheet', 'Save the sheet as CSV'],
  ['\x1f\x8b', 'compressed with gzip', 'Unpack it first'],
  ['root\0', 'a ROOT file', 'Export the hits as CSV'],
];

export interface OpenOptions {
  onProgress?: (fraction: number) => void;
  signal?: AbortSignal;
  /** As in `HitReading`. */
  decoders?: Record<string, string>;
  building?: BuildingSettings;
}

/** Whether it is in one of the binary formats. Any text could be CSV. */
export function isHitFile(path: string): boolean {
  const head = readHead(path);
  return FORMATS.some((format) => format !== csvHits && format.recognises(head));
}

function formatOf(path: string): HitFormat {
  const head = readHead(path);
  if (head.length === 0) throw new InputError(path, 'the file is empty', 'Check that it was written or copied in full');
  const foreign = FOREIGN_FILES.find(([magic]) => head.toString('latin1', 0, magic.length) === magic);
  if (foreign) throw new InputError(path, `this is ${foreign[1]}`, foreign[2]);
  const format = FORMATS.find((candidate) => candidate.recognises(head));
  if (format) return format;
  throw new InputError(path, 'unknown file format', `Give hits as ${FORMATS.map(({ name }) => name).join(' or ')}`);
}

function commonFormatOf(paths: string[]): HitFormat {
  if (paths.length === 0) throw new InputError('hit files', 'none was given', 'Name at least one');
  const format = formatOf(paths[0]);
  const seen = new Set<string>();
  for (const path of paths) {
    const other = formatOf(path);
    if (other !== format) {
      throw new InputError(
        path,
        `this is ${other.name}, but ${paths[0]} is ${format.name}`,
        'Give files of one format',
      );
    }
    const realPath = realpathSync(path);
    if (seen.has(realPath)) throw new InputError(path, 'the file is given twice', 'Name each file once');
    seen.add(realPath);
  }
  return format;
}

/** Their format, by no more than their beginnings. Throws if they are not pixel hits. */
export function recogniseHitFiles(paths: string[]): HitFormat {
  const format = commonFormatOf(paths);
  format.checkHeads?.(paths);
  return format;
}

/** Reads and checks the files in full, so that replaying the source meets no bad input. */
export async function openHitFiles(paths: string[], geometry: Geometry, options: OpenOptions = {}): Promise<HitSource> {
  const { decoders = {}, building } = options;
  const format = commonFormatOf(paths);
  const hits = new HitSorter(geometry.planes.map((plane) => plane.columns));
  const gaps: Gap[] = [];
  const notes: string[] = [];
  const damaged: InputError[] = [];
  const pause = async (fraction: number): Promise<void> => {
    options.onProgress?.(Math.min(1, fraction));
    await setImmediate();
    options.signal?.throwIfAborted();
  };
  try {
    const timing = await format.read(paths, {
      geometry,
      hits,
      gaps,
      notes,
      pause,
      damage: damaged,
      decoders,
      building,
    });
    if (hits.hitCount === 0) {
      const remedy = [...notes, 'Check that the run recorded data'].join(' ');
      throw damaged[0] ?? new InputError(paths.join(', '), 'there are no hits', remedy);
    }
    const damage = damaged.map(({ message }) => message);
    notes.unshift(...damage);
    const silent = geometry.planes.filter((_, plane) => hits.hitsPerPlane[plane] === 0);
    if (silent.length > 0) notes.push(`The input has no hits for ${silent.map(({ name }) => name).join(', ')}.`);
    await pause(1);
    return { timing, notes, damage, packets: () => withGaps(hits.packets(), gaps), close: () => hits.close() };
  } catch (error) {
    hits.close();
    throw error;
  }
}
