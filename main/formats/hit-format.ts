import type { BuildingSettings } from '../../common/eudaq/eudaq.js';
import type { Timing } from '../../common/planes/summary.js';
import { InputError } from '../../common/text/errors.js';
import type { PlaneFinder, PlaneMatrix } from './plane-finder.js';
import type { SensorKind } from './sensor-planes.js';
import type { DataSource } from './sources/data-source.js';

/** What the user has said about how files are read. */
export interface FormatOptions {
  /** The scripts of the user's own decoders, by path. */
  readonly decoders: Record<string, string>;
  /** `buildBy` also says which clock a table is read by, if it has both trigger numbers and times. */
  readonly building: BuildingSettings;
  /** Each `--columns`, as typed. */
  readonly columns: readonly string[];
  /** All files that are read together. */
  readonly paths: readonly string[];
  /** How many threads a reader may start. With 0 it reads on the caller's. Results never depend on it. */
  readonly threads: number;
}

/** What a format works with while it reads. */
export interface HitReading extends FormatOptions {
  readonly planes: PlaneFinder;
  readonly notes: string[];
  /** Places at which the reading of a file had to stop. What came before them is kept. */
  readonly damage: InputError[];
  /**
   * Opens a source: hits that share one trigger counter or one clock, such as a table's or a producer's. Offsets,
   * counter wraps, sorting and the joining of sources are not the format's work. `name` is the file's unless it is given.
   */
  openSource(path: string, timing: Timing, name?: string): DataSource;
  /** To be awaited every few thousand hits: reports progress, lets other work run, and throws if cancelled. */
  pause(fraction: number): Promise<void>;
}

/** All files that are read together, of any format, and the planes for them. */
export interface WholeInput {
  readonly paths: readonly string[];
  readonly planes: PlaneFinder;
}

/** A kind of hit file. A new one needs this and a line in hit-formats.ts. */
export interface HitFormat {
  readonly name: string;
  /** The user's own decoder scripts can add to what it reads. */
  readonly usesDecoders?: boolean;
  /** `--plane` may give one of its files a plane also if the file has a label for it. */
  readonly isTable?: boolean;
  /** The chip whose data it holds, if there is only one. */
  readonly sensor?: SensorKind;
  /** Throws an `InputError` for a file that is of its family, but cannot be read. */
  recognises(head: Buffer, path: string): boolean | Promise<boolean>;
  /** The files that stand for a folder, in the order of reading; none if it is no folder of this format. */
  filesIn?(folder: string): string[];
  /** Where files that it `recognises` may hold anything: throws unless they hold pixel hits. */
  checkHeads?(paths: string[], options: FormatOptions): void | Promise<void>;
  /** Whether the file holds one plane and does not say which. `planes.ofFile` then tells. */
  holdsOnePlane?(path: string, options: FormatOptions, input: WholeInput): boolean | Promise<boolean>;
  /** If a device's data go on in further files: the same text for all of them. They get one plane. */
  deviceOf?(path: string, planes: PlaneFinder): string;
  /** Checks every hit against its plane's matrix, and hands it to a source. */
  read(paths: string[], reading: HitReading): Promise<void>;
}

/** `column` and `row` are as the file has them, counted from `firstIndex`. */
export function pixelOutsideMatrix(
  place: string,
  plane: PlaneMatrix,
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
