import type { BuildingSettings } from '../../common/eudaq/eudaq.js';
import type { Geometry, Plane } from '../../common/geometry/geometry.js';
import type { Timing } from '../../common/planes/summary.js';
import { InputError } from '../../common/text/errors.js';
import type { Gap } from './gap-packet.js';
import type { HitSorter } from './hit-sorter.js';

/** What a format works with while it reads. */
export interface HitReading {
  readonly geometry: Geometry;
  /** Takes the hits, in any order. */
  readonly hits: HitSorter;
  /** Where a plane's hits are known to be missing, in any order. */
  readonly gaps: Gap[];
  readonly notes: string[];
  /** Places at which the reading of a file had to stop. What came before them is kept. */
  readonly damage: InputError[];
  /** The scripts of the user's own decoders, by path. */
  readonly decoders: Record<string, string>;
  /** How EUDAQ2 events are built, if not by the defaults. */
  readonly building?: BuildingSettings;
  /** To be awaited every few thousand hits: reports progress, lets other work run, and throws if cancelled. */
  pause(fraction: number): Promise<void>;
}

/** A kind of hit file. A new one needs this and a line in open-hit-files.ts. */
export interface HitFormat {
  readonly name: string;
  /** The user's own decoder scripts can add to what it reads. */
  readonly usesDecoders?: boolean;
  recognises(head: Buffer): boolean;
  /** Where files that it `recognises` may hold anything: throws unless they hold pixel hits. */
  checkHeads?(paths: string[]): void;
  /** Checks every hit against the geometry and hands it to `reading.hits`. */
  read(paths: string[], reading: HitReading): Promise<Timing>;
}

/** Refuses a set of files that should hold one plane each. */
export function checkOneFilePerPlane(place: string, reason: string, fileCount: number, { planes }: Geometry): void {
  if (fileCount === planes.length) return;
  const problem = `${reason}, so the geometry needs ${planes.length} files and got ${fileCount}`;
  throw new InputError(
    place,
    problem,
    `Give one file for each of ${planes.map(({ name }) => name).join(', ')}, in that order`,
  );
}

/** `column` and `row` are as the file has them, counted from `firstIndex`. */
export function pixelOutsideMatrix(
  place: string,
  plane: Plane,
  column: number,
  row: number,
  firstIndex: 0 | 1,
): InputError {
  const range = (count: number): string => `${firstIndex} to ${count - 1 + firstIndex}`;
  return new InputError(
    place,
    `column ${column}, row ${row} is outside the matrix of ${plane.name} (columns ${range(plane.columns)}, rows ${range(plane.rows)})`,
    `Check number_of_pixels in the geometry, that the hits belong to this plane, and that they count from ${firstIndex}`,
  );
}
