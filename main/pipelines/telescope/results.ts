import { MIN_TRACK_PLANES, type Pair } from '../../../common/geometry/geometry.js';
import { CROSSING_WORDS } from './dut/layout.js';
import { FRAME, frameStartTicks, HEADER, TICKS_PER_NS, TRACK, trackCountOf } from './layout.js';
import type { TelescopeModel } from './model.js';

export interface Track {
  /** Of its earliest cluster, in ns; or the event number. */
  time: number;
  chi2: number;
  /** Global x and y, and the slopes, on entering the first plane along the beam. */
  positionMm: Pair;
  slope: Pair;
  /** Local x and y of its cluster on each plane, in the geometry's order. */
  clustersMm: (Pair | null)[];
}

/** Within a track's record. */
export const crossingsAt = (model: TelescopeModel): number => TRACK.size + 2 * model.layers.length;

function trackWords(model: TelescopeModel): number {
  return crossingsAt(model) + CROSSING_WORDS * model.duts.length;
}

export function resultWords(model: TelescopeModel, frameCount: number, hitCount: number): number {
  return frameCount + (model.setup.keepTracks ? trackWords(model) * Math.floor(hitCount / MIN_TRACK_PLANES) : 0);
}

/** Where the record of a frame's n-th track starts. */
export function trackAt(model: TelescopeModel, input: Uint32Array, frame: number, track: number): number {
  const firstHit = input[input[HEADER.framesAt] + FRAME.size * frame + FRAME.firstHit];
  return input[HEADER.frameCount] + trackWords(model) * (Math.floor(firstHit / MIN_TRACK_PLANES) + track);
}

/** One batch's tracks as objects, for exports, displays and tests. Needs `keepTracks`. */
export function readTracks(model: TelescopeModel, input: Uint32Array, results: Uint32Array): Track[] {
  if (!model.setup.keepTracks) throw new Error('Tracks can be read only from a pipeline that keeps them');
  const reals = new Float32Array(results.buffer, results.byteOffset, results.length);
  const ticksPerUnit = model.setup.timing === 'triggered' ? 1 : TICKS_PER_NS;
  const tracks: Track[] = [];
  for (let frame = input[HEADER.contextFrames]; frame < input[HEADER.frameCount]; frame++) {
    const startTicks = frameStartTicks(input, input[HEADER.framesAt] + FRAME.size * frame);
    for (let track = 0; track < trackCountOf(results[frame]); track++) {
      const at = trackAt(model, input, frame, track);
      const pair = (offset: number): Pair => [reals[at + offset], reals[at + offset + 1]];
      const clustersMm = new Array<Pair | null>(model.layers.length);
      model.layers.forEach(({ planeIndex }, layer) => {
        clustersMm[planeIndex] = results[at + TRACK.layers] & (1 << layer) ? pair(TRACK.size + 2 * layer) : null;
      });
      tracks.push({
        time: (startTicks + results[at + TRACK.time]) / ticksPerUnit,
        chi2: reals[at + TRACK.chi2],
        positionMm: pair(TRACK.x),
        slope: pair(TRACK.slopeX),
        clustersMm,
      });
    }
  }
  return tracks;
}
