import { Matrix, solve } from 'ml-matrix';
import type { Candidate } from '../cpu/candidate.js';
import type { Clusters } from '../cpu/clusters.js';
import { countLayers, layerList } from '../layers.js';
import type { TelescopeModel } from '../model.js';
import { BeamFrame } from './beam-frame.js';
import { MOVE } from './moves.js';
import { type AlignmentStep, isTiltMeasurable, residualDerivatives, robustWeight } from './step.js';

/** The matrix sets only the speed of convergence, not its end, so beyond this many tracks it is sampled. */
const FULL_MATRIX_TRACKS = 2000;
const MATRIX_SAMPLING = 16;

interface SetFit {
  rows: number[];
  weight: number[][];
  slopeGain: number[][];
}

/**
 * Least squares over all tracking layers' moves at once, with every track's own parameters eliminated, as in
 * Millepede. The fixed layer removes the overall shift and rotation; constraints on the beam remove shear and twist.
 */
export class GlobalFit implements AlignmentStep {
  readonly beam: BeamFrame;
  private readonly size: number;
  private readonly matrix: Float64Array;
  private readonly gradient: Float64Array;
  private readonly derivatives: Float64Array;
  private readonly weighted: Float64Array;
  private readonly fits = new Map<number, SetFit>();
  private readonly layerTracks: number[];
  private chi2PerNdfSum = 0;

  constructor(
    private readonly model: TelescopeModel,
    private readonly fixedLayer: number,
    divergenceRad: number,
  ) {
    this.size = MOVE.size * model.layers.length;
    this.beam = new BeamFrame(model, divergenceRad, this.size);
    this.matrix = new Float64Array(this.size ** 2);
    this.gradient = new Float64Array(this.size);
    this.derivatives = new Float64Array(2 * this.size);
    this.weighted = new Float64Array(2 * model.layers.length);
    this.layerTracks = model.layers.map(({ plane }) => (plane.isDut ? Infinity : 0));
  }

  add(track: Candidate, clusters: Clusters): void {
    const { model, derivatives, weighted, gradient } = this;
    const { rows, weight, slopeGain } = this.fitOf(track.layerSet);
    let chi2 = 0;
    for (const row of rows) {
      const cluster = track.cluster[row >> 1];
      const [xMm, yMm] = [clusters.xMm[cluster], clusters.yMm[cluster]];
      residualDerivatives(model.layers[row >> 1], row & 1, track, xMm, yMm, derivatives, MOVE.size * row);
      weighted[row] = 0;
      for (const column of rows) weighted[row] += weight[row][column] * track.offsetMm(column);
      chi2 += weighted[row] * track.offsetMm(row);
      this.layerTracks[row >> 1] += 0.5;
    }
    const chi2PerNdf = chi2 / (2 * (countLayers(track.layerSet) - 2));
    const trust = robustWeight(chi2PerNdf);
    this.chi2PerNdfSum += chi2PerNdf;

    const { fitTables } = model;
    const [xMm, yMm] = [track.state(fitTables, 0), track.state(fitTables, 1)];
    const beamSums = this.beam.add(xMm, yMm, track.state(fitTables, 2), track.state(fitTables, 3));
    for (const row of rows) {
      for (let move = 0; move < MOVE.size; move++) {
        const parameter = MOVE.size * (row >> 1) + move;
        const derivative = derivatives[MOVE.size * row + move];
        gradient[parameter] += trust * derivative * weighted[row];
        for (const sums of beamSums) {
          sums.derivatives[0][parameter] += slopeGain[0][row] * derivative;
          sums.derivatives[1][parameter] += slopeGain[1][row] * derivative;
          sums.derivatives[2][parameter] += (xMm * slopeGain[1][row] - yMm * slopeGain[0][row]) * derivative;
        }
      }
    }
    const { tracks } = this.beam.all;
    if (tracks <= FULL_MATRIX_TRACKS) this.addToMatrix(rows, weight, trust);
    else if (tracks % MATRIX_SAMPLING === 0) this.addToMatrix(rows, weight, trust * MATRIX_SAMPLING);
  }

  solve(): ReturnType<AlignmentStep['solve']> {
    const { size, matrix, gradient } = this;
    const free = this.freeParameters();
    const { values, derivatives, tracks: beamTracks } = this.beam.sums;
    const tracks = Math.min(...this.layerTracks);
    const steps = new Array<number>(size).fill(0);
    if (tracks > 0) {
      // Lagrange multipliers hold the constraints. Each parameter is scaled to its own precision first.
      const scales = free.map((parameter) => 1 / Math.sqrt(matrix[parameter * (size + 1)] + 1));
      const constraints = derivatives.map((row) =>
        free.map((parameter, at) => (row[parameter] * scales[at]) / beamTracks),
      );
      const system = new Matrix([
        ...free.map((row, at) => [
          ...free.map(
            (column, other) => (matrix[row * size + column] + Number(row === column)) * scales[at] * scales[other],
          ),
          ...constraints.map((constraint) => constraint[at]),
        ]),
        ...constraints.map((constraint) => [...constraint, 0, 0, 0]),
      ]);
      const targets = [
        ...free.map((row, at) => -gradient[row] * scales[at]),
        ...values.map((sum) => -sum / beamTracks),
      ];
      const solution = solve(system, Matrix.columnVector(targets)).to1DArray();
      free.forEach((parameter, at) => (steps[parameter] = solution[at] * scales[at]));
    }
    return {
      moves: this.model.layers.map((_, layer) => steps.slice(MOVE.size * layer, MOVE.size * (layer + 1))),
      tracks,
      chi2PerNdf: tracks > 0 ? this.chi2PerNdfSum / this.beam.all.tracks : null,
    };
  }

  /** A tilt acts as a change of scale, so two layers must keep theirs: the fixed one, and another if all are tilted. */
  private freeParameters(): number[] {
    const { layers, mainSearch } = this.model;
    const movable = layerList(mainSearch.layerSet).filter((layer) => layer !== this.fixedLayer);
    const tiltable = movable.filter((layer) => isTiltMeasurable(layers[layer]));
    if (tiltable.length === movable.length) tiltable.splice(this.fixedLayer < layers.length / 2 ? -1 : 0, 1);
    return movable.flatMap((layer) =>
      [MOVE.x, MOVE.y, MOVE.aboutZ, ...(tiltable.includes(layer) ? [MOVE.aboutX, MOVE.aboutY] : [])].map(
        (move) => MOVE.size * layer + move,
      ),
    );
  }

  private addToMatrix(rows: number[], weight: number[][], trust: number): void {
    const { matrix, derivatives, size } = this;
    for (const row of rows) {
      for (const column of rows) {
        const corner = MOVE.size * ((row >> 1) * size + (column >> 1));
        for (let a = 0; a < MOVE.size; a++) {
          const factor = trust * weight[row][column] * derivatives[MOVE.size * row + a];
          for (let b = 0; b < MOVE.size; b++)
            matrix[corner + a * size + b] += factor * derivatives[MOVE.size * column + b];
        }
      }
    }
  }

  private fitOf(layerSet: number): SetFit {
    let fit = this.fits.get(layerSet);
    if (!fit) {
      const { weight, stateGain } = this.model.trackModel.fit(layerSet);
      const rows = layerList(layerSet).flatMap((layer) => [2 * layer, 2 * layer + 1]);
      fit = { rows, weight: weight.to2DArray(), slopeGain: stateGain.to2DArray().slice(2) };
      this.fits.set(layerSet, fit);
    }
    return fit;
  }
}
