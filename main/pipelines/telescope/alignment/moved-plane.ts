import { inverse, Matrix } from 'ml-matrix';
import { type Geometry, type Pair, referenceIndex } from '../../../../common/geometry/geometry.js';
import type { TelescopeSettings } from '../../../../common/telescope/telescope.js';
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
/**
 * Tracks that may lack a plane leave out one that is far off. The others' residuals then follow its move only roughly,
 * and so loose an explanation must be clearly the better one.
 */
const LEFT_OUT = { precision: 0.05, chi2: 1.5 * RIVAL_CHI2 };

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
  /** For each plane, whether the tracks that probe it may lack another. */
  private readonly mayLackPlane: boolean[] = [];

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
    const searches = searchesOf(layers, settings.maxMissingPlanes);
    layers.forEach(({ planeIndex }, layer) => {
      this.mayLackPlane[planeIndex] = searches[layer].maxMissing > 0;
      const residuals = Matrix.eye(size).sub(model.fit(searches[layer].layerSet).gain);
      this.residualResponses[planeIndex] = residuals.subMatrixRow([2 * layer, 2 * layer + 1]).mmul(clusterResponse);
    });
  }

  /** The best first. None if no single plane explains the shifts, and several if they cannot be told apart. */
  suspects(shifts: Shift[]): PlaneMove[] {
    const fits = this.geometry.planes
      .map((_, plane) => {
        const [bending, leftOut] = [false, true].map((isLeftOut) => this.fit(plane, shifts, isLeftOut));
        return leftOut.chi2 + LEFT_OUT.chi2 < bending.chi2
          ? { ...leftOut, chi2: leftOut.chi2 + LEFT_OUT.chi2 }
          : bending;
      })
      .sort((a, b) => a.chi2 - b.chi2);
    if (fits[0].chi2 > MAX_CHI2_PER_NDF * Math.max(1, shifts.length - 2)) return [];
    return fits.filter(({ chi2 }) => chi2 <= fits[0].chi2 + RIVAL_CHI2);
  }

  /** With `isLeftOut`, how much the plane still bends the tracks is fitted apart from its move. */
  private fit(plane: number, shifts: Shift[], isLeftOut: boolean): PlaneMove & { chi2: number } {
    const isApart = (shift: Shift): boolean =>
      isLeftOut && shift.kind === 'residual' && shift.plane !== plane && this.mayLackPlane[shift.plane];
    const ownUm = Math.max(
      0,
      ...shifts
        .filter((shift) => shift.plane === plane || shift.kind === 'correlation')
        .map(({ shiftUm }) => Math.abs(shiftUm)),
    );
    const errorsUm = shifts.map((shift) =>
      Math.hypot(
        shift.errorUm,
        shift.biasUm,
        RESPONSE_PRECISION * shift.shiftUm,
        isApart(shift) ? LEFT_OUT.precision * ownUm : 0,
      ),
    );
    const rows = shifts.map((shift) =>
      isApart(shift) ? [0, 0, ...this.responseOf(shift, plane)] : [...this.responseOf(shift, plane), 0, 0],
    );
    const design = new Matrix(rows).divColumnVector(errorsUm);
    const measured = Matrix.columnVector(shifts.map(({ shiftUm }) => shiftUm)).divColumnVector(errorsUm);
    // The small term keeps what nothing measures at zero.
    const covariance = inverse(
      design
        .transpose()
        .mmul(design)
        .add(Matrix.eye(4, 4, 1e-12)),
    );
    const move = covariance.mmul(design.transpose()).mmul(measured);
    return {
      plane,
      moveUm: move.to1DArray().slice(0, 2) as Pair,
      errorUm: covariance.diag().slice(0, 2).map(Math.sqrt) as Pair,
      chi2: design.mmul(move).sub(measured).norm() ** 2,
    };
  }

  private responseOf({ kind, plane, axis }: Shift, moved: number): number[] {
    if (kind === 'residual') return this.residualResponses[plane].getRow(axis).slice(2 * moved, 2 * moved + 2);
    const response = Number(moved === referenceIndex(this.geometry)) - Number(moved === plane);
    return axis === 0 ? [response, 0] : [0, response];
  }
}
