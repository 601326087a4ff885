import { inverse, Matrix } from 'ml-matrix';
import { sum } from '../../../common/statistics/sum.js';
import { displacementCovariance, type Kink } from './kinks.js';
import { type Layer, layerList } from './layers.js';

/** The fit of tracks with clusters on one set of layers. Rows and columns 2l and 2l + 1 are layer l's local x and y. */
export interface LinearFit {
  /** Turns measurements into the track's position on every layer. */
  gain: Matrix;
  /** Turns them into x, y, slope x and slope y on entering the first layer. */
  stateGain: Matrix;
  /** χ² is the measurements' quadratic form in this. */
  weight: Matrix;
  /** Covariance of the track's position on every layer. */
  covariance: Matrix;
}

/**
 * Broken lines: a straight line plus a Gaussian kink at every scatterer. Beam tracks are nearly parallel, so they share
 * one covariance matrix, and the least-squares fit is a fixed linear map for each set of layers. Solving these maps
 * once, here and in float64, leaves the kernels nothing but dot products. Without kinks it is the straight-line fit.
 */
export class TrackModel {
  private readonly scattering: Matrix;
  private readonly lineDerivatives: Matrix;

  constructor(
    private readonly layers: Layer[],
    kinks: Kink[],
  ) {
    const size = 2 * layers.length;
    const startMm = layers[0].positionMm[2];
    const zMm = (row: number): number => layers[row >> 1].positionMm[2];
    const direction = (row: number): number[] => layers[row >> 1].jacobian.slice(2 * (row & 1), 2 * (row & 1) + 2);
    this.scattering = new Matrix(size, size);
    this.lineDerivatives = new Matrix(size, 4);
    for (let row = 0; row < size; row++) {
      const [x, y] = direction(row);
      this.lineDerivatives.setRow(row, [x, y, x * (zMm(row) - startMm), y * (zMm(row) - startMm)]);
      for (let column = 0; column < size; column++) {
        const [otherX, otherY] = direction(column);
        const covariance = displacementCovariance(kinks, zMm(row), zMm(column), startMm);
        this.scattering.set(row, column, covariance * (x * otherX + y * otherY));
      }
    }
  }

  /** The variance of the position that a fit's gain predicts in this row: from the clusters' errors, and from kinks. */
  varianceParts(gain: Matrix, row: number): [number, number] {
    const weights = gain.getRow(row);
    const ofClusters = sum(weights.map((weight, at) => (weight * this.layers[at >> 1].sigmaMm[at & 1]) ** 2));
    const miss = Matrix.rowVector(weights.map((weight, at) => weight - Number(at === row)));
    return [ofClusters, Math.max(0, miss.mmul(this.scattering).mmul(miss.transpose()).get(0, 0))];
  }

  /** Columns of layers outside the set are zero. */
  fit(layerSet: number): LinearFit {
    const { scattering, lineDerivatives } = this;
    const size = scattering.rows;
    const all = Array.from({ length: size }, (_, row) => row);
    const used = layerList(layerSet).flatMap((layer) => [2 * layer, 2 * layer + 1]);
    const count = used.length;

    // Generalised least squares as one bordered system, [V A; Aᵀ 0], whose inverse holds everything wanted.
    const derivatives = lineDerivatives.subMatrixRow(used);
    const system = new Matrix(count + 4, count + 4)
      .setSubMatrix(scattering.selection(used, used), 0, 0)
      .setSubMatrix(derivatives, 0, count)
      .setSubMatrix(derivatives.transpose(), count, 0);
    used.forEach((row, at) => system.set(at, at, system.get(at, at) + this.layers[row >> 1].sigmaMm[row & 1] ** 2));
    const solved = inverse(system);

    const coupling = new Matrix(size, count + 4)
      .setSubMatrix(scattering.selection(all, used), 0, 0)
      .setSubMatrix(lineDerivatives, 0, count);
    const response = coupling.mmul(solved);
    const spread = new Matrix(count + 4, size);
    used.forEach((row, at) => spread.set(at, row, 1));
    const solvedSpread = solved.mmul(spread);
    return {
      gain: response.mmul(spread),
      stateGain: solvedSpread.subMatrix(count, count + 3, 0, size - 1),
      weight: spread.transpose().mmul(solvedSpread),
      covariance: Matrix.sub(scattering, response.mmul(coupling.transpose())),
    };
  }
}
