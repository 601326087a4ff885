import type { Geometry } from '../../../common/geometry/geometry.js';
import { type Decoder, MAX_EUDAQ_ID } from '../decoder.js';
import { planesBySensor, planesOfKind } from '../sensor-planes.js';
import { nameHash } from './event.js';

/** Those that have the chip's name, and not only its matrix. */
const ownPlanesOf = (geometry: Geometry, { chip }: Decoder): number[] => [
  ...planesBySensor(geometry, { chip }).values(),
  ...planesOfKind(geometry, { chip }),
];

/** A decoder's planes by sensor. It does not take a plane for its matrix alone if that is a rival's own. */
export function planesOfDecoder(geometry: Geometry, decoder: Decoder, rivals: Decoder[]): Map<number, number> {
  const own = ownPlanesOf(geometry, decoder);
  const taken = rivals.flatMap((rival) => ownPlanesOf(geometry, rival)).filter((plane) => !own.includes(plane));
  const byProducer = (decoder.numbersByProducer ? planesOfKind(geometry, decoder) : []).map(
    (plane): [number, number] => [nameHash(`Producer.${geometry.planes[plane].name}`), plane],
  );
  return new Map([...planesBySensor(geometry, decoder), ...byProducer].filter(([, plane]) => !taken.includes(plane)));
}

/**
 * The sensor that stands in for one that has no plane. EUDAQ calls every producer's chip number 0, so Corryvreckan's
 * geometries do too. That holds here for a producer without an `EUDAQ_ID`, and where the geometry has just one such sensor.
 */
export function standInFor(sensor: number, decoder: Decoder, geometry: Geometry | undefined): number {
  if (!decoder.numbersByProducer) return sensor;
  return sensor > MAX_EUDAQ_ID || (geometry && planesBySensor(geometry, decoder).size === 1) ? 0 : sensor;
}
