import type { Geometry } from '../../common/geometry/geometry.js';

/** A kind of sensor, as a format knows it. */
export interface SensorKind {
  chip: string;
  columns?: number;
  rows?: number;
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

/** Planes by sensor number: those named `CHIP_NUMBER`, as in Corryvreckan; if none is, `planesOfKind` from 0. */
export function planesBySensor(geometry: Geometry, kind: SensorKind): Map<number, number> {
  const named = geometry.planes.flatMap(({ name }, plane): [number, number][] => {
    const [, chip, sensor] = /^(.+)_(\d+)$/.exec(name) ?? [];
    return chip && plain(chip) === plain(kind.chip) ? [[Number(sensor), plane]] : [];
  });
  return new Map(named.length > 0 ? named : planesOfKind(geometry, kind).entries());
}
