import { record } from '../../dataplane/layout.js';
import type { Layer } from './layers.js';
import type { TrackModel } from './track-model.js';

/**
 * What a layer set predicts on one layer: the inverse covariance and the widths of a cluster's residual there, if the
 * layer is not in the set. Two gain rows of 2 * layers each follow.
 */
export const PREDICTION = record('inverseXx', 'inverseXy', 'inverseYy', 'sigmaX', 'sigmaY');

/** Fits for many layer sets in flat arrays. Each has one prediction per layer, then the four rows of the state gain. */
export class FitTables {
  readonly predictionSize: number;
  /** Where a layer set's fit starts in `values`. */
  readonly offsets: Uint32Array;
  readonly values: Float64Array;

  constructor(layers: Layer[], model: TrackModel, layerSets: number[]) {
    this.predictionSize = PREDICTION.size + 4 * layers.length;
    const fitSize = layers.length * (this.predictionSize + 8);
    this.offsets = new Uint32Array(2 ** layers.length);
    this.values = new Float64Array(layerSets.length * fitSize);
    layerSets.forEach((layerSet, index) => {
      const { gain, stateGain, covariance } = model.fit(layerSet);
      const predictions = layers.flatMap(({ sigmaMm }, layer) => {
        const [x, y] = [2 * layer, 2 * layer + 1];
        const xx = covariance.get(x, x) + sigmaMm[0] ** 2;
        const yy = covariance.get(y, y) + sigmaMm[1] ** 2;
        const xy = covariance.get(x, y);
        const inverse = [yy, -xy, xx].map((cofactor) => cofactor / (xx * yy - xy * xy));
        return [...inverse, Math.sqrt(xx), Math.sqrt(yy), ...gain.getRow(x), ...gain.getRow(y)];
      });
      this.offsets[layerSet] = index * fitSize;
      this.values.set([...predictions, ...stateGain.to1DArray()], index * fitSize);
    });
  }

  /** With `layer` one past the last, where the state gain starts. */
  predictionAt(layerSet: number, layer: number): number {
    return this.offsets[layerSet] + layer * this.predictionSize;
  }
}
