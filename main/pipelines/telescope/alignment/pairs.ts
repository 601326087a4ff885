import type { Plane } from '../../../../common/geometry/geometry.js';
import { rotationOf } from '../../../../common/geometry/rotation.js';
import type { Clusters } from '../cpu/clusters.js';

/** Frames this far apart share no particle, even where one hit belongs to several triggers. */
const MIXING_FRAMES = 17;

/** Clusters of a layer, in its local coordinates, each with a cluster of an anchor layer, in global ones. */
export interface Pairs {
  localXMm: number[];
  localYMm: number[];
  anchorXMm: number[];
  anchorYMm: number[];
}

/** With `windowTicks`, the pairs that may stem from one particle. Without, pairs from different frames: pure chance. */
export function collectPairs(
  sample: Clusters[],
  layer: number,
  anchorLayer: number,
  anchor: Plane,
  maxPairs: number,
  windowTicks?: number,
): Pairs {
  const pairs: Pairs = { localXMm: [], localYMm: [], anchorXMm: [], anchorYMm: [] };
  const r = rotationOf(anchor);
  for (const clusters of sample) {
    const { xMm, yMm, ticks, endFrame } = clusters;
    const mixing = windowTicks === undefined ? Math.min(MIXING_FRAMES, endFrame - 1) : 0;
    if (windowTicks === undefined && mixing === 0) continue;
    for (let frame = clusters.firstFrame; frame < endFrame; frame++) {
      const anchorFrame = (frame + mixing) % endFrame;
      for (let cluster = clusters.start(frame, layer); cluster < clusters.end(frame, layer); cluster++) {
        if (pairs.localXMm.length >= maxPairs) return pairs;
        if (!clusters.owns(frame, ticks[cluster])) continue;
        const end = clusters.end(anchorFrame, anchorLayer);
        for (let other = clusters.start(anchorFrame, anchorLayer); other < end; other++) {
          if (Math.abs(ticks[other] - ticks[cluster]) > (windowTicks ?? Infinity)) continue;
          pairs.localXMm.push(xMm[cluster]);
          pairs.localYMm.push(yMm[cluster]);
          pairs.anchorXMm.push(anchor.positionMm[0] + r[0] * xMm[other] + r[1] * yMm[other]);
          pairs.anchorYMm.push(anchor.positionMm[1] + r[3] * xMm[other] + r[4] * yMm[other]);
        }
      }
    }
  }
  return pairs;
}

/** Each pair with the layer placed as `plane`: its cluster from the plane's centre, and the way on to the anchor's. */
export interface Differences {
  armXMm: Float64Array;
  armYMm: Float64Array;
  xMm: Float64Array;
  yMm: Float64Array;
}

export function differencesOf({ localXMm, localYMm, anchorXMm, anchorYMm }: Pairs, plane: Plane): Differences {
  const r = rotationOf(plane);
  const [armXMm, armYMm, xMm, yMm] = [0, 1, 2, 3].map(() => new Float64Array(localXMm.length));
  for (let pair = 0; pair < localXMm.length; pair++) {
    armXMm[pair] = r[0] * localXMm[pair] + r[1] * localYMm[pair];
    armYMm[pair] = r[3] * localXMm[pair] + r[4] * localYMm[pair];
    xMm[pair] = anchorXMm[pair] - plane.positionMm[0] - armXMm[pair];
    yMm[pair] = anchorYMm[pair] - plane.positionMm[1] - armYMm[pair];
  }
  return { armXMm, armYMm, xMm, yMm };
}
