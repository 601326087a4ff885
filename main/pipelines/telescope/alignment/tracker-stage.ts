import type { Plane } from '../../../../common/geometry/geometry.js';
import type { AlignmentIteration, AlignmentMethod } from '../../../../common/planes/alignment.js';
import { layerList } from '../layers.js';
import type { TelescopeModel } from '../model.js';
import { ALLOWANCES_UM, type Attempt, iterationOf, MAX_ITERATIONS, ROUGH_TRACKS, type StageResult } from './attempt.js';
import { doubtsAboutTelescope } from './doubts.js';
import { GlobalFit } from './global-fit.js';
import { AlignmentFailure, type Move, moved } from './moves.js';
import { fittedTracker, heldEntirely } from './plane-reports.js';
import { ResidualMeans } from './residual-means.js';
import { MIN_TRACKS, type Solution } from './step.js';
import { foundTiltNotes } from './tilt-notes.js';
import { isPlainlyTilted, tiltOf } from './tilt.js';
import { TrackerMatches } from './tracker-matches.js';
import { findTrackerTilt, plainlyTilted, type TrackerTilt } from './tracker-tilts.js';

/** Chance tracks fill the whole slope cut and would blur the beam's direction, so the cut closes in on the beam. */
const BEAM_CONE = { medians: 5, marginRad: 0.005 };
/** Enough to show a tilt of 2° to 3°, below which the hits of a beam's width move by only a few µm. */
const TILT_TRACKS = 5000;

interface Settled {
  /** Before the last move. */
  model: TelescopeModel;
  solution: Solution;
  matches: TrackerMatches;
}

/** Aligns the tracking planes. Whenever they have settled, one more may turn out to need its tilt fitted. */
export class TrackerStage {
  private readonly stated: TelescopeModel;
  private divergenceRad = 0;
  /** The layers whose tilts are free. */
  private tilted: number[];

  constructor(
    private readonly attempt: Attempt,
    private readonly method: AlignmentMethod,
    private readonly fixedLayer: number,
  ) {
    this.stated = attempt.model(0);
    this.tilted = method === 'least-squares' ? plainlyTilted(this.stated, fixedLayer) : [];
  }

  /** `mounted` are the planes as stated, by layer. */
  *run(mounted: Plane[]): Generator<AlignmentIteration, StageResult> {
    const { attempt, fixedLayer } = this;
    const notes: string[] = [];
    const changes = new Map<number, TrackerTilt['change']>();
    let settled = yield* this.settle(ALLOWANCES_UM);
    while (this.method === 'least-squares') {
      const [{ model, matches }, { geometry }, free] = [settled, attempt, this.tilted];
      const found = findTrackerTilt(model, matches, { fixedLayer, free, done: [...changes.keys()] });
      notes.push(...found.notes);
      if (!found.change) break;
      const { layer, plane, finding } = found.change;
      attempt.setPlanes(model, model.layers.map((other) => other.plane).with(layer, plane));
      this.tilted = [...free.filter((other) => other !== layer), ...(finding === 'tilt' ? [layer] : [])];
      try {
        settled = yield* this.settle(ALLOWANCES_UM.slice(-1));
        changes.set(layer, found.change);
      } catch (error) {
        if (!(error instanceof AlignmentFailure)) throw error;
        attempt.geometry = geometry;
        notes.push(`"${plane.name}" seems to be tilted otherwise than stated, but a fit of that did not settle.`);
        break;
      }
    }
    const { model, solution } = settled;
    const planes = new Map(
      layerList(model.mainSearch.layerSet).map((layer) => {
        const { plane } = model.layers[layer];
        if (layer === fixedLayer) return [layer, heldEntirely(plane, 'the other planes are placed against it')];
        return [layer, fittedTracker(plane, solution.covariances[layer], this.method)];
      }),
    );
    for (const layer of planes.keys()) {
      const { plane } = model.layers[layer];
      const isUnstated = isPlainlyTilted(plane) && tiltOf(mounted[layer]) === 0;
      notes.push(
        ...foundTiltNotes(plane, mounted[layer], changes.get(layer)?.sign ?? (isUnstated ? 'positive' : undefined)),
      );
    }
    notes.push(...doubtsAboutTelescope(this.stated, solution.chi2PerNdf, this.divergenceRad));
    return { planes, notes };
  }

  private *settle(allowancesUm: number[]): Generator<AlignmentIteration, Settled> {
    const { attempt, fixedLayer } = this;
    const Method = this.method === 'least-squares' ? GlobalFit : ResidualMeans;
    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      const allowanceUm = allowancesUm.at(iteration) ?? 0;
      const model = attempt.model(allowanceUm, attempt.maxSlopeMrad);
      const step = new Method(model, fixedLayer, this.divergenceRad, this.tilted);
      const matches = new TrackerMatches(model, allowanceUm > 0 ? 0 : TILT_TRACKS);
      const slopesRad: number[] = [];
      const isEnough = (tracks: number): boolean => allowanceUm > 0 && tracks >= ROUGH_TRACKS;
      attempt.visitTracks(model, isEnough, (track, clusters) => {
        slopesRad.push(Math.sqrt(track.slopeX * track.slopeX + track.slopeY * track.slopeY));
        step.add(track, clusters);
        matches.add(track, clusters);
      });
      const solution = step.solve();
      checkSolution(solution);
      attempt.maxSlopeMrad = 1000 * Math.min(this.stated.cuts.maxSlope, beamConeRad(slopesRad));
      this.divergenceRad = step.beam.measuredDivergenceRad;
      attempt.setPlanes(
        model,
        model.layers.map(({ plane }, layer) => moved(plane, solution.moves[layer])),
      );
      yield iterationOf('telescope', model, solution);
      if (allowanceUm === 0 && hasSettled(model, solution.moves, solution.tracks)) return { model, solution, matches };
    }
    throw new AlignmentFailure(
      `The telescope was still moving after ${MAX_ITERATIONS} iterations. ` +
        "Check the planes' z positions and pitches, and the momentum.",
    );
  }
}

function checkSolution({ tracks, moves }: Solution): void {
  if (tracks < MIN_TRACKS) {
    throw new AlignmentFailure(
      `Only ${tracks} tracks cross the telescope, and alignment needs ${MIN_TRACKS}. Check the momentum, the material ` +
        'and z positions in the geometry, and the time window; or allow missing planes.',
    );
  }
  if (!moves.flat().every(Number.isFinite)) {
    throw new AlignmentFailure('The tracks do not fix the planes. Take data with a wider beam.');
  }
}

function beamConeRad(slopesRad: number[]): number {
  return BEAM_CONE.medians * new Float64Array(slopesRad).sort()[slopesRad.length >> 1] + BEAM_CONE.marginRad;
}

/** No hit moves by more than a small part of the resolution, or than a few tracks crossing a cut could explain. */
function hasSettled(model: TelescopeModel, moves: Move[], tracks: number): boolean {
  return model.layers.every(({ plane, sigmaMm, matchMm, cosTilt }, layer) => {
    const [shiftX, shiftY, turnRad, ...tiltsRad] = moves[layer];
    const armMm = Math.hypot(plane.columns * plane.pitchMm[0], plane.rows * plane.pitchMm[1]) / 8;
    const toleranceMm = Math.max(0.05 * Math.min(...sigmaMm), (10 * Math.max(...matchMm)) / tracks);
    const stretch = Math.tan(Math.acos(Math.min(1, cosTilt))) * Math.hypot(...tiltsRad);
    return Math.hypot(shiftX, shiftY, armMm * Math.hypot(turnRad, stretch)) < toleranceMm;
  });
}
