import type { Plane } from '../../../../common/geometry/geometry.js';
import type { Candidate } from '../cpu/candidate.js';
import type { Clusters } from '../cpu/clusters.js';
import { Probe } from '../cpu/probe.js';
import type { TelescopeModel } from '../model.js';
import { Matches } from './matches.js';
import { type Placement, placeDut } from './place-dut.js';
import { PlaneResponse } from './plane-response.js';
import { MIN_TRACKS } from './step.js';
import { trackErrorsAt } from './track-errors.js';
import { TrackerMatches } from './tracker-matches.js';

/** So many tell the telescope's χ² to a few per cent. */
const CHI2_TRACKS = 1000;
/** A move has settled if it is a small part of the residuals' width, or no more than one changed choice can bring. */
const SETTLED = { widths: 0.05, chi2: 30 };
const MIN_PEAK_SIGNIFICANCE = 5;

export interface DutSolution extends Placement {
  tracks: number;
  /** Of the residuals against their expected width, before the move. */
  chi2PerNdf: number;
  hasSettled: boolean;
  /** If not, the matches may be chance. */
  hasPeak: boolean;
}

/** Matches the frozen telescope's tracks with some devices under test, and fits each of those on its own. */
export class DutFit {
  private readonly duts: { layer: number; matches: Matches; chi2: number }[];
  private readonly trackers: TrackerMatches;

  /** `exact` is the model without any allowance for misalignment. */
  constructor(
    private readonly model: TelescopeModel,
    private readonly exact: TelescopeModel,
    layers: number[],
  ) {
    this.duts = layers.map((layer) => ({ layer, matches: new Matches(), chi2: 0 }));
    this.trackers = new TrackerMatches(exact, CHI2_TRACKS);
  }

  /** The matches of the DUT that has the fewest so far. */
  get fewest(): number {
    return this.duts.reduce((least, { matches }) => Math.min(least, matches.length), Infinity);
  }

  add(track: Candidate, clusters: Clusters, frame: number): void {
    const { fitTables } = this.model;
    const probe = new Probe(this.model, clusters);
    this.trackers.add(track, clusters);
    for (const dut of this.duts) {
      const at = track.predict(fitTables, dut.layer);
      const cluster = probe.match(track, frame, dut.layer);
      if (cluster < 0) continue;
      dut.matches.add(track, clusters.xMm[cluster], clusters.yMm[cluster]);
      dut.chi2 += track.addedChi2(fitTables, at, cluster);
    }
  }

  /** Or why there is no solution. `stated` is by layer. */
  solve(layer: number, stated: Plane[]): DutSolution | string {
    const { matches, chi2 } = this.duts.find((dut) => dut.layer === layer)!;
    const tracks = matches.length;
    if (tracks < MIN_TRACKS) {
      return (
        `Only ${tracks} tracks match one of its clusters, and alignment needs ${MIN_TRACKS}. ` +
        'Check its position along z, its pitch and its time offset; or take more data.'
      );
    }
    const { plane, matchMm } = this.model.layers[layer];
    const response = new PlaneResponse(plane, matches, trackErrorsAt(this.exact, layer, this.trackers.chi2PerNdf));
    const placement = placeDut(response, stated[layer], stated.toSpliced(layer, 1));
    const moveChi2 = response.moveChi2(placement.plane);
    if (!Number.isFinite(moveChi2)) return 'The tracks do not fix it. Take data with a wider beam.';
    return {
      ...placement,
      tracks,
      chi2PerNdf: chi2 / (2 * tracks),
      // With a wrong pitch, further iterations would only lose matches.
      hasSettled: placement.isMisfit || moveChi2 < Math.max(SETTLED.chi2, SETTLED.widths ** 2 * tracks),
      hasPeak: matches.peakSignificance(matchMm) > MIN_PEAK_SIGNIFICANCE,
    };
  }
}
