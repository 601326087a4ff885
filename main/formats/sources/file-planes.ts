import { basename } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import type { HitFormat } from '../hit-format.js';
import type { PlaneFinder } from '../plane-finder.js';
import { planesOfKind } from '../sensor-planes.js';
import { namesFile } from './offsets.js';

/** A file that holds one plane, and does not say which. */
export interface LoneFile {
  path: string;
  format: HitFormat;
  /** Among all the files that were named. */
  position: number;
}

/** Returns the files whose plane the user has named. */
function assignNamed(files: LoneFile[], planes: PlaneFinder, planeByFile: Record<string, string>): string[] {
  const names = planes.planes.map(({ name }) => name);
  return Object.entries(planeByFile).flatMap(([file, name]) => {
    const paths = files.map(({ path }) => path).filter((path) => namesFile(file, path));
    if (paths.length === 0) {
      const problem = `${file} is not among the files that hold one plane and do not name it`;
      throw new InputError('--plane', problem, 'Leave it out for a file that names its planes or sensors');
    }
    const plane = planes.named(name);
    if (plane < 0) {
      const guess = closestWord(name, names);
      const remedy = guess ? `Did you mean ${guess}? Use one of ${names.join(', ')}` : `Use one of ${names.join(', ')}`;
      throw new InputError('--plane', `the geometry has no plane "${name}"`, remedy);
    }
    for (const path of paths) planes.assign(path, plane);
    return paths;
  });
}

/**
 * Gives these files the planes that the other files have left without hits, in the geometry's order. Where more are left,
 * the files' chip or the planes' role may settle it. Returns what the user should know.
 */
export function assignFilePlanes(
  lone: LoneFile[],
  planes: PlaneFinder,
  { planeByFile, filled, fileCount }: { planeByFile: Record<string, string>; filled: number[]; fileCount: number },
): string[] {
  const named = assignNamed(lone, planes, planeByFile);
  const files = lone.filter(({ path }) => !named.includes(path));
  const { geometry } = planes;
  if (!geometry) for (const { path, format } of files) planes.assign(path, planes.named(basename(path), format.sensor));
  if (!geometry || files.length === 0) return [];

  const taken = [...filled, ...named.map((path) => planes.ofFile(path))];
  const free = [...geometry.planes.keys()].filter((plane) => !taken.includes(plane));
  const [{ format }] = files;
  const isOneChip = format.sensor !== undefined && files.every((file) => file.format === format);
  const choices = [
    fileCount === geometry.planes.length ? files.map(({ position }) => position) : [],
    free,
    isOneChip ? planesOfKind(geometry, format.sensor) : [],
    filled.length > 0 ? free.filter((plane) => geometry.planes[plane].isDut) : [],
  ];
  const chosen = choices
    .map((choice) => choice.filter((plane) => free.includes(plane)))
    .find((choice) => choice.length === files.length);
  const namesOf = (indices: number[]): string => indices.map((plane) => geometry.planes[plane].name).join(', ');
  if (!chosen) {
    const need =
      free.length > 0 ? `the geometry needs ${free.length} files and got ${files.length}` : 'no plane is left for it';
    throw new InputError(
      files.map(({ path }) => path).join(', '),
      `this file (${format.name}) holds one plane and does not say which, so ${need}`,
      free.length > 0
        ? `Give one file for each of ${namesOf(free)}, in that order, or name a file's plane with --plane NAME=FILE`
        : 'Add its plane to the geometry, or name one with --plane NAME=FILE',
    );
  }
  files.forEach(({ path }, index) => planes.assign(path, chosen[index]));
  const isAsUsual = chosen.length === geometry.planes.length;
  return isAsUsual ? [] : files.map(({ path }, index) => `${path} is taken as the plane ${namesOf([chosen[index]])}.`);
}
