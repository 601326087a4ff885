import type { Plane } from '../../../../common/geometry/geometry.js';
import { rotationOf } from '../../../../common/geometry/rotation.js';
import type { Clusters } from '../cpu/clusters.js';

/** Frames this far apart share no particle, even where one hit belongs to several triggers. */
const MIXING_FRAMES = 17;

/** Clusters of a layer, in its local coordinates, each with a cluster of an anchor layer, in global ones. */
export class Pairs {
  length = 0;
  localXMm = new Float64Array(0);
  localYMm = new Float64Array(0);
  anchorXMm = new Float64Array(0);
  anchorYMm = new Float64Array(0);
  /** Set by `place`: the way from the layer's cluster to the anchor's, in global coordinates. */
  xMm = new Float64Array(0);
  yMm = new Float64Array(0);

  /** With `windowTicks`, the pairs that may stem from one particle. Without, pairs from different frames: pure chance. */
  collect(
    sample: Clusters[],
    layer: number,
    anchorLayer: number,
    anchor: Plane,
    maxPairs: number,
    windowTicks?: number,
  ): void {
    this.length = 0;
    const r = rotationOf(anchor);
    const [anchorX, anchorY] = anchor.positionMm;
    for (const clusters of sample) {
      const { xMm, yMm, ticks, endFrame } = clusters;
      const mixing = windowTicks === undefined ? Math.min(MIXING_FRAMES, endFrame - 1) : 0;
      if (windowTicks === undefined && mixing === 0) continue;
      for (let frame = clusters.firstFrame; frame < endFrame; frame++) {
        const anchorFrame = (frame + mixing) % endFrame;
        const first = clusters.start(anchorFrame, anchorLayer);
        const end = clusters.end(anchorFrame, anchorLayer);
        for (let cluster = clusters.start(frame, layer); cluster < clusters.end(frame, layer); cluster++) {
          if (this.length >= maxPairs) return;
          if (!clusters.owns(frame, ticks[cluster])) continue;
          if (this.length + end - first > this.xMm.length) this.grow(4 * (this.length + end - first));
          for (let other = first; other < end; other++) {
            if (windowTicks !== undefined && Math.abs(ticks[other] - ticks[cluster]) > windowTicks) continue;
            const pair = this.length++;
            this.localXMm[pair] = xMm[cluster];
            this.localYMm[pair] = yMm[cluster];
            this.anchorXMm[pair] = anchorX + r[0] * xMm[other] + r[1] * yMm[other];
            this.anchorYMm[pair] = anchorY + r[3] * xMm[other] + r[4] * yMm[other];
          }
        }
      }
    }
  }

  /** Sets `xMm` and `yMm` for the layer placed as `plane`. */
  place(plane: Plane): void {
    const { length, localXMm, localYMm, anchorXMm, anchorYMm, xMm, yMm } = this;
    const [xx, xy, , yx, yy] = Float64Array.from(rotationOf(plane));
    const [centreX, centreY] = Float64Array.from(plane.positionMm);
    for (let pair = 0; pair < length; pair++) {
      xMm[pair] = anchorXMm[pair] - centreX - (xx * localXMm[pair] + xy * localYMm[pair]);
      yMm[pair] = anchorYMm[pair] - centreY - (yx * localXMm[pair] + yy * localYMm[pair]);
    }
  }

  private grow(capacity: number): void {
    for (const name of ['localXMm', 'localYMm', 'anchorXMm', 'anchorYMm', 'xMm', 'yMm'] as const) {
      const larger = new Float64Array(capacity);
      larger.set(this[name].subarray(0, this.length));
      this[name] = larger;
    }
  }
}
