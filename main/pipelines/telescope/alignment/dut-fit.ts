import { Matrix, solve } from 'ml-matrix';
import type { Candidate } from '../cpu/candidate.js';
import type { Clusters } from '../cpu/clusters.js';
import { Probe } from '../cpu/probe.js';
import { PREDICTION } from '../fit-tables.js';
import type { TelescopeModel } from '../model.js';
import { MOVE, noMove } from './moves.js';
import { type AlignmentStep, isTiltMeasurable, residualDerivatives, robustWeight } from './step.js';

interface DutSums {
  layer: number;
  /** How many of `MOVE`, from the first, are free. */
  moveCount: number;
  matrix: Float64Array;
  gradient: Float64Array;
  tracks: number;
  chi2: number;
}

/** Least squares for each device under test against the frozen telescope's tracks. */
export class DutFit implements AlignmentStep {
  private readonly duts: DutSums[];
  private readonly derivatives = new Float64Array(2 * MOVE.size);

  constructor(private readonly model: TelescopeModel) {
    this.duts = model.layers.flatMap((layer, index) => {
      if (!layer.plane.isDut) return [];
      const moveCount = isTiltMeasurable(layer) ? MOVE.size : MOVE.aboutX;
      return {
        layer: index,
        moveCount,
        matrix: Float64Array.from(Matrix.eye(moveCount).to1DArray()),
        gradient: new Float64Array(moveCount),
        tracks: 0,
        chi2: 0,
      };
    });
  }

  /** The DUT that has matched the fewest tracks so far. */
  get fewest(): Pick<DutSums, 'tracks' | 'chi2'> {
    return this.duts.reduce((a, b) => (b.tracks < a.tracks ? b : a));
  }

  add(track: Candidate, clusters: Clusters, frame: number): void {
    const { model, derivatives } = this;
    const { values } = model.fitTables;
    const probe = new Probe(model, clusters);
    for (const dut of this.duts) {
      const at = track.predict(model.fitTables, dut.layer);
      const cluster = probe.match(track, frame, dut.layer);
      if (cluster < 0) continue;
      const chi2 = track.addedChi2(model.fitTables, at, cluster);
      const trust = robustWeight(chi2 / 2);
      const xx = values[at + PREDICTION.inverseXx];
      const xy = values[at + PREDICTION.inverseXy];
      const yy = values[at + PREDICTION.inverseYy];
      // At the track's crossing, not the cluster's: the cluster's own error would bias a tilt.
      residualDerivatives(model.layers[dut.layer], track, track.xMm, track.yMm, derivatives, 0);
      for (let a = 0; a < dut.moveCount; a++) {
        const byX = trust * (derivatives[a] * xx + derivatives[MOVE.size + a] * xy);
        const byY = trust * (derivatives[a] * xy + derivatives[MOVE.size + a] * yy);
        const pull = byX * (clusters.xMm[cluster] - track.xMm) + byY * (clusters.yMm[cluster] - track.yMm);
        dut.gradient[a] -= pull;
        for (let b = 0; b < dut.moveCount; b++) {
          dut.matrix[a * dut.moveCount + b] += byX * derivatives[b] + byY * derivatives[MOVE.size + b];
        }
      }
      dut.tracks++;
      dut.chi2 += chi2;
    }
  }

  solve(): ReturnType<AlignmentStep['solve']> {
    const moves = this.model.layers.map(noMove);
    for (const { layer, moveCount, matrix, gradient } of this.duts) {
      const steps = solve(Matrix.from1DArray(moveCount, moveCount, matrix), Matrix.columnVector(gradient));
      Object.assign(moves[layer], steps.to1DArray());
    }
    const { fewest } = this;
    return { moves, tracks: fewest.tracks, chi2PerNdf: fewest.tracks > 0 ? fewest.chi2 / (2 * fewest.tracks) : null };
  }
}
