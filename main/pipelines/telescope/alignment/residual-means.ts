import { Matrix } from 'ml-matrix';
import type { Axis } from '../../../../common/histograms/histogram.js';
import { fitGaussianCore } from '../../../../common/histograms/gaussian-core.js';
import { moments } from '../../../../common/histograms/moments.js';
import { sum } from '../../../../common/statistics/sum.js';
import type { Candidate } from '../cpu/candidate.js';
import type { Clusters } from '../cpu/clusters.js';
import { layerList } from '../layers.js';
import type { TelescopeModel } from '../model.js';
import { BeamFrame } from './beam-frame.js';
import { MOVE, noMove } from './moves.js';
import type { AlignmentStep, Solution } from './step.js';

const BINS = 1000;
/** A core fit that lands further than this many RMS from the mean has caught one tooth of a pixel comb. */
const MAX_CORE_SHIFT = 0.1;

/** Grzesik's method: each plane moves against the centre of its residuals. It finds shifts only. */
export class ResidualMeans implements AlignmentStep {
  readonly beam: BeamFrame;
  /** Per layer, local x and y. */
  private readonly residuals: { axis: Axis; bins: Float64Array }[][];

  constructor(
    private readonly model: TelescopeModel,
    private readonly fixedLayer: number,
    divergenceRad: number,
  ) {
    this.beam = new BeamFrame(model, divergenceRad);
    this.residuals = model.layers.map(({ matchMm }) =>
      matchMm.map((max) => ({ axis: { title: 'Residual', bins: BINS, min: -max, max }, bins: new Float64Array(BINS) })),
    );
  }

  add(track: Candidate, clusters: Clusters): void {
    const { fitTables } = this.model;
    for (const layer of layerList(track.layerSet)) {
      track.predict(fitTables, layer);
      const cluster = track.cluster[layer];
      [clusters.xMm[cluster] - track.xMm, clusters.yMm[cluster] - track.yMm].forEach((residualMm, index) => {
        const { axis, bins } = this.residuals[layer][index];
        if (Math.abs(residualMm) < axis.max) bins[Math.floor(((residualMm / axis.max + 1) * BINS) / 2)]++;
      });
    }
    const [xMm, yMm, slopeX, slopeY] = [0, 1, 2, 3].map((component) => track.state(fitTables, component));
    this.beam.add(xMm, yMm, slopeX, slopeY);
  }

  solve(): Solution {
    const { layers, mainSearch, trackModel } = this.model;
    const tracking = layerList(mainSearch.layerSet);
    const centresMm = this.residuals.map((both) => both.map(({ axis, bins }) => centreOf(axis, bins)));
    const slopeGain = trackModel.fit(mainSearch.layerSet).stateGain.to2DArray().slice(2);
    const { values, variances, tracks } = this.beam.sums;
    const moves = layers.map(noMove);
    [MOVE.x, MOVE.y].forEach((move, axis) => {
      const shiftsMm = layers.map(
        ({ rotation: r }, layer) => -(r[3 * axis] * centresMm[layer][0] + r[3 * axis + 1] * centresMm[layer][1]),
      );
      // Residuals leave the overall shift and shear open: the fixed layer and the beam's direction settle them.
      const slope = centresMm
        .flat()
        .reduce((left, centreMm, row) => left - slopeGain[axis][row] * centreMm, values[axis] / tracks);
      for (const layer of tracking) {
        const distanceMm = layers[layer].positionMm[2] - layers[this.fixedLayer].positionMm[2];
        moves[layer][move] = shiftsMm[layer] - shiftsMm[this.fixedLayer] - slope * distanceMm;
      }
    });
    const entries = this.residuals.map(([{ bins }]) => sum(bins));
    const covariances = layers.map(({ rotation: r, positionMm }, layer) => {
      const distanceMm = positionMm[2] - layers[this.fixedLayer].positionMm[2];
      const [x, y] = this.residuals[layer].map(
        ({ axis, bins }) => (moments(axis, bins)?.rms ?? 0) ** 2 / entries[layer],
      );
      const variancesMm2 = [0, 1].map(
        (axis) => r[3 * axis] ** 2 * x + r[3 * axis + 1] ** 2 * y + (variances[axis] * distanceMm ** 2) / tracks,
      );
      return Matrix.diag(layer === this.fixedLayer ? [0] : variancesMm2, MOVE.size, MOVE.size);
    });
    return { moves, covariances, tracks: Math.min(...tracking.map((layer) => entries[layer])), chi2PerNdf: null };
  }
}

function centreOf(axis: Axis, bins: Float64Array): number {
  const all = moments(axis, bins);
  if (!all) return 0;
  const core = fitGaussianCore(axis, bins);
  const limit = MAX_CORE_SHIFT * all.rms;
  return core ? all.mean + Math.max(-limit, Math.min(limit, core.mean - all.mean)) : all.mean;
}
