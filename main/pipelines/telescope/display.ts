import type { Pair, Plane, Vector3 } from '../../../common/geometry/geometry.js';
import { rotate, rotationOf } from '../../../common/geometry/rotation.js';
import { histogramOffsets } from '../../../common/histograms/histogram.js';
import type { TelescopeEvent } from '../../../common/telescope/event-display.js';
import { HistogramFiller } from '../../dataplane/histogram-filler.js';
import { PLANE_BITS } from '../../formats/hit-packet.js';
import { TelescopeKernel } from './cpu/kernel.js';
import { declareHistograms } from './histograms.js';
import { FRAME, HEADER, HIT, SHOWER } from './layout.js';
import { TelescopeModel, type TelescopeSetup } from './model.js';
import { readTracks, resultWords } from './results.js';

function globalMm(plane: Plane, [xMm, yMm]: Pair): Vector3 {
  return rotate(rotationOf(plane), [xMm, yMm, 0]).map((offset, axis) => offset + plane.positionMm[axis]) as Vector3;
}

/** A batch that holds one frame of another. */
function cutOut(input: Uint32Array, frame: number): Uint32Array {
  const frameAt = input[HEADER.framesAt] + FRAME.size * frame;
  const hitCount = input[frameAt + FRAME.hitCount];
  const hitsAt = HEADER.size + HIT.size * input[frameAt + FRAME.firstHit];
  const framesAt = HEADER.size + HIT.size * hitCount;
  const batch = new Uint32Array(framesAt + FRAME.size);
  batch[HEADER.frameCount] = 1;
  batch[HEADER.hitCount] = hitCount;
  batch[HEADER.framesAt] = framesAt;
  batch.set(input.subarray(hitsAt, hitsAt + HIT.size * hitCount), HEADER.size);
  batch.set(input.subarray(frameAt, frameAt + FRAME.size), framesAt);
  batch[framesAt + FRAME.firstHit] = 0;
  return batch;
}

/** Tracks one frame again on the CPU, so that the back end need not return every track for the sake of a display. */
export class TelescopeDisplay {
  private readonly model: TelescopeModel;
  private readonly kernel: TelescopeKernel;
  private readonly unread: HistogramFiller;

  constructor(setup: TelescopeSetup) {
    this.model = new TelescopeModel({ ...setup, keepTracks: true });
    this.kernel = new TelescopeKernel(this.model);
    const specs = declareHistograms(this.model);
    this.unread = new HistogramFiller(specs, new Float64Array(histogramOffsets(specs).length));
  }

  /** The batch's frames that have a track, the last first. */
  *eventsOf(input: Uint32Array, results: Uint32Array): Generator<TelescopeEvent> {
    for (let frame = input[HEADER.frameCount] - 1; frame >= input[HEADER.contextFrames]; frame--) {
      if (results[frame] > 0 && results[frame] < SHOWER) yield this.describe(cutOut(input, frame));
    }
  }

  private describe(batch: Uint32Array): TelescopeEvent {
    const { model } = this;
    const results = new Uint32Array(resultWords(model, 1, batch[HEADER.hitCount]));
    this.kernel.run(batch, results, this.unread);
    const hits = Array.from({ length: batch[HEADER.hitCount] }, (_, hit) => {
      const at = HEADER.size + HIT.size * hit;
      const { plane } = model.layers[batch[at + HIT.tag] & PLANE_BITS];
      const [column, row] = [batch[at + HIT.pixel] >>> 16, batch[at + HIT.pixel] & 0xffff];
      const localMm: Pair = [
        (column - (plane.columns - 1) / 2) * plane.pitchMm[0],
        (row - (plane.rows - 1) / 2) * plane.pitchMm[1],
      ];
      return { plane: plane.name, column, row, positionMm: globalMm(plane, localMm) };
    });
    const tracks = readTracks(model, batch, results).map(({ chi2, clustersMm }) => {
      const clusters = model.layers.flatMap(({ plane, planeIndex }) => {
        const localMm = clustersMm[planeIndex];
        return localMm ? { plane: plane.name, positionMm: globalMm(plane, localMm) } : [];
      });
      return { chi2PerNdf: chi2 / (2 * (clusters.length - 2)), clusters };
    });
    return { kind: 'telescope', hits, tracks };
  }
}
