import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { HitFormat } from '../hit-format.js';
import { readHead, statusOf } from '../input-file.js';
import type { PlaneFinder } from '../plane-finder.js';
import { type Board, readBoards } from './board-reader.js';
import { inSeries, seriesOf, SPIDR_ENDING } from './series.js';
import { maskedByTrimDacs } from './trim-dacs.js';
import { beginsWith, SPIDR_MAGIC, spidrWords } from './word-files.js';
import { SPIDR, TIMEPIX3 } from './words.js';

const entriesOf = (folder: string, kind: 'isFile' | 'isDirectory'): string[] =>
  readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statusOf(path)?.[kind]());

const isSpidrFile = (path: string): boolean =>
  basename(path).includes('.dat') && beginsWith(readHead(path), SPIDR_MAGIC);
const spidrFilesIn = (folder: string): string[] => entriesOf(folder, 'isFile').filter(isSpidrFile);

const folderOf = (path: string): string => dirname(resolve(path));
const seriesKeyOf = (path: string): string => seriesOf(path, SPIDR_ENDING).key;
const hasPlane = ({ geometry }: PlaneFinder, name: string): boolean =>
  geometry?.planes.some((plane) => plane.name === name) ?? false;

/** The path of the file's device, which ends in its name: its folder, unless several devices share that. */
function deviceOf(path: string, planes: PlaneFinder): string {
  const [folder, series] = [folderOf(path), seriesKeyOf(path)];
  if (hasPlane(planes, basename(folder))) return folder;
  if (hasPlane(planes, basename(series))) return series;
  const isShared = entriesOf(folder, 'isFile').some((other) => seriesKeyOf(other) !== series && isSpidrFile(other));
  return isShared ? series : folder;
}

/** The `.dat` files of SPIDR boards, and a run's folder with a folder for each device. */
export const spidrHits: HitFormat = {
  name: 'Timepix3 SPIDR',
  sensor: TIMEPIX3,
  recognises: (head) => beginsWith(head, SPIDR_MAGIC),
  filesIn: (folder) => [folder, ...entriesOf(folder, 'isDirectory')].flatMap(spidrFilesIn),
  deviceOf,
  holdsOnePlane(path, _, { planes, paths }) {
    const device = deviceOf(path, planes);
    // Where a run's other devices have their planes by name, this one is not in the geometry.
    const isNamedBeside = (other: string): boolean =>
      dirname(other) === dirname(device) && hasPlane(planes, basename(other));
    return (
      planes.geometry !== undefined &&
      !paths.some((other) => isNamedBeside(folderOf(other))) &&
      !hasPlane(planes, basename(device))
    );
  },
  async read(paths, reading) {
    const { planes, notes } = reading;
    const boards = inSeries(paths, SPIDR_ENDING, (path) => deviceOf(path, planes)).flatMap((files): Board[] => {
      const device = deviceOf(files[0], planes);
      const name = basename(device);
      const plane = planes.givenTo(files[0]) ?? planes.named(name, TIMEPIX3);
      if (plane < 0) {
        notes.push(`${dirname(files[0])} is left out, since the geometry has no plane ${name}.`);
        return [];
      }
      const masked = device === folderOf(files[0]) ? maskedByTrimDacs(dirname(files[0]), notes) : undefined;
      return [
        {
          paths: files,
          name,
          wordsOf: spidrWords,
          readout: SPIDR,
          keepsEarlyHits: false,
          planeOf: () => plane,
          masked,
        },
      ];
    });
    await readBoards(boards, reading);
  },
};
