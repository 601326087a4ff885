import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { statusOf } from '../input-file.js';

const MAX_LEVELS_UP = 3;
const MAX_LEVELS_DOWN = 4;
/** Of one search below a folder. */
const MAX_ENTRIES = 20_000;
const MAX_NAMED = 5;

/** A file written on Windows may separate folders by backslashes. */
const stepsOf = (path: string): string[] => path.split(/[\\/]+/).filter((step) => step !== '' && step !== '.');

const isFile = (path: string): boolean => statusOf(path)?.isFile() ?? false;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Nearest first. Hidden folders and links to folders are left out. */
function filesBelow(root: string): string[] {
  const files: string[] = [];
  let folders = [root];
  for (let level = 0, seen = 0; level <= MAX_LEVELS_DOWN; level++) {
    const next: string[] = [];
    for (const folder of folders) {
      if (seen > MAX_ENTRIES) return files;
      for (const entry of entriesOf(folder)) {
        seen++;
        if (!entry.name.startsWith('.')) (entry.isDirectory() ? next : files).push(join(folder, entry.name));
      }
    }
    folders = next;
  }
  return files;
}

/** Those of `paths` that end in the most steps of `wanted`. */
function withLongestTail(paths: string[], wanted: string[]): string[] {
  const lengths = paths.map((path) => {
    const steps = stepsOf(path);
    let length = 0;
    while (length < wanted.length && steps.at(-1 - length) === wanted.at(-1 - length)) length++;
    return length;
  });
  const longest = Math.max(...lengths);
  return [...new Set(paths.filter((_, index) => lengths[index] === longest))];
}

/** Finds the mask files of one geometry, whose paths are often those of another computer. */
export class MaskFinder {
  private readonly folder: string;
  private readonly listings = new Map<string, string[]>();
  /** For each change of folder, the files taken, each with the path that the geometry gives. */
  private readonly taken = new Map<string, Map<string, string>>();

  constructor(
    geometryPath: string,
    private readonly maskDir?: string,
  ) {
    this.folder = dirname(resolve(geometryPath));
    if (maskDir !== undefined && !statusOf(maskDir)?.isDirectory()) {
      throw new InputError('--mask-dir', `there is no folder ${maskDir}`, 'Name the folder that holds the mask files');
    }
  }

  find(written: string, place: string): string {
    const named = resolve(this.folder, written.replaceAll('\\', '/'));
    const wanted = stepsOf(written);
    let found = this.maskDir === undefined ? [] : this.below(resolve(this.maskDir), wanted);
    if (found.length === 0 && isFile(named)) found = [named];
    if (found.length === 0 && this.maskDir === undefined) found = this.nearby(wanted);
    if (found.length === 0) {
      const sought = this.maskDir === undefined ? 'near the geometry' : `in ${this.maskDir}`;
      const problem = `there is no file ${written}, and none of that name ${sought}`;
      throw new InputError(place, problem, 'Name the folder of the masks with --mask-dir, or go on with --no-masks');
    }
    const [path, ...others] = withLongestTail(found, wanted);
    if (others.some((other) => !readFileSync(other).equals(readFileSync(path)))) {
      const candidates = [path, ...others].slice(0, MAX_NAMED).join(', ') + (others.length >= MAX_NAMED ? ', …' : '');
      const problem = `${others.length + 1} files could be ${written}, and they differ: ${candidates}`;
      throw new InputError(place, problem, 'Name the right folder with --mask-dir, or go on with --no-masks');
    }
    if (path !== named) {
      const change = JSON.stringify([dirname(path), wanted.slice(0, -1)]);
      this.taken.set(change, (this.taken.get(change) ?? new Map<string, string>()).set(path, written));
    }
    return path;
  }

  /** Which files were taken for those that the geometry names. */
  notes(): string[] {
    return [...this.taken.values()].map((files) => {
      const [[path, written], ...others] = files;
      const likewise = others.length > 0 ? `, and likewise ${others.map(([other]) => basename(other)).join(', ')}` : '';
      return `The mask ${path} was taken for ${written}${likewise}.`;
    });
  }

  private below(root: string, wanted: string[]): string[] {
    if (!this.listings.has(root)) this.listings.set(root, filesBelow(root));
    const ending = join('/', wanted.at(-1) ?? '');
    return this.listings.get(root)!.filter((path) => path.endsWith(ending) && isFile(path));
  }

  /** The folders above may hold other campaigns, so there a file counts only if a tail of the path leads to it. */
  private nearby(wanted: string[]): string[] {
    const found = this.below(this.folder, wanted);
    const tails = wanted.map((_, start) => wanted.slice(start)).filter((tail) => !tail.includes('..'));
    for (let level = 0, above = this.folder; level <= MAX_LEVELS_UP; level++, above = dirname(above)) {
      found.push(...tails.map((tail) => join(above, ...tail)).filter(isFile));
    }
    return found;
  }
}
