import { Matrix } from 'ml-matrix';
import { displacementCovariance, kinksOf } from '../kinks.js';
import { firstLayer, lastLayer } from '../layers.js';
import type { TelescopeModel } from '../model.js';

/**
 * Along one local axis of a layer, the errors of tracks that were fitted without it. They are part of the residual too,
 * so a plain fit of residuals against position or slope would find a stretch or a z that is not there.
 */
export interface TrackErrors {
  pointingMm2: number;
  /** The expected variance of the residuals. */
  residualMm2: number;
  /** The variance that resolution and scattering give the slope of a parallel beam. */
  slopeRad2: number;
  /** The covariance of the slope and the residual. */
  slopeResidualMm: number;
}

/** For local x and y. The tracks' own `chi2PerNdf` corrects for resolutions and material that are stated wrongly. */
export function trackErrorsAt(model: TelescopeModel, layer: number, chi2PerNdf: number): TrackErrors[] {
  const { layers, trackModel, setup } = model;
  const { layerSet } = model.searches[layer];
  const rows = [2 * layer, 2 * layer + 1];
  const { jacobian, sigmaMm } = layers[layer];
  const pointing = trackModel.fit(layerSet).covariance.selection(rows, rows);
  const residual = Matrix.diag(sigmaMm.map((sigma) => sigma ** 2)).add(pointing);
  // The fit that includes the layer has a slope that is independent of this residual.
  const slopeGain = trackModel.fit(layerSet | (1 << layer)).stateGain.selection([2, 3], rows);
  const slopeResidual = Matrix.from1DArray(2, 2, jacobian).mmul(slopeGain).mmul(residual).neg();

  const [first, last] = [firstLayer, lastLayer].map((end) => layers[end(model.mainSearch.layerSet)]);
  const [fromMm, toMm] = [first.positionMm[2], last.positionMm[2]];
  const scatteredMm2 = displacementCovariance(kinksOf(layers, setup.geometry, setup.settings), toMm, toMm, fromMm);
  const slopesRad2 = [0, 1].map(
    (axis) => (1 / first.lineWeight[axis] + 1 / last.lineWeight[axis] + scatteredMm2) / (toMm - fromMm) ** 2,
  );
  return [0, 1].map((axis) => ({
    pointingMm2: chi2PerNdf * pointing.get(axis, axis),
    residualMm2: residual.get(axis, axis),
    slopeRad2: chi2PerNdf * (jacobian[2 * axis] ** 2 * slopesRad2[0] + jacobian[2 * axis + 1] ** 2 * slopesRad2[1]),
    slopeResidualMm: chi2PerNdf * slopeResidual.get(axis, axis),
  }));
}
