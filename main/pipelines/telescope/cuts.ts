import { formsTracks, type Pair } from '../../../common/geometry/geometry.js';
import type { Timing } from '../../../common/planes/summary.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import type { Kink } from './kinks.js';
import { TICKS_PER_NS } from './layout.js';
import type { Layer } from './layers.js';

/** Room for the beam's own divergence and direction. */
const BEAM_SLOPE_RAD = 0.05;
const WINDOW_SIGMAS = 5;
/** A track that the required plane misses is merely lost. One that it matches by chance lowers every DUT's efficiency. */
const REQUIRED_SIGMAS = 3;
/** In time windows, or in events: far enough that no particle shows in both. */
const OFF_TIME_SHIFT = 10;
const TIME_CORRELATION_WINDOWS = 8;
/** The search of one frame gives up after this many times `showerCombinations`. */
const WORK_ALLOWANCE = 8;

export interface TrackCuts {
  /** Those of a hit's time word that place it in its frame: none in triggered data. */
  timeBits: number;
  windowTicks: number;
  offTimeTicks: number;
  correlationTicks: number;
  maxSlope: number;
  maxChi2PerNdf: number;
  /** The most that one cluster may add to χ². */
  roadChi2: number;
  showerCombinations: number;
  maxWork: number;
}

export interface LayerCuts {
  /** Columns and rows. */
  reach: Pair;
  matchMm: Pair;
  edgeMm: Pair;
}

function slopeErrorOf(layers: Layer[], kinks: Kink[]): number {
  const tracking = layers.filter(({ plane }) => !plane.isDut);
  const leverArmMm = tracking[tracking.length - 1].positionMm[2] - tracking[0].positionMm[2];
  const worstSigmaMm = Math.max(...tracking.flatMap((layer) => layer.sigmaMm));
  const scatteringRad = Math.sqrt(kinks.reduce((sum, kink) => sum + kink.varianceRad2, 0));
  return Math.hypot(scatteringRad, (Math.SQRT2 * worstSigmaMm) / leverArmMm);
}

export function trackCutsOf(layers: Layer[], kinks: Kink[], settings: TelescopeSettings, timing: Timing): TrackCuts {
  const slopeErrorRad = formsTracks(layers.map(({ plane }) => plane)) ? slopeErrorOf(layers, kinks) : 0;
  const windowTicks = timing === 'triggered' ? 0 : Math.round(settings.timeWindowNs * TICKS_PER_NS);
  return {
    timeBits: timing === 'triggered' ? 0 : -1,
    windowTicks,
    offTimeTicks: OFF_TIME_SHIFT * Math.max(1, windowTicks),
    correlationTicks: TIME_CORRELATION_WINDOWS * windowTicks,
    maxSlope: settings.maxSlopeMrad ? settings.maxSlopeMrad / 1000 : BEAM_SLOPE_RAD + WINDOW_SIGMAS * slopeErrorRad,
    maxChi2PerNdf: settings.maxChi2PerNdf,
    roadChi2: 4 * settings.maxChi2PerNdf,
    showerCombinations: settings.showerCombinations,
    maxWork: WORK_ALLOWANCE * settings.showerCombinations,
  };
}

/** `residualMm` is the expected width of the layer's unbiased residuals. */
export function layerCutsOf({ plane, sigmaMm }: Layer, residualMm: Pair, settings: TelescopeSettings): LayerCuts {
  const { pitchMm } = plane;
  const isRequired = plane.isDut && plane.name === settings.require;
  const both = (of: (axis: number) => number): Pair => [of(0), of(1)];
  const given = {
    reach: [settings.clusterReachColumns, settings.clusterReachRows],
    matchUm: [settings.matchXUm, settings.matchYUm],
  };
  const pointingMm = both((axis) => Math.sqrt(Math.max(0, residualMm[axis] ** 2 - sigmaMm[axis] ** 2)));
  return {
    // Across a long pixel's short side, a gap of one pixel is still closer than a neighbour along its long side.
    reach: both((axis) => given.reach[axis] ?? (pitchMm[1 - axis] >= 2 * pitchMm[axis] ? 2 : 1)),
    matchMm: both((axis) => {
      const matchUm = given.matchUm[axis];
      if (matchUm !== undefined) return matchUm / 1000;
      if (isRequired) return roundUp(Math.max(pitchMm[axis], REQUIRED_SIGMAS * residualMm[axis]));
      return roundUp(2 * pitchMm[axis] + WINDOW_SIGMAS * residualMm[axis]);
    }),
    edgeMm: both((axis) => {
      if (settings.edgeUm !== undefined) return settings.edgeUm / 1000;
      const sizeMm = pitchMm[axis] * (axis === 0 ? plane.columns : plane.rows);
      return Math.min(sizeMm / 4, roundUp(Math.max(pitchMm[axis], 3 * pointingMm[axis])));
    }),
  };
}

/** To two digits, so that printed cuts and axes are round. */
export function roundUp(value: number): number {
  const step = 10 ** (Math.floor(Math.log10(value)) - 1);
  return Number((Math.ceil(value / step - 1e-9) * step).toPrecision(2));
}
