import { inverse, Matrix } from 'ml-matrix';
import type { Candidate } from '../cpu/candidate.js';
import type { Clusters } from '../cpu/clusters.js';
import { layerList } from '../layers.js';
import type { TelescopeModel } from '../model.js';
import { BeamFrame } from './beam-frame.js';
import { MOVE } from './moves.js';
import { type AlignmentStep, residualDerivatives, robustWeight, type Solution } from './step.js';

/** The matrix sets only the speed of convergence, not its end, so beyond this many tracks it is sampled. */
const FULL_MATRIX_TRACKS = 2000;
const MATRIX_SAMPLING = 16;

/** For the tracks with one set of layers. Rows are local x and y of each layer in turn. */
interface SetFit {
  rows: Int32Array;
  /** By row and column, both as ranks in `rows`. */
  weight: Float64Array;
  slopeGain: number[][];
  /**
   * For tracks at the edge and for central ones. By row and move: the sum of the derivative, and of that times the
   * track's x and y. The beam's constraints follow from these.
   */
  moments: [Float64Array, Float64Array];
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
  /** By rank in the track's rows. */
  private readonly offsetsMm: Float64Array;
  private readonly weighted: Float64Array;
  private readonly free: number[];
  /** How many of `MOVE`, from the first, are free in any layer. */
  private readonly moveCount: number;
  private readonly fits = new Map<number, SetFit>();
  private readonly layerTracks: number[];
  private chi2PerNdfSum = 0;

  constructor(
    private readonly model: TelescopeModel,
    fixedLayer: number,
    divergenceRad: number,
    tiltedLayers: number[],
  ) {
    this.size = MOVE.size * model.layers.length;
    this.beam = new BeamFrame(model, divergenceRad);
    this.matrix = new Float64Array(this.size ** 2);
    this.gradient = new Float64Array(this.size);
    this.derivatives = new Float64Array(2 * this.size);
    this.free = layerList(model.mainSearch.layerSet & ~(1 << fixedLayer)).flatMap((layer) =>
      [MOVE.x, MOVE.y, MOVE.aboutZ, ...(tiltedLayers.includes(layer) ? [MOVE.aboutX, MOVE.aboutY] : [])].map(
        (move) => MOVE.size * layer + move,
      ),
    );
    this.moveCount = tiltedLayers.length > 0 ? MOVE.size : MOVE.aboutX;
    this.offsetsMm = new Float64Array(2 * model.layers.length);
    this.weighted = new Float64Array(2 * model.layers.length);
    this.layerTracks = model.layers.map(({ plane }) => (plane.isDut ? Infinity : 0));
  }

  add(track: Candidate, clusters: Clusters): void {
    const { model, derivatives, offsetsMm, weighted, gradient, moveCount } = this;
    const fit = this.fitOf(track.layerSet);
    const { rows, weight } = fit;
    for (let rank = 0; rank < rows.length; rank += 2) {
      const row = rows[rank];
      const cluster = track.cluster[row >> 1];
      residualDerivatives(
        model.layers[row >> 1],
        track,
        clusters.xMm[cluster],
        clusters.yMm[cluster],
        derivatives,
        MOVE.size * row,
      );
      offsetsMm[rank] = track.offsetMm(row);
      offsetsMm[rank + 1] = track.offsetMm(row + 1);
      this.layerTracks[row >> 1]++;
    }
    let chi2 = 0;
    for (let rank = 0; rank < rows.length; rank++) {
      let sum = 0;
      // The outer layers' clusters lie on the line.
      for (let other = 2; other < rows.length - 2; other++)
        sum += weight[rank * rows.length + other] * offsetsMm[other];
      weighted[rank] = sum;
      chi2 += sum * offsetsMm[rank];
    }
    const chi2PerNdf = chi2 / (rows.length - 4);
    const trust = robustWeight(chi2PerNdf);
    this.chi2PerNdfSum += chi2PerNdf;

    const { fitTables } = model;
    const xMm = track.state(fitTables, 0);
    const yMm = track.state(fitTables, 1);
    const isCentral = this.beam.add(xMm, yMm, track.state(fitTables, 2), track.state(fitTables, 3));
    const moments = fit.moments[Number(isCentral)];
    for (let rank = 0; rank < rows.length; rank++) {
      const first = MOVE.size * rows[rank];
      const parameter = MOVE.size * (rows[rank] >> 1);
      const pull = trust * weighted[rank];
      for (let move = 0; move < moveCount; move++) {
        const derivative = derivatives[first + move];
        const at = 3 * (first + move);
        gradient[parameter + move] += pull * derivative;
        moments[at] += derivative;
        moments[at + 1] += xMm * derivative;
        moments[at + 2] += yMm * derivative;
      }
    }
    const { tracks } = this.beam.all;
    if (tracks <= FULL_MATRIX_TRACKS) this.addToMatrix(fit, trust);
    else if (tracks % MATRIX_SAMPLING === 0) this.addToMatrix(fit, trust * MATRIX_SAMPLING);
  }

  solve(): Solution {
    const { size, matrix, gradient, free } = this;
    const { values, variances, tracks: beamTracks } = this.beam.sums;
    const tracks = Math.min(...this.layerTracks);
    const steps = new Array<number>(size).fill(0);
    const covariance = new Matrix(size, size);
    const chi2PerNdf = this.chi2PerNdfSum / this.beam.all.tracks;
    if (tracks > 0) {
      // Lagrange multipliers hold the constraints. Each parameter is scaled to its own precision first.
      const scales = free.map((parameter) => 1 / Math.sqrt(matrix[parameter * (size + 1)] + 1));
      const constraints = this.beamDerivatives().map((row) =>
        free.map((parameter, at) => (row[parameter] * scales[at]) / beamTracks),
      );
      const system = new Matrix([
        ...free.map((row, at) => [
          ...free.map(
            (column, other) =>
              (matrix[Math.max(row, column) * size + Math.min(row, column)] + Number(row === column)) *
              scales[at] *
              scales[other],
          ),
          ...constraints.map((constraint) => constraint[at]),
        ]),
        ...constraints.map((constraint) => [...constraint, 0, 0, 0]),
      ]);
      const targets = [
        ...free.map((row, at) => -gradient[row] * scales[at]),
        ...values.map((sum) => -sum / beamTracks),
      ];
      const inverted = inverse(system);
      const solution = inverted.mmul(Matrix.columnVector(targets)).to1DArray();
      // The beam's direction and twist have errors too, which move all planes together.
      const byBeam = inverted.subMatrix(0, free.length - 1, free.length, system.columns - 1);
      const ofBeam = byBeam.mmul(Matrix.diag(variances).div(beamTracks)).mmul(byBeam.transpose());
      free.forEach((row, at) => {
        steps[row] = solution[at] * scales[at];
        free.forEach((column, other) => {
          const scaled = chi2PerNdf * inverted.get(at, other) + ofBeam.get(at, other);
          covariance.set(row, column, scaled * scales[at] * scales[other]);
        });
      });
    }
    const firsts = this.model.layers.map((_, layer) => MOVE.size * layer);
    return {
      moves: firsts.map((first) => steps.slice(first, first + MOVE.size)),
      covariances: firsts.map((at) => covariance.subMatrix(at, at + MOVE.size - 1, at, at + MOVE.size - 1)),
      tracks,
      chi2PerNdf: tracks > 0 ? chi2PerNdf : null,
    };
  }

  /** Of each of the beam's sums, by each parameter. */
  private beamDerivatives(): Float64Array[] {
    const [ofSlopeX, ofSlopeY, ofTwist] = [0, 1, 2].map(() => new Float64Array(this.size));
    for (const { rows, slopeGain, moments } of this.fits.values()) {
      for (const sums of this.beam.sums === this.beam.central ? moments.slice(1) : moments) {
        for (const row of rows) {
          for (let move = 0; move < MOVE.size; move++) {
            const parameter = MOVE.size * (row >> 1) + move;
            const [sum, timesX, timesY] = sums.subarray(3 * (MOVE.size * row + move));
            ofSlopeX[parameter] += slopeGain[0][row] * sum;
            ofSlopeY[parameter] += slopeGain[1][row] * sum;
            ofTwist[parameter] += slopeGain[1][row] * timesX - slopeGain[0][row] * timesY;
          }
        }
      }
    }
    return [ofSlopeX, ofSlopeY, ofTwist];
  }

  /** Fills the blocks on and below the diagonal, a pair of layers at a time. */
  private addToMatrix({ rows, weight }: SetFit, trust: number): void {
    const { matrix, derivatives, size, moveCount } = this;
    for (let rank = 0; rank < rows.length; rank += 2) {
      const own = MOVE.size * rows[rank];
      for (let other = 0; other <= rank; other += 2) {
        const others = MOVE.size * rows[other];
        const corner = (own * size + others) >> 1;
        const ofX = rank * rows.length + other;
        const ofY = ofX + rows.length;
        for (let a = 0; a < moveCount; a++) {
          const x = trust * derivatives[own + a];
          const y = trust * derivatives[own + MOVE.size + a];
          const byX = x * weight[ofX] + y * weight[ofY];
          const byY = x * weight[ofX + 1] + y * weight[ofY + 1];
          for (let b = 0; b < moveCount; b++) {
            matrix[corner + a * size + b] += byX * derivatives[others + b] + byY * derivatives[others + MOVE.size + b];
          }
        }
      }
    }
  }

  private fitOf(layerSet: number): SetFit {
    let fit = this.fits.get(layerSet);
    if (!fit) {
      const { weight, stateGain } = this.model.trackModel.fit(layerSet);
      const rows = layerList(layerSet).flatMap((layer) => [2 * layer, 2 * layer + 1]);
      fit = {
        rows: Int32Array.from(rows),
        weight: Float64Array.from(weight.selection(rows, rows).to1DArray()),
        slopeGain: stateGain.to2DArray().slice(2),
        moments: [new Float64Array(3 * this.derivatives.length), new Float64Array(3 * this.derivatives.length)],
      };
      this.fits.set(layerSet, fit);
    }
    return fit;
  }
}
