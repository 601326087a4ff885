import type { Axis, HistogramSpec } from '../../../common/histograms/histogram.js';
import { roundUp } from './cuts.js';
import { declareDutHistograms } from './dut/histograms.js';
import {
  centred,
  type Declaration,
  type Declarations,
  inOrder,
  inPixelAxes,
  integers,
  pixelAxis,
  pixelMapAxes,
  RESIDUAL_BINS,
  residualAxis,
  residualPeak,
} from './histogram-axes.js';
import { HISTOGRAM, LAYER_HISTOGRAM } from './histogram-order.js';
import { COUNTER, IN_GAPS, STEP, TICKS_PER_NS } from './layout.js';
import type { ModelLayer, TelescopeModel } from './model.js';

const MAX_MASKED_MAP_SIDE = 256;
const MAP_SIDE = 96;

const needsTracks = ({ group, kind }: HistogramSpec): boolean =>
  ['Tracks', 'Residuals', 'Efficiency'].includes(group) || kind === 'time-residual';

export function declareHistograms(model: TelescopeModel): HistogramSpec[] {
  const specs = [
    ...inOrder(HISTOGRAM, trackDeclarations(model)),
    ...model.layers.flatMap((layer) => inOrder(LAYER_HISTOGRAM, layerDeclarations(model, layer), layer.plane.name)),
    ...declareDutHistograms(model),
  ];
  return model.formsTracks ? specs : specs.map((spec) => (needsTracks(spec) ? { ...spec, hidden: true } : spec));
}

function trackDeclarations({ cuts }: TelescopeModel): Declarations<typeof HISTOGRAM> {
  const group = 'Tracks';
  const slope = (axis: string): Declaration => ({
    group,
    title: `Track angle in ${axis}`,
    x: centred(`Slope in ${axis}`, 'mrad', RESIDUAL_BINS, roundUp(1000 * cuts.maxSlope)),
    gaussianCore: true,
  });
  return {
    cutFlow: { group, title: 'Furthest step of each frame', x: integers('Step', 0, STEP.size), hidden: true },
    tracks: { group, title: 'Tracks', x: integers('All', 0, 1), hidden: true },
    chi2: { group, title: 'Track χ² / ndf', x: { title: 'χ² / ndf', bins: 200, min: 0, max: cuts.maxChi2PerNdf } },
    slopeX: slope('x'),
    slopeY: slope('y'),
    tracksPerFrame: { group, title: 'Tracks per frame', x: integers('Tracks', 0, 64) },
    inGaps: {
      group,
      title: 'Counts in gaps of the data',
      x: integers('Counter', 0, IN_GAPS.size),
      hidden: true,
    },
  };
}

function layerDeclarations(model: TelescopeModel, layer: ModelLayer): Declarations<typeof LAYER_HISTOGRAM> {
  const { plane } = layer;
  const reference = model.layers[model.referenceLayer].plane;
  const isUntimed = model.setup.timing === 'triggered';
  const nsOf = (ticks: number): number => Math.max(1, ticks) / TICKS_PER_NS;
  const along = (of: typeof plane, axis: number, maxBins: number, owner = ''): Axis =>
    pixelAxis(`${owner}${['column', 'row'][axis]}`, [of.columns, of.rows][axis], maxBins);
  const map = (maxBins: number): { x: Axis; y: Axis } => ({
    x: pixelAxis('Column', plane.columns, maxBins),
    y: pixelAxis('Row', plane.rows, maxBins),
  });
  const correlation = (axis: number, referenceAxis: number): Declaration => ({
    group: 'Correlations',
    title: `Correlation ${'xy'[axis]}${'xy'[referenceAxis]} with ${reference.name}`,
    x: along(reference, referenceAxis, MAP_SIDE, `${reference.name} `),
    y: along(plane, axis, MAP_SIDE, `${plane.name} `),
    hidden: plane === reference,
  });
  const residual = (axis: number, bias: string): Declaration => ({
    group: 'Residuals',
    title: `${bias} residual ${'xy'[axis]}`,
    ...residualPeak(layer, axis),
    hidden: bias === 'Biased' && plane.isDut,
  });
  const pull = (axis: number): Declaration => ({
    group: 'Residuals',
    title: `Unbiased pull ${'xy'[axis]}`,
    x: centred('Residual / expected width', undefined, 200, 8),
    gaussianCore: true,
  });
  const residualMap = (axis: number): Declaration => ({
    group: 'Residuals',
    title: `Unbiased residual ${'xy'[axis]} against ${'yx'[axis]}`,
    x: along(plane, 1 - axis, 48, 'Track '),
    y: residualAxis(layer, axis, 80),
  });
  const inPixel = inPixelAxes(plane, model.setup.settings);
  return {
    counters: { group: 'Hits', title: 'Counters', x: integers('Counter', 0, COUNTER.size), hidden: true },
    hitMap: { group: 'Hits', title: 'Hit map, masked pixels left out', ...pixelMapAxes(plane) },
    maskedHitMap: { group: 'Hits', title: 'Hits in masked pixels', ...map(MAX_MASKED_MAP_SIDE) },
    clusterSize: { group: 'Hits', title: 'Cluster size', x: integers('Pixels', 1, 32) },
    clusterCharge: {
      group: 'Hits',
      title: 'Cluster charge',
      // Charge may be a 4-bit code or a number of electrons.
      x: { title: 'log₁₀ of the summed charge', bins: 120, min: -0.025, max: 5.975 },
    },
    correlationXx: correlation(0, 0),
    correlationYy: correlation(1, 1),
    correlationXy: correlation(0, 1),
    correlationYx: correlation(1, 0),
    timeCorrelation: {
      group: 'Timing',
      title: `Time difference to ${reference.name}`,
      x: centred(`${plane.name} − ${reference.name}`, 'ns', 400, nsOf(model.cuts.correlationTicks)),
      gaussianCore: true,
      hidden: isUntimed || plane === reference,
    },
    timeResidual: {
      group: 'Timing',
      title: 'Unbiased time residual',
      x: centred('Cluster − track', 'ns', 200, nsOf(model.cuts.windowTicks)),
      gaussianCore: true,
      hidden: isUntimed,
    },
    residualX: residual(0, 'Unbiased'),
    residualY: residual(1, 'Unbiased'),
    biasedResidualX: residual(0, 'Biased'),
    biasedResidualY: residual(1, 'Biased'),
    pullX: pull(0),
    pullY: pull(1),
    residualXVsY: residualMap(0),
    residualYVsX: residualMap(1),
    efficiencyMap: {
      group: 'Efficiency',
      title: 'Efficiency map',
      ...map(MAP_SIDE),
      denominatorId: `probe-map/${plane.name}`,
    },
    probeMap: { group: 'Efficiency', title: 'Tracks that probe the plane', ...map(MAP_SIDE), hidden: true },
    inPixelEfficiency: {
      group: 'Efficiency',
      title: 'In-pixel efficiency',
      ...inPixel,
      denominatorId: `in-pixel-probes/${plane.name}`,
    },
    inPixelProbes: { group: 'Efficiency', title: 'Tracks within the pixel', ...inPixel, hidden: true },
  };
}
