import {
  MAX_PRIMARY_IP_MM,
  type VeloDisplayedEvent,
  type VeloResult,
  type VeloTrack,
} from '../../../common/velo/velo.js';
import { decodePixelEvent, headerBytes, PACKET_WORD, STRIP_PACKET } from '../../formats/velo/packet.js';
import { SENSOR_Z_MM } from '../../formats/velo/strip-geometry.js';
import { veloEventCount, veloPacket, veloResult } from './results.js';
import { RADII_MM } from './strips/clusters.js';

type Point = [number, number];

/** How a detector is drawn against z. */
export interface HitView {
  across: VeloDisplayedEvent['across'];
  /** By hit; none for a hit that this view cannot place. */
  points(packet: Uint8Array): (Point | undefined)[];
  acrossMm(xMm: number, yMm: number): number;
}

export const pixelView: HitView = {
  across: 'x',
  points(packet) {
    const { xMm, zMm } = decodePixelEvent(packet);
    return Array.from(zMm, (z, hit) => [z, xMm[hit]]);
  },
  acrossMm: (xMm) => xMm,
};

/** The R clusters, with the half at negative x below the axis. */
export const stripView: HitView = {
  across: 'r',
  points(packet) {
    const halves = new Uint16Array(packet.buffer, packet.byteOffset, packet.length / 2);
    const points: (Point | undefined)[] = [];
    SENSOR_Z_MM.forEach((zMm, sensor) => {
      while (points.length < halves[2 * PACKET_WORD.groupEnds + sensor]) {
        const radiusMm = RADII_MM[halves[headerBytes(STRIP_PACKET) / 2 + points.length] % RADII_MM.length];
        points.push(sensor & 1 ? undefined : [zMm, sensor & 2 ? -radiusMm : radiusMm]);
      }
    });
    return points;
  },
  acrossMm: (xMm, yMm) => Math.sign(xMm) * Math.hypot(xMm, yMm),
};

const rounded = (point: Point): Point => [Math.round(100 * point[0]) / 100, Math.round(100 * point[1]) / 100];

function displayedEvent(
  { id, status, tracks, vertices }: VeloResult,
  packet: Uint8Array | undefined,
  view: HitView,
): VeloDisplayedEvent {
  const points = packet ? view.points(packet) : [];
  const used = new Set(tracks.flatMap(({ hits }) => hits));
  const pointsOf = (hits: number[]): Point[] => hits.flatMap((hit) => (points[hit] ? [rounded(points[hit])] : []));
  const startOf = ({ vertex, impactParameterMm, xMm, yMm, slopeX, slopeY }: VeloTrack): Point | null => {
    if (vertex === null || (impactParameterMm ?? 0) > MAX_PRIMARY_IP_MM) return null;
    const { zMm } = vertices[vertex];
    return rounded([zMm, view.acrossMm(xMm + slopeX * zMm, yMm + slopeY * zMm)]);
  };
  return {
    kind: 'velo',
    id,
    status,
    across: view.across,
    hits: points.length,
    unusedHits: pointsOf([...points.keys()].filter((hit) => !used.has(hit))),
    tracks: tracks.map((track) => ({
      start: startOf(track),
      hits: pointsOf(track.isBackward ? track.hits.toReversed() : track.hits),
    })),
    vertices,
  };
}

/** The batch's events, without the empty crossings. */
export function* displayedEvents(
  input: Uint32Array,
  results: Uint32Array,
  view: HitView,
): Generator<VeloDisplayedEvent> {
  for (let event = 0; event < veloEventCount(input); event++) {
    const result = veloResult(input, results, event);
    if (result.status !== 'ok' || result.tracks.length > 0)
      yield displayedEvent(result, veloPacket(input, event), view);
  }
}
