import type { VeloResult, VeloTrack, VeloVertex } from '../../../common/velo/velo.js';
import type { Comparison } from '../live-pipeline.js';
import { veloEventCount, veloResult } from './results.js';

/** Far above the rounding of f32. A vertex also moves with each track that rounding gives to it or takes away. */
const TOLERANCE = { trackMm: 0.01, slope: 1e-4, vertexMm: 0.5 };

function isSameLine(one: VeloTrack, other: VeloTrack | undefined): boolean {
  return (
    one.isBackward === other?.isBackward &&
    Math.hypot(one.xMm - other.xMm, one.yMm - other.yMm) <= TOLERANCE.trackMm &&
    Math.hypot(one.slopeX - other.slopeX, one.slopeY - other.slopeY) <= TOLERANCE.slope
  );
}

/** Tracks that only one of two results has, by their hits and their fitted lines. */
export function differingTracks(one: VeloResult, other: VeloResult): number {
  const own = new Map(one.tracks.map((track) => [track.hits.join(), track]));
  const shared = other.tracks.filter((track) => isSameLine(track, own.get(track.hits.join()))).length;
  return Math.max(one.tracks.length, other.tracks.length) - shared;
}

function differingVertices(one: VeloResult, other: VeloResult): number {
  const isShared = ({ xMm, yMm, zMm }: VeloVertex): boolean =>
    one.vertices.some((own) => Math.hypot(own.xMm - xMm, own.yMm - yMm, own.zMm - zMm) <= TOLERANCE.vertexMm);
  return Math.max(one.vertices.length, other.vertices.length) - other.vertices.filter(isShared).length;
}

/** Among hundreds of tracks one may well lie at a cut's edge, so an event differs only if several do. */
export function compareVeloResults(input: Uint32Array, results: Uint32Array, expected: Uint32Array): Comparison {
  const comparison = { compared: veloEventCount(input), differing: 0 };
  for (let event = 0; event < comparison.compared; event++) {
    const [one, other] = [veloResult(input, results, event), veloResult(input, expected, event)];
    const tracksDiffer = differingTracks(one, other) > 3 + 0.02 * other.tracks.length;
    if (tracksDiffer || differingVertices(one, other) > 1) comparison.differing++;
  }
  return comparison;
}
