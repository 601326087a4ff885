import { formsTracks, type Geometry, type Plane } from '../../../../common/geometry/geometry.js';
import type {
  AlignmentIteration,
  AlignmentMethod,
  AlignmentReport,
  AlignmentScope,
} from '../../../../common/planes/alignment.js';
import { unplacedNotes } from '../../../../common/planes/alignment-text.js';
import type { TelescopeSettings } from '../../../../common/telescope/telescope.js';
import type { HitInput } from '../building/frame-builder.js';
import type { Clusters } from '../cpu/clusters.js';
import { firstLayer } from '../layers.js';
import { TelescopeModel, type TelescopeSetup } from '../model.js';
import { ALLOWANCES_UM, type Attempt, inGeometryOrder, iterationOf, type StageResult } from './attempt.js';
import { alignCoarsely } from './coarse.js';
import { alignDuts } from './dut-stage.js';
import { findHotPixels } from '../../hot-pixels.js';
import { countHits } from './hit-counts.js';
import { findLiveArea } from './live-area.js';
import { AlignmentFailure, withPlaneRestored } from './moves.js';
import { maskOnly } from './only-masks.js';
import { asReference, heldEntirely } from './plane-reports.js';
import { buildBatches, clusterBatches, type TrackVisitor, visitTracks } from './sample.js';
import { countFrames, splitAtMove } from './steady-part.js';
import { TrackerStage } from './tracker-stage.js';

/** Alignment holds its hits in memory; this many fix the beam's direction to a few µrad. */
export const ALIGNMENT_SAMPLE_HITS = 2 ** 21;

/** Just after a knock, a fit on fewer would be further off than a knock that alarms. */
const MIN_TRACKS_AFTER_MOVE = 500;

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
    yield { ...alignment.report, status: 'failed', reason: error.message, planes: undefined };
  }
}

class Alignment implements Attempt {
  geometry: Geometry;
  maxSlopeMrad: number | undefined;
  readonly report: AlignmentReport;
  private sample: Clusters[] = [];
  private leastTracks = 0;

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
    // A fit on two positions of a plane settles between them, or on one. Only its residuals over time give that away.
    for (let cut: string | undefined; ;) {
      [this.geometry, this.maxSlopeMrad] = [surveyed, undefined];
      Object.assign(this.report, {
        iterations: [],
        planes: undefined,
        notes: cut ? [`${cut}.`, ...notes] : [...notes],
      });
      let failure: AlignmentFailure | undefined;
      try {
        yield* this.fit(masked);
      } catch (error) {
        if (!(error instanceof AlignmentFailure)) throw error;
        failure = error;
      }
      const watched = [...masked.layers.keys()].filter((layer) => {
        const { plane, planeIndex } = masked.layers[layer];
        return !plane.isDut || (this.scope !== 'telescope' && !this.report.planes?.[planeIndex].unplacedReason);
      });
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
    const { notes, method } = this.report;
    for (const [layer, note] of coarse.remounted) if (!coarse.planes[layer].isDut) notes.push(note);
    yield iterationOf('coarse', masked, { moves: coarse.moves, tracks: coarse.pairs, chi2PerNdf: null });

    const stated = masked.layers.map(({ plane }) => plane);
    const planes = stated.map((plane) => heldEntirely(plane, 'it is not among the planes to move'));
    const take = (stage: StageResult): void => {
      for (const [layer, plane] of stage.planes) planes[layer] = plane;
      notes.push(...stage.notes);
    };
    if (scope !== 'dut') take(yield* new TrackerStage(this, method, fixedLayer).run(coarse.mounted));
    if (scope !== 'telescope' && hasDut) take(yield* alignDuts(this, stated, coarse));
    if (scope === 'dut' && stated.every(({ isDut }, layer) => !isDut || planes[layer].unplacedReason)) {
      throw new AlignmentFailure(unplacedNotes(planes).join(' '));
    }
    if (scope === 'all' && reference.plane.isDut && !planes[masked.referenceLayer].unplacedReason) {
      const moving = planes.flatMap(({ name, unplacedReason }) => (unplacedReason ? [] : name));
      this.geometry = withPlaneRestored(this.geometry, reference.plane, moving);
      planes[masked.referenceLayer] = asReference(planes[masked.referenceLayer]);
    }
    this.report.planes = inGeometryOrder(masked, planes);
    if (scope !== 'dut') notes.push('The beam is taken to run along z, without a twist.');
    notes.push(...unplacedNotes(planes));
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

  visitTracks(model: TelescopeModel, isEnough: (tracks: number) => boolean, visit: TrackVisitor): void {
    const tracks = visitTracks(model, this.sample, isEnough, visit);
    if (tracks >= this.leastTracks) return;
    const again = this.scope === 'dut' ? 'all planes' : 'again';
    throw new AlignmentFailure(
      `They hold ${tracks} tracks, and ${this.leastTracks} are needed. Take more data, and align ${again}.`,
    );
  }

  model(
    misalignmentUm: number,
    maxSlopeMrad = this.setup.settings.maxSlopeMrad,
    fit: TelescopeSettings['fit'] = this.report.method === 'least-squares' ? 'broken-lines' : 'straight',
  ): TelescopeModel {
    const settings = { ...this.setup.settings, misalignmentUm, maxSlopeMrad, fit, finder: 'road' } as const;
    const unusedWindows = { matchXUm: undefined, matchYUm: undefined, require: undefined };
    return new TelescopeModel({ ...this.setup, geometry: this.geometry, settings: { ...settings, ...unusedWindows } });
  }

  setPlanes(model: TelescopeModel, byLayer: Plane[]): void {
    this.geometry = { ...this.geometry, planes: inGeometryOrder(model, byLayer) };
  }
}
