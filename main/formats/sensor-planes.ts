import type { Geometry } from '../../common/geometry/geometry.js';

/** A kind of sensor, as a format knows it. */
export interface SensorKind {
  chip: string;
  columns?: number;
  rows?: number;
  /** The number of the first sensor, if it is not 0. */
  firstSensor?: number;
}

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** Indices of the planes of this type; if there are none, of those with its matrix. In the geometry's order. */
export function planesOfKind({ planes }: Geometry, { chip, columns, rows }: SensorKind): number[] {
  const indices = [...planes.keys()];
  const ofType = indices.filter((index) => plain(planes[index].type) === plain(chip));
  return ofType.length > 0
    ? ofType
    : indices.filter((at) => planes[at].columns === columns && planes[at].rows === rows);
}

/** The number in a name such as `MIMOSA26_3`. One in two parts, a board's and a chip's, is read as one. */
function sensorNamed(name: string, chip: string): number | undefined {
  for (const pattern of [/^(.+)_(\d+)$/, /^(.+)_(\d+)_(\d+)$/]) {
    const [, prefix, ...digits] = pattern.exec(name) ?? [];
    if (prefix && plain(prefix) === plain(chip)) return Number(digits.join(''));
  }
  return undefined;
}

/** Planes by sensor number: those named `CHIP_NUMBER`, as in Corryvreckan; if none is, `planesOfKind` in order. */
export function planesBySensor(geometry: Geometry, kind: SensorKind): Map<number, number> {
  const named = geometry.planes.flatMap(({ name }, plane): [number, number][] => {
    const sensor = sensorNamed(name, kind.chip);
    return sensor === undefined ? [] : [[sensor, plane]];
  });
  const { firstSensor = 0 } = kind;
  return new Map(named.length > 0 ? named : planesOfKind(geometry, kind).map((plane, at) => [firstSensor + at, plane]));
}
