import { basename, isAbsolute, resolve, sep } from 'node:path';
import type { Geometry } from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { choicesFor } from '../../../common/text/suggest.js';
import type { DataSource } from './data-source.js';

/** What the user has asked to be added to trigger numbers or to times, by the name of a plane, a source or a file. */
export class GivenOffsets {
  constructor(
    private readonly offsets: Record<string, number>,
    private readonly geometry: Geometry,
  ) {}

  /** Throws for a name that is no source's or plane's, or whose source does not have this clock. */
  check(
    flag: string,
    sources: DataSource[],
    hasClock: (source: DataSource) => boolean,
    forOthers: [problem: string, remedy: string],
  ): void {
    const namesIn = (source: DataSource): string[] => [
      source.name,
      ...source.hits.planesHit(this.geometry).map((plane) => this.geometry.planes[plane].name),
    ];
    for (const name of Object.keys(this.offsets)) {
      const has = (source: DataSource): boolean => namesIn(source).includes(name) || namesFile(name, source.path);
      if (sources.filter(hasClock).some(has)) continue;
      if (sources.some(has)) throw new InputError(`${flag} ${name}`, ...forOthers);
      // A plane that is silent in this run must not stop a script that goes through many.
      if (this.geometry.planes.some((plane) => plane.name === name)) continue;
      const names = [...new Set(sources.flatMap(namesIn))];
      throw new InputError(`${flag} ${name}`, 'no plane, producer or file has this name', choicesFor(name, names));
    }
  }

  of(source: DataSource, plane?: number): number {
    return this.entryOf(source, plane)?.[1] ?? 0;
  }

  /** One for each offset that others have outranked on all its planes. */
  overruledNotes(flag: string, sources: DataSource[]): string[] {
    return Object.keys(this.offsets).flatMap((name) => {
      const own = sources.filter((source) => source.name === name || namesFile(name, source.path));
      const used = own.flatMap((source) =>
        source.hits.planesHit(this.geometry).map((plane) => this.entryOf(source, plane)![0]),
      );
      return used.length === 0 || used.includes(name)
        ? []
        : `${flag} ${name} has no effect, since the offset of ${[...new Set(used)].join(', ')} goes before it.`;
    });
  }

  /** A plane's own offset goes before its source's, and that before its file's. */
  private entryOf(source: DataSource, plane?: number): [name: string, offset: number] | undefined {
    const entries = Object.entries(this.offsets);
    const named = (wanted: string): [string, number] | undefined => entries.find(([name]) => name === wanted);
    const ofPlane = plane === undefined ? undefined : named(this.geometry.planes[plane].name);
    return ofPlane ?? named(source.name) ?? entries.find(([name]) => namesFile(name, source.path));
  }
}

/** Whether a name that the user typed stands for this file, or for a folder that holds it. */
export const namesFile = (name: string, path: string): boolean =>
  name === basename(path) || (isAbsolute(name) && `${resolve(path)}${sep}`.startsWith(`${resolve(name)}${sep}`));
