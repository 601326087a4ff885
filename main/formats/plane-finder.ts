import { type Geometry, MAX_PIXELS_PER_SIDE, type Plane } from '../../common/geometry/geometry.js';
import { InputError } from '../../common/text/errors.js';
import { planesBySensor, planesOfKind, type SensorKind } from './sensor-planes.js';

/** Without a geometry, corrupt data can invent any number of them. */
export const MAX_FOUND_PLANES = 256;

/** What a reader checks a hit against. */
export type PlaneMatrix = Pick<Plane, 'name' | 'columns' | 'rows'>;

/** Says which plane takes a sensor's hits. Without a geometry, as when a file is inspected, each sensor gets a plane. */
export class PlaneFinder {
  /** The geometry's, or those found so far. */
  readonly planes: PlaneMatrix[];
  /** The planes that a table has reached by their index, each with that table's path. */
  readonly indexedBy = new Map<number, string>();
  /** The planes that `--plane` gives to files, and that the indices of tables therefore pass over. */
  readonly passedOver = new Set<number>();
  private readonly byFile = new Map<string, number>();

  constructor(readonly geometry?: Geometry) {
    this.planes = geometry?.planes ?? [];
  }

  /** The plane of this name; -1 if the geometry has none. `kind` gives a new plane its matrix. */
  named(name: string, kind?: SensorKind): number {
    const index = this.planes.findIndex((plane) => plane.name === name);
    if (index >= 0 || this.geometry) return index;
    if (this.planes.length === MAX_FOUND_PLANES) {
      const problem = `the file names more than ${MAX_FOUND_PLANES} planes`;
      throw new InputError(`plane ${name}`, problem, 'Check that the right column is taken as the plane');
    }
    const { columns = MAX_PIXELS_PER_SIDE, rows = MAX_PIXELS_PER_SIDE } = kind ?? {};
    return this.planes.push({ name, columns, rows }) - 1;
  }

  /** As `planesBySensor`; -1 if no plane takes it. Too slow to be asked for every hit. */
  ofSensor(kind: SensorKind, sensor: number): number {
    if (this.geometry) return planesBySensor(this.geometry, kind).get(sensor) ?? -1;
    return this.named(`${kind.chip}_${sensor}`, kind);
  }

  /** As `planesOfKind`, for a format that has up to `count` such sensors. */
  ofKind(kind: SensorKind, count: number): number[] {
    if (this.geometry) return planesOfKind(this.geometry, kind);
    return Array.from({ length: count }, (_, sensor) => this.ofSensor(kind, sensor));
  }

  /** Of a file for which its format's `holdsOnePlane` is true. */
  ofFile(path: string): number {
    return this.byFile.get(path)!;
  }

  /** As `ofFile`, for a format of which only some files hold one plane. */
  givenTo(path: string): number | undefined {
    return this.byFile.get(path);
  }

  assign(path: string, plane: number): void {
    this.byFile.set(path, plane);
  }
}
