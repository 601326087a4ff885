import { formsTracks, type Geometry, type Plane } from '../../../../common/geometry/geometry.js';
import { aboutAxis, compose, rotate, rotationOf, transpose } from '../../../../common/geometry/rotation.js';
import type {
  AlignmentIteration,
  AlignmentMethod,
  AlignmentReport,
  AlignmentScope,
} from '../../../../common/planes/alignment.js';
import type { HitInput } from '../building/frame-builder.js';
import type { Clusters } from '../cpu/clusters.js';
import { firstLayer } from '../layers.js';
import { TelescopeModel, type TelescopeSetup } from '../model.js';
import { alignCoarsely } from './coarse.js';
import { doubtsAbout } from './doubts.js';
import { DutFit } from './dut-fit.js';
import { GlobalFit } from './global-fit.js';
import { findHotPixels } from '../../hot-pixels.js';
import { countHits } from './hit-counts.js';
import { findLiveArea } from './live-area.js';
import { AlignmentFailure, MOVE, type Move, moved, oriented } from './moves.js';
import { maskOnly } from './only-masks.js';
import { ResidualMeans } from './residual-means.js';
import { buildBatches, clusterBatches, visitTracks } from './sample.js';
import { countFrames, splitAtMove } from './steady-part.js';

/** Alignment holds its hits in memory; this many fix the beam's direction to a few µrad. */
export const ALIGNMENT_SAMPLE_HITS = 2 ** 21;

/** The first iterations allow for what the coarse step has left, and need few tracks. */
const ALLOWANCES_UM = [100, 25];
const ROUGH_TRACKS = 10_000;
const MAX_ITERATIONS = 20;
const MIN_TRACKS = 30;
/** Just after a knock, a fit on fewer would be further off than a knock that alarms. */
const MIN_TRACKS_AFTER_MOVE = 500;
/** Chance tracks fill the whole slope cut and would blur the beam's direction, so the cut closes in on the beam. */
const BEAM_CONE = { medians: 5, marginRad: 0.005 };

/** Which data to use if a plane moved while they were taken: those after the move, or the side with more tracks. */
export type SteadyPart = 'latest' | 'largest';

/**
 * Masks hot pixels, places the planes by their correlations, aligns the telescope with tracks and then the devices
 * under test. Yields the report after every step; the last one has converged or says why not.
 */
export function* alignTelescope(
  setup: TelescopeSetup,
  input: HitInput,
  packets: Iterable<Uint8Array>,
  method: AlignmentMethod,
  scope: AlignmentScope = 'all',
  part: SteadyPart = 'largest',
): Generator<AlignmentReport> {
  if (!formsTracks(setup.geometry.planes)) {
    yield maskOnly(setup, input, packets, method);
    return;
  }
  const alignment = new Alignment(setup, method, scope, part);
  try {
    for (const iteration of alignment.run(input, packets)) {
      alignment.report.iterations.push(iteration);
      yield { ...alignment.report, iterations: [...alignment.report.iterations] };
    }
    yield { ...alignment.report, status: 'converged', after: alignment.geometry };
  } catch (error) {
    if (!(error instanceof AlignmentFailure)) throw error;
    yield { ...alignment.report, status: 'failed', reason: error.message };
  }
}

class Alignment {
  geometry: Geometry;
  readonly report: AlignmentReport;
  private sample: Clusters[] = [];
  private leastTracks = 0;
  private divergenceRad = 0;
  private maxSlopeMrad: number | undefined;

  constructor(
    private readonly setup: TelescopeSetup,
    method: AlignmentMethod,
    private readonly scope: AlignmentScope,
    private readonly part: SteadyPart,
  ) {
    const before = (this.geometry = setup.geometry);
    const hotPixels = before.planes.map(() => 0);
    this.report = { status: 'running', method, notes: [], hotPixels, iterations: [], before, after: before };
  }

  *run(input: HitInput, packets: Iterable<Uint8Array>): Generator<AlignmentIteration> {
    const stated = this.model(0);
    const batches = buildBatches(stated, input, packets);
    this.surveyPixels(stated, batches);
    const masked = this.model(0);
    this.sample = clusterBatches(masked, batches);
    const [surveyed, notes, frames] = [this.geometry, this.report.notes, countFrames(this.sample)];
    const watched = [...masked.layers.keys()].filter(
      (layer) => this.scope !== 'telescope' || !masked.layers[layer].plane.isDut,
    );
    // A fit on two positions of a plane settles between them, or on one. Only its residuals over time give that away.
    for (let cut: string | undefined; ;) {
      [this.geometry, this.divergenceRad, this.maxSlopeMrad] = [surveyed, 0, undefined];
      Object.assign(this.report, { iterations: [], notes: cut ? [`${cut}.`, ...notes] : [...notes] });
      let failure: AlignmentFailure | undefined;
      try {
        yield* this.fit(masked);
      } catch (error) {
        if (!(error instanceof AlignmentFailure)) throw error;
        failure = error;
      }
      const split = splitAtMove(this.model(failure ? ALLOWANCES_UM[0] : 0), this.sample, watched);
      if (!split && failure) throw cut ? new AlignmentFailure(`${cut}. ${failure.message}`) : failure;
      if (!split) return;
      const isLatest = this.part === 'latest';
      this.sample = isLatest || !split.isBetterBefore ? split.after : split.before;
      if (isLatest) this.leastTracks = MIN_TRACKS_AFTER_MOVE;
      const share = `${Number(((100 * countFrames(this.sample)) / frames).toPrecision(2))} %`;
      const used = isLatest ? `the last ${share}, from after that,` : `the ${share} on one side of that`;
      cut = `The residuals step during these data, as when a plane is knocked, so only ${used} are used`;
    }
  }

  private *fit(masked: TelescopeModel): Generator<AlignmentIteration> {
    const reference = masked.layers[masked.referenceLayer];
    const fixedLayer = reference.plane.isDut ? firstLayer(masked.mainSearch.layerSet) : masked.referenceLayer;
    const { scope } = this;
    const hasDut = this.geometry.planes.some((plane) => plane.isDut);
    if (scope === 'dut' && !hasDut) throw new AlignmentFailure('No plane has the role "dut". Align all planes.');
    const isFree = (plane: Plane): boolean => scope === 'all' || plane.isDut === (scope === 'dut');
    const coarse = alignCoarsely(masked, this.sample, fixedLayer, isFree);
    this.setPlanes(masked, coarse.planes);
    const held = masked.layers
      .filter((layer) => !isFree(layer.plane) || (layer === reference && scope !== 'dut'))
      .map(({ plane }) => `"${plane.name}"`);
    this.report.notes.push(
      ...coarse.notes,
      `Held fixed: ${held.join(', ')}, every z, the beam along z without twist, and tilts under 15°.`,
    );
    yield iterationOf('coarse', masked, { moves: coarse.moves, tracks: coarse.pairs, chi2PerNdf: null });

    if (scope !== 'dut') yield* this.iterate('telescope', fixedLayer);
    if (scope !== 'telescope' && hasDut) yield* this.iterate('dut', fixedLayer);
    if (scope === 'all' && reference.plane.isDut)
      this.geometry = withPlaneRestored(this.geometry, reference.planeIndex, reference.plane);
  }

  /** Masks hot pixels, and keeps switched-off edges out of the efficiency. */
  private surveyPixels(model: TelescopeModel, batches: Uint32Array[]): void {
    const planes = countHits(model, batches).map((hits, index) => {
      const layer = model.layers[index];
      const { plane, planeIndex } = layer;
      const maskedPixels = [...new Set([...plane.maskedPixels, ...findHotPixels(plane, hits)])].sort((a, b) => a - b);
      this.report.hotPixels[planeIndex] = maskedPixels.length - plane.maskedPixels.length;
      for (const pixel of maskedPixels) hits[pixel] = 0;
      const live = plane.roi ? undefined : findLiveArea(layer, hits);
      if (!live) return { ...plane, maskedPixels };
      this.report.notes.push(`"${plane.name}" is live only in ${live.description}; its efficiency is taken there.`);
      return { ...plane, maskedPixels, roi: live.roi };
    });
    this.setPlanes(model, planes);
  }

  private *iterate(part: 'telescope' | 'dut', fixedLayer: number): Generator<AlignmentIteration> {
    const Method = this.report.method === 'least-squares' ? GlobalFit : ResidualMeans;
    const stated = this.model(0);
    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      const allowanceUm = ALLOWANCES_UM.at(iteration) ?? 0;
      const model = this.model(allowanceUm, this.maxSlopeMrad);
      const step = part === 'dut' ? new DutFit(model) : new Method(model, fixedLayer, this.divergenceRad);
      // A small DUT sees few of the tracks, so there only those count that match.
      const isEnough = (tracks: number): boolean =>
        allowanceUm > 0 && (step instanceof DutFit ? step.fewest.tracks : tracks) >= ROUGH_TRACKS;
      const slopesRad: number[] = [];
      const tracks = visitTracks(model, this.sample, isEnough, (track, clusters, frame) => {
        if (part === 'telescope') slopesRad.push(Math.sqrt(track.slopeX * track.slopeX + track.slopeY * track.slopeY));
        step.add(track, clusters, frame);
      });
      if (tracks < this.leastTracks) {
        const again = this.scope === 'dut' ? 'all planes' : 'again';
        throw new AlignmentFailure(
          `They hold ${tracks} tracks, and ${this.leastTracks} are needed. Take more data, and align ${again}.`,
        );
      }
      const solution = step.solve();
      if (solution.tracks < MIN_TRACKS) throw new AlignmentFailure(tooFewTracks(part, solution.tracks));
      if (!solution.moves.flat().every(Number.isFinite)) {
        throw new AlignmentFailure('The tracks do not fix the planes. Take data with a wider beam.');
      }
      if (part === 'telescope') this.maxSlopeMrad = 1000 * Math.min(stated.cuts.maxSlope, beamConeRad(slopesRad));
      if ('beam' in step) this.divergenceRad = step.beam.measuredDivergenceRad;
      const planes = model.layers.map(({ plane }, layer) => moved(plane, solution.moves[layer]));
      this.setPlanes(model, planes);
      yield iterationOf(part, model, solution);
      if (allowanceUm > 0 || !hasSettled(model, solution.moves, solution.tracks)) continue;
      this.report.notes.push(...doubtsAbout(part, stated, solution.chi2PerNdf, this.divergenceRad));
      return;
    }
    throw new AlignmentFailure(
      `The ${part === 'dut' ? 'device under test' : 'telescope'} was still moving after ${MAX_ITERATIONS} iterations. ` +
        "Check the planes' z positions and pitches, and the momentum.",
    );
  }

  private model(misalignmentUm: number, maxSlopeMrad = this.setup.settings.maxSlopeMrad): TelescopeModel {
    const fit = this.report.method === 'least-squares' ? 'broken-lines' : 'straight';
    const settings = { ...this.setup.settings, misalignmentUm, maxSlopeMrad, fit, finder: 'road' } as const;
    const unusedWindows = { matchXUm: undefined, matchYUm: undefined };
    return new TelescopeModel({ ...this.setup, geometry: this.geometry, settings: { ...settings, ...unusedWindows } });
  }

  private setPlanes(model: TelescopeModel, byLayer: Plane[]): void {
    this.geometry = { ...this.geometry, planes: inGeometryOrder(model, byLayer) };
  }
}

function beamConeRad(slopesRad: number[]): number {
  return BEAM_CONE.medians * new Float64Array(slopesRad).sort()[slopesRad.length >> 1] + BEAM_CONE.marginRad;
}

function inGeometryOrder<Item>(model: TelescopeModel, byLayer: Item[]): Item[] {
  const items = new Array<Item>(byLayer.length);
  model.layers.forEach(({ planeIndex }, layer) => (items[planeIndex] = byLayer[layer]));
  return items;
}

function iterationOf(
  step: AlignmentIteration['step'],
  model: TelescopeModel,
  { moves, tracks, chi2PerNdf }: { moves: Move[]; tracks: number; chi2PerNdf: number | null },
): AlignmentIteration {
  const shifts = inGeometryOrder(model, moves).map((move) => ({
    xUm: 1000 * move[MOVE.x],
    yUm: 1000 * move[MOVE.y],
    rotationMrad: 1000 * move[MOVE.aboutZ],
  }));
  return { step, tracks, chi2PerNdf, shifts };
}

/** No hit moves by more than a small part of the resolution, or than a few tracks crossing a cut could explain. */
function hasSettled(model: TelescopeModel, moves: Move[], tracks: number): boolean {
  return model.layers.every(({ plane, sigmaMm, matchMm }, layer) => {
    const [shiftX, shiftY, ...turnsRad] = moves[layer];
    const armMm = Math.hypot(plane.columns * plane.pitchMm[0], plane.rows * plane.pitchMm[1]) / 8;
    const toleranceMm = Math.max(0.05 * Math.min(...sigmaMm), (10 * Math.max(...matchMm)) / tracks);
    return Math.hypot(shiftX, shiftY, armMm * Math.hypot(...turnsRad)) < toleranceMm;
  });
}

function tooFewTracks(part: 'telescope' | 'dut', tracks: number): string {
  return part === 'dut'
    ? `Only ${tracks} tracks match a cluster on a device under test, and alignment needs ${MIN_TRACKS}. ` +
        'Check its position along z, its pitch and its time offset.'
    : `Only ${tracks} tracks cross the telescope, and alignment needs ${MIN_TRACKS}. Check the momentum, the material ` +
        'and z positions in the geometry, and the time window; or allow missing planes.';
}

/** Shifts and turns the whole telescope about z so that one plane is back where it was stated. */
function withPlaneRestored(geometry: Geometry, index: number, stated: Plane): Geometry {
  const found = geometry.planes[index];
  const change = compose(rotationOf(stated), transpose(rotationOf(found)));
  // A mirrored or tilted reference cannot be undone by turning the rest; only the part about z is.
  const turn = aboutAxis(2, change[8] > 0 ? Math.atan2(change[3] - change[1], change[0] + change[4]) : 0);
  const planes = geometry.planes.map((plane) => {
    const [x, y] = rotate(turn, [
      plane.positionMm[0] - found.positionMm[0],
      plane.positionMm[1] - found.positionMm[1],
      0,
    ]);
    const positionMm: Plane['positionMm'] = [stated.positionMm[0] + x, stated.positionMm[1] + y, plane.positionMm[2]];
    return oriented({ ...plane, positionMm }, compose(turn, rotationOf(plane)));
  });
  return { ...geometry, planes };
}
