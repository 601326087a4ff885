import type { Axis, HistogramSpec } from '../../../common/histograms/histogram.js';
import { record } from '../../dataplane/layout.js';
import { roundUp } from './cuts.js';
import { COUNTER, IN_GAPS, STEP, TICKS_PER_NS } from './layout.js';
import type { ModelLayer, TelescopeModel } from './model.js';

/** Histograms of whole tracks and frames come first. */
export const HISTOGRAM = record('cutFlow', 'tracks', 'chi2', 'slopeX', 'slopeY', 'tracksPerFrame', 'inGaps');

/** Then these, for each layer in turn. */
export const LAYER_HISTOGRAM = record(
  'counters',
  'hitMap',
  'maskedHitMap',
  'clusterSize',
  'clusterCharge',
  'correlationXx',
  'correlationYy',
  'correlationXy',
  'correlationYx',
  'timeCorrelation',
  'timeResidual',
  'residualX',
  'residualY',
  'biasedResidualX',
  'biasedResidualY',
  'pullX',
  'pullY',
  'residualXVsY',
  'residualYVsX',
  'efficiencyMap',
  'probeMap',
  'inPixelEfficiency',
  'inPixelProbes',
);

/** Add a `LAYER_HISTOGRAM` to this. */
export function layerHistograms(layer: number): number {
  return HISTOGRAM.size + layer * LAYER_HISTOGRAM.size;
}

type Declaration = Omit<HistogramSpec, 'id' | 'kind' | 'plane'>;
type Declarations<Names> = Record<Exclude<keyof Names, 'size'>, Declaration>;

const MAX_HIT_MAP_SIDE = 1152;
const MAX_HIT_MAP_BINS = 1024 ** 2;
const MAX_MASKED_MAP_SIDE = 256;
const MAP_SIDE = 96;
const RESIDUAL_BINS = 500;

const centred = (title: string, unit: string | undefined, bins: number, halfWidth: number): Axis => ({
  title,
  unit,
  bins,
  min: -halfWidth,
  max: halfWidth,
});

const integers = (title: string, first: number, bins: number): Axis => ({
  title,
  bins,
  min: first - 0.5,
  max: first + bins - 0.5,
});

/** Each bin holds a whole number of pixels, or the map would show stripes. */
function pixelAxis(title: string, pixels: number, maxBins: number): Axis {
  const pixelsPerBin = Math.ceil(pixels / maxBins);
  const bins = Math.ceil(pixels / pixelsPerBin);
  return { title, bins, min: -0.5, max: bins * pixelsPerBin - 0.5 };
}

const needsTracks = ({ group, kind }: HistogramSpec): boolean =>
  ['Tracks', 'Residuals', 'Efficiency'].includes(group) || kind === 'time-residual';

export function declareHistograms(model: TelescopeModel): HistogramSpec[] {
  const specs = [
    ...inOrder(HISTOGRAM, trackDeclarations(model)),
    ...model.layers.flatMap((layer) => inOrder(LAYER_HISTOGRAM, layerDeclarations(model, layer), layer.plane.name)),
  ];
  return model.formsTracks ? specs : specs.map((spec) => (needsTracks(spec) ? { ...spec, hidden: true } : spec));
}

function inOrder(
  order: Record<string, number>,
  declarations: Record<string, Declaration>,
  plane?: string,
): HistogramSpec[] {
  return Object.entries(declarations)
    .sort(([a], [b]) => order[a] - order[b])
    .map(([name, declaration]) => {
      const kind = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
      return { ...declaration, kind, plane, id: plane === undefined ? kind : `${kind}/${plane}` };
    });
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
  const { plane, matchMm } = layer;
  const reference = model.layers[model.referenceLayer].plane;
  const isUntimed = model.setup.timing === 'triggered';
  const nsOf = (ticks: number): number => Math.max(1, ticks) / TICKS_PER_NS;
  const along = (of: typeof plane, axis: number, maxBins: number, owner = ''): Axis =>
    pixelAxis(`${owner}${['column', 'row'][axis]}`, [of.columns, of.rows][axis], maxBins);
  const map = (maxBins: number): { x: Axis; y: Axis } => ({
    x: pixelAxis('Column', plane.columns, maxBins),
    y: pixelAxis('Row', plane.rows, maxBins),
  });
  // Twelve of the largest maps must still fit in the bins that the GPU can address.
  const hitMapAxes = map(
    plane.columns * plane.rows > MAX_HIT_MAP_BINS ? Math.sqrt(MAX_HIT_MAP_BINS) : MAX_HIT_MAP_SIDE,
  );
  const residualAxis = (axis: number, bins: number): Axis =>
    centred(`Cluster − track, local ${'xy'[axis]}`, 'µm', bins, 1000 * matchMm[axis]);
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
    x: residualAxis(axis, RESIDUAL_BINS),
    gaussianCore: true,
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
    y: residualAxis(axis, 80),
  });
  const inPixel = {
    x: centred('Local x in the pixel', 'µm', 16, 500 * plane.pitchMm[0]),
    y: centred('Local y in the pixel', 'µm', 16, 500 * plane.pitchMm[1]),
  };
  return {
    counters: { group: 'Hits', title: 'Counters', x: integers('Counter', 0, COUNTER.size), hidden: true },
    hitMap: { group: 'Hits', title: 'Hit map, masked pixels left out', ...hitMapAxes },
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
