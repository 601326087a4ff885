import { InputError } from '../../../common/text/errors.js';
import {
  formsTracks,
  type Geometry,
  isAtSameZ,
  type Pair,
  type Plane,
  referenceIndex,
} from '../../../common/geometry/geometry.js';
import type { Timing } from '../../../common/planes/summary.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import { type LayerCuts, layerCutsOf, type TrackCuts, trackCutsOf } from './cuts.js';
import { type Dut, dutsOf, requiredLayerOf } from './dut/model.js';
import type { MappedLayer } from './dut/watch.js';
import { FitTables, PREDICTION } from './fit-tables.js';
import { type HitCalibration, hitCalibrationOf } from './hit-calibration.js';
import { kinksOf } from './kinks.js';
import { type Layer, layersOf } from './layers.js';
import { maskedMap, type PixelMap, regionMap, unprobedMap } from './pixel-maps.js';
import { reachableLayerSets, type Search, searchesOf } from './searches.js';
import { TrackModel } from './track-model.js';

export interface TelescopeSetup {
  geometry: Geometry;
  settings: TelescopeSettings;
  timing: Timing;
  /** Return every track's parameters, not only the number of tracks in each frame. */
  keepTracks?: boolean;
  /** Most frames without a track have been thrown away. */
  isSelection?: boolean;
}

export interface ModelLayer extends MappedLayer, LayerCuts {
  masked: PixelMap;
  /** Where tracks give residuals; null for anywhere. */
  residualArea: PixelMap | null;
  calibration: HitCalibration | null;
  /** Along local x and y; empty for no correction. */
  eta: [Float64Array, Float64Array];
  /** Of a cluster's global x and y, for the exhaustive finder's straight line. */
  lineWeight: Pair;
}

/** Everything that both back ends derive from a setup. */
export class TelescopeModel {
  readonly layers: ModelLayer[];
  /** If not, every search is empty. */
  readonly formsTracks: boolean;
  readonly referenceLayer: number;
  readonly searches: Search[];
  readonly cuts: TrackCuts;
  /** Always with scattering: a straight-line road would lose slow particles. */
  readonly findTables: FitTables;
  readonly fitTables: FitTables;
  /** What `fitTables` was solved from. */
  readonly trackModel: TrackModel;
  readonly brokenLines: TrackModel;
  /** Along the beam; none without tracks. */
  readonly duts: Dut[];
  /** DUTs count only the tracks that this layer matches; -1 for all. */
  readonly requiredLayer: number;

  constructor(readonly setup: TelescopeSetup) {
    const { geometry, settings, timing } = setup;
    const layers = layersOf(geometry, settings);
    this.formsTracks = formsTracks(geometry.planes);
    if (this.formsTracks) checkTrackingLayers(layers);
    const kinks = kinksOf(layers, geometry, settings);
    this.referenceLayer = layers.findIndex((layer) => layer.planeIndex === referenceIndex(geometry));
    this.searches = searchesOf(layers, settings.maxMissingPlanes);
    this.cuts = trackCutsOf(layers, kinks, settings, timing);

    const layerSets = reachableLayerSets(this.searches);
    const brokenLines = (this.brokenLines = new TrackModel(layers, kinks));
    const isStraight = settings.fit === 'straight';
    this.trackModel = isStraight ? new TrackModel(layers, []) : brokenLines;
    this.findTables = new FitTables(layers, brokenLines, layerSets);
    this.fitTables = isStraight ? new FitTables(layers, this.trackModel, layerSets) : this.findTables;

    this.layers = layers.map((layer, index) => {
      const at = this.findTables.predictionAt(this.searches[index].layerSet, index);
      const [sigmaX, sigmaY] = this.formsTracks
        ? this.findTables.values.subarray(at + PREDICTION.sigmaX)
        : layer.sigmaMm;
      const { rotation: r, sigmaMm, plane } = layer;
      const roi = plane.roi?.length ? regionMap(plane, plane.roi) : null;
      const [etaX = [], etaY = []] = (plane.isDut && plane.eta) || [];
      const weight = (row: number): number => 1 / ((r[row] * sigmaMm[0]) ** 2 + (r[row + 1] * sigmaMm[1]) ** 2);
      return {
        ...layer,
        ...layerCutsOf(layer, [sigmaX, sigmaY], settings),
        masked: maskedMap(plane),
        unprobed: unprobedMap(plane, roi),
        residualArea: settings.residualArea === 'roi' ? roi : null,
        calibration: plane.calibration ? hitCalibrationOf(plane.calibration) : null,
        eta: [Float64Array.from(etaX), Float64Array.from(etaY)],
        lineWeight: [weight(0), weight(3)],
      };
    });
    this.duts = this.formsTracks ? dutsOf(this.layers, brokenLines) : [];
    this.requiredLayer = requiredLayerOf(layers, settings.require);
  }

  /** The plane that confirms this DUT's tracks and gives them their time, unless that is the DUT itself. */
  requiredPlaneOf(dut: string): Plane | undefined {
    const plane = this.requiredLayer < 0 ? undefined : this.layers[this.requiredLayer].plane;
    return plane?.name === dut ? undefined : plane;
  }

  /** The search for the tracks proper. */
  get mainSearch(): Search {
    return this.searches[this.layers.length];
  }
}

function checkTrackingLayers(layers: Layer[]): void {
  const tracking = layers.map(({ plane }) => plane).filter(({ isDut }) => !isDut);
  tracking.slice(1).forEach((plane, before) => {
    if (!isAtSameZ(plane, tracking[before])) return;
    throw new InputError(
      `planes "${tracking[before].name}" and "${plane.name}"`,
      `both stand at z = ${plane.positionMm[2]} mm`,
      'Give each tracking plane its own z, or the role "dut" to those that stand side by side',
    );
  });
}
