import { Matrix, solve } from 'ml-matrix';
import { type Geometry, type Pair, referenceIndex } from '../../../../common/geometry.js';
import type { TelescopeSettings } from '../../../../common/telescope.js';
import { kinksOf } from '../kinks.js';
import { layersOf } from '../layers.js';
import { searchesOf } from '../searches.js';
import { TrackModel } from '../track-model.js';

/** The response is that of tracks along z with a cluster on every plane, which real ones follow to this share. */
const RESPONSE_PRECISION = 0.03;
/** Generous, because the planes' residuals come from the same particles, so that one fluctuation counts several times. */
const MAX_CHI2_PER_NDF = 8;
/** A plane whose χ² is no further above the best one's could be the one that moved. */
const RIVAL_CHI2 = 16;

/** How far the peak of a distribution has moved. */
export interface Shift {
  /** A plane's unbiased residual along a local axis, or its correlation with the reference along a global one. */
  kind: 'residual' | 'correlation';
  /** Index in the geometry. */
  plane: number;
  axis: number;
  shiftUm: number;
  errorUm: number;
  /** The uncertainty from entries that cuts have taken. */
  biasUm: number;
}

export interface PlaneMove {
  plane: number;
  /** In global x and y, with the errors. */
  moveUm: Pair;
  errorUm: Pair;
}

/** Finds the plane whose move explains a set of shifts. One that bends the tracks shifts the residuals of all. */
export class MovedPlaneFit {
  /** For each plane, how its two residuals follow each plane's move in x and y. */
  private readonly residualResponses: Matrix[] = [];

  constructor(
    private readonly geometry: Geometry,
    settings: TelescopeSettings,
  ) {
    const layers = layersOf(geometry, settings);
    const model = new TrackModel(layers, settings.fit === 'straight' ? [] : kinksOf(layers, geometry, settings));
    const size = 2 * layers.length;
    // The clusters of a plane that moves one way are seen further the other way.
    const clusterResponse = new Matrix(size, size);
    layers.forEach(({ jacobian, planeIndex }, layer) =>
      clusterResponse.setSubMatrix(Matrix.from1DArray(2, 2, jacobian).neg(), 2 * layer, 2 * planeIndex),
    );
    const searches = searchesOf(layers, 0);
    layers.forEach(({ planeIndex }, layer) => {
      const residuals = Matrix.eye(size).sub(model.fit(searches[layer].layerSet).gain);
      this.residualResponses[planeIndex] = residuals.subMatrixRow([2 * layer, 2 * layer + 1]).mmul(clusterResponse);
    });
  }

  /** The best first. None if no single plane explains the shifts, and several if they cannot be told apart. */
  suspects(shifts: Shift[]): PlaneMove[] {
    const fits = this.geometry.planes.map((_, plane) => this.fit(plane, shifts)).sort((a, b) => a.chi2 - b.chi2);
    if (fits[0].chi2 > MAX_CHI2_PER_NDF * Math.max(1, shifts.length - 2)) return [];
    return fits.filter(({ chi2 }) => chi2 <= fits[0].chi2 + RIVAL_CHI2);
  }

  private fit(plane: number, shifts: Shift[]): PlaneMove & { chi2: number } {
    const errorsUm = shifts.map(({ shiftUm, errorUm, biasUm }) =>
      Math.hypot(errorUm, biasUm, RESPONSE_PRECISION * shiftUm),
    );
    const design = new Matrix(shifts.map((shift) => this.responseOf(shift, plane))).divColumnVector(errorsUm);
    const measured = Matrix.columnVector(shifts.map(({ shiftUm }) => shiftUm)).divColumnVector(errorsUm);
    // The small term keeps a plane that nothing measures where it was.
    const covariance = solve(
      design
        .transpose()
        .mmul(design)
        .add(Matrix.eye(2, 2, 1e-12)),
      Matrix.eye(2),
    );
    const move = covariance.mmul(design.transpose()).mmul(measured);
    return {
      plane,
      moveUm: move.to1DArray() as Pair,
      errorUm: covariance.diag().map(Math.sqrt) as Pair,
      chi2: design.mmul(move).sub(measured).norm() ** 2,
    };
  }

  private responseOf({ kind, plane, axis }: Shift, moved: number): number[] {
    if (kind === 'residual') return this.residualResponses[plane].getRow(axis).slice(2 * moved, 2 * moved + 2);
    const response = Number(moved === referenceIndex(this.geometry)) - Number(moved === plane);
    return axis === 0 ? [response, 0] : [0, response];
  }
}
