import { basename } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { choicesFor } from '../../../common/text/suggest.js';
import type { HitFormat, WholeInput } from '../hit-format.js';
import { planesOfKind } from '../sensor-planes.js';
import { fileNameAmong, planeFlag } from '../typed-flags.js';
import { namesFile } from './offsets.js';

/** A file that holds one plane, and does not say which. */
export interface LoneFile {
  path: string;
  format: HitFormat;
  /** Among all the files that were named. */
  position: number;
}

/** Gives files the planes that the user has named for them, and returns those planes. */
export function assignNamedPlanes(files: LoneFile[], input: WholeInput, planeByFile: Record<string, string>): number[] {
  const { planes } = input;
  const names = planes.planes.map(({ name }) => name);
  return Object.entries(planeByFile).map(([file, name]) => {
    const paths = files.map(({ path }) => path).filter((path) => namesFile(file, path));
    if (paths.length === 0) {
      const meant = input.paths.find((path) => namesFile(basename(name), path));
      if (meant !== undefined) {
        const remedy = `Write it as NAME=FILE: ${planeFlag(file, fileNameAmong(input.paths, meant))}`;
        throw new InputError('--plane', `${name} is a file, and stands in the place of the plane's name`, remedy);
      }
      const problem = `${file} is not among the files that hold one plane and do not name it`;
      throw new InputError('--plane', problem, 'Leave it out for a file that names its planes or sensors');
    }
    const plane = planes.named(name);
    if (plane < 0) throw new InputError('--plane', `the geometry has no plane "${name}"`, choicesFor(name, names));
    for (const path of paths) planes.assign(path, plane);
    return plane;
  });
}

/** A telescope's table numbers its own planes, and knows nothing of a DUT that the geometry lists among them. */
function checkDutsByIndex(files: LoneFile[], chosen: number[], { paths, planes }: WholeInput): void {
  const inGeometry = planes.geometry!.planes;
  const indexedDut = [...planes.indexedBy].find(([plane]) => inGeometry[plane].isDut);
  const at = chosen.findIndex((plane) => !inGeometry[plane].isDut);
  if (!indexedDut || at < 0) return;
  const [dut, tracking] = [indexedDut[0], chosen[at]].map((plane) => inGeometry[plane].name);
  const [file, table] = [files[at].path, indexedDut[1]].map((path) => fileNameAmong(paths, path));
  throw new InputError(
    files[at].path,
    `it would be taken as the tracking plane ${tracking}, since a plane index in ${table} has been read as the DUT ${dut}`,
    `If it holds ${dut}, add ${planeFlag(dut, file)}; the indices then pass over that plane. If it holds ${tracking}, add ${planeFlag(tracking, file)}`,
  );
}

/** What has become of the files that name their planes. */
interface OtherFiles {
  /** The planes with hits. */
  filled: number[];
  /** Of all files that were named. */
  fileCount: number;
  /** Why they have not given all their hits, if that is so. */
  lossIn: (outcome: string) => InputError | undefined;
}

/**
 * Gives these files the planes that the other files have left without hits, in the geometry's order. Where more are left,
 * the files' chip or the planes' role may settle it. Returns what the user should know.
 */
export function assignFilePlanes(
  lone: LoneFile[],
  input: WholeInput,
  { filled, fileCount, lossIn }: OtherFiles,
): string[] {
  const { planes } = input;
  const files = lone.filter(({ path }) => planes.givenTo(path) === undefined);
  const { geometry } = planes;
  if (!geometry) for (const { path, format } of files) planes.assign(path, planes.named(basename(path), format.sensor));
  if (!geometry || files.length === 0) return [];

  const taken = [...filled, ...lone.flatMap(({ path }) => planes.givenTo(path) ?? [])];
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
    const fileNames = files.map(({ path }) => basename(path)).join(', ');
    const loss = lossIn(`That leaves ${namesOf(free)} without hits, so the plane of ${fileNames} cannot be told`);
    if (loss && free.length > files.length) throw loss;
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
  checkDutsByIndex(files, chosen, input);
  files.forEach(({ path }, index) => planes.assign(path, chosen[index]));
  const isAsUsual = chosen.length === geometry.planes.length;
  return isAsUsual ? [] : files.map(({ path }, index) => `${path} is taken as the plane ${namesOf([chosen[index]])}.`);
}
