import type { Axis, HistogramSpec } from '../../../../common/histograms/histogram.js';
import { SPECTRUM_BINS } from '../../../../common/histograms/spectrum.js';
import { type DutGroup, dutHistogramId } from '../../../../common/planes/dut-summary.js';
import {
  centred,
  type Declaration,
  inOrder,
  inPixelAxes,
  integers,
  kindOf,
  MAX_MAP_BINS,
  pixelAxis,
  pixelMapAxes,
  RESIDUAL_BINS,
  residualAxis,
  residualPeak,
} from '../histogram-axes.js';
import { MAX_FINE_TIME_NS } from '../layout.js';
import type { ModelLayer, TelescopeModel } from '../model.js';
import {
  AREA_HISTOGRAM,
  DUT_COUNTER,
  DUT_HISTOGRAM,
  EDGE_PITCHES,
  MAX_TRACKS,
  MAX_WIDTH,
  SUM_STEPS,
} from './layout.js';
import { timeRangeNs } from './model.js';

type DutDeclaration = Declaration & { group: DutGroup };
type Declarations<Names> = Record<Exclude<keyof Names, 'size'>, DutDeclaration>;
type StoredName = Exclude<keyof typeof DUT_HISTOGRAM | keyof typeof AREA_HISTOGRAM, 'size'>;

const TIME_BINS = 400;
const ROW_BINS = 64;
const EDGE_BINS_PER_PITCH = 5;

/** A DUT, or one of its regions. */
export interface Area {
  plane: string;
  region?: string;
}

export const idOf = (name: StoredName, { plane, region }: Area): string =>
  dutHistogramId(`dut-${kindOf(name)}`, plane, region);

export const areasOf = ({ plane }: ModelLayer): Area[] => [
  { plane: plane.name },
  ...(plane.regions ?? []).map(({ name }) => ({ plane: plane.name, region: name })),
];

const chargeUnitOf = ({ plane }: ModelLayer): string | undefined => (plane.calibration ? 'e' : undefined);
const timeAxis = ({ setup }: TelescopeModel, bins = TIME_BINS): Axis =>
  centred('Cluster − track', 'ns', bins, timeRangeNs(setup.settings));

/** The kernels' histograms in their order, and then those that are only worked out from them. */
export function declareDutHistograms(model: TelescopeModel): HistogramSpec[] {
  const layers = model.duts.map(({ layer }) => model.layers[layer]);
  const specsOf = (
    order: Record<string, number>,
    declarations: Record<string, Declaration>,
    area: Area,
  ): HistogramSpec[] =>
    inOrder(order, declarations).map((spec) => {
      const kind = `dut-${spec.kind}`;
      const title = area.region === undefined ? spec.title : `${spec.title}, region ${area.region}`;
      return { ...spec, ...area, kind, title, id: dutHistogramId(kind, area.plane, area.region) };
    });
  const filled = layers.flatMap((layer) => [
    ...specsOf(DUT_HISTOGRAM, dutDeclarations(model, layer), areasOf(layer)[0]),
    ...areasOf(layer).flatMap((area) => specsOf(AREA_HISTOGRAM, areaDeclarations(model, layer, area), area)),
  ]);
  const derived = layers.flatMap((layer) =>
    areasOf(layer).flatMap((area) => specsOf({}, derivedDeclarations(model, layer, area), area)),
  );
  return [...filled, ...derived];
}

function dutDeclarations(model: TelescopeModel, layer: ModelLayer): Declarations<typeof DUT_HISTOGRAM> {
  const { plane } = layer;
  const [area] = areasOf(layer);
  const group = 'DUT efficiency';
  const efficiency = (title: string, axes: { x: Axis; y?: Axis }, probes: StoredName): DutDeclaration[] => [
    { group, title, ...axes, denominatorId: idOf(probes, area) },
    { group, title: `${title}: tracks`, ...axes, hidden: true },
  ];
  const edge = (axis: number, probes: StoredName): DutDeclaration[] => {
    const { outside, inside } = EDGE_PITCHES;
    const [min, max] = [-outside, inside].map((pitches) => 1000 * pitches * plane.pitchMm[axis]);
    const bins = EDGE_BINS_PER_PITCH * (outside + inside);
    const x = {
      title: `Distance inside the ${['left or right', 'lower or upper'][axis]} edge`,
      unit: 'µm',
      bins,
      min,
      max,
    };
    return efficiency(`Efficiency at the edge in ${'xy'[axis]}`, { x }, probes);
  };
  // Together these maps take as many bins as two of the largest hit maps.
  const pixels = pixelMapAxes(plane, MAX_MAP_BINS / model.duts.length);
  const [pixelEfficiency, pixelProbes] = efficiency('Efficiency of each pixel', pixels, 'pixelProbes');
  const [edgeEfficiencyX, edgeProbesX] = edge(0, 'edgeProbesX');
  const [edgeEfficiencyY, edgeProbesY] = edge(1, 'edgeProbesY');
  const tracks = { x: integers(`Tracks in the frame, ${MAX_TRACKS} or more in the last bin`, 1, MAX_TRACKS) };
  const [efficiencyByTracks, probesByTracks] = efficiency('Efficiency against pile-up', tracks, 'probesByTracks');
  const others = { x: integers('DUT', 0, model.duts.length) };
  const [byDut, probesByDut] = efficiency('Efficiency if another DUT is matched', others, 'probesByDut');
  const timing = { group: 'DUT timing', hidden: true } as const;
  return {
    counters: { group, title: 'Counters', x: integers('Counter', 0, DUT_COUNTER.size), hidden: true },
    ...{ pixelEfficiency, pixelProbes, edgeEfficiencyX, edgeProbesX, edgeEfficiencyY, edgeProbesY },
    ...{ efficiencyByTracks, probesByTracks, efficiencyByDut: { ...byDut, hidden: true }, probesByDut },
    timeVsRow: {
      group: 'DUT timing',
      title: 'Time residual against row',
      x: pixelAxis('Track row', plane.rows, ROW_BINS),
      y: timeAxis(model),
    },
    distantTimes: {
      ...timing,
      title: 'Time residuals beyond the range',
      x: centred('Cluster − track', 'ns', 4096, MAX_FINE_TIME_NS),
    },
    trackTimeError: { ...timing, title: "Scatter of the track's time", x: timeAxis(model, 4 * TIME_BINS) },
  };
}

function areaDeclarations(model: TelescopeModel, layer: ModelLayer, area: Area): Declarations<typeof AREA_HISTOGRAM> {
  const unit = chargeUnitOf(layer);
  const rangeNs = timeRangeNs(model.setup.settings);
  const spectrum = (title: string): DutDeclaration => ({
    group: 'DUT charge',
    title,
    x: { title: unit ? 'Charge' : 'Charge as read out', unit, bins: SPECTRUM_BINS, min: 0, max: SPECTRUM_BINS },
    landauGauss: true,
    derivation: { kind: 'spectrum', seedsId: idOf('seedCharge', area) },
  });
  const inPixel = { group: 'DUT in-pixel', ...inPixelAxes(layer.plane, model.setup.settings) } as const;
  const hidden = (title: string): DutDeclaration => ({ ...inPixel, title, hidden: true });
  const mean = (title: string, meanUnit: string | undefined, counts: StoredName): DutDeclaration => ({
    ...inPixel,
    title: `In-pixel ${title}`,
    mean: { title: `Mean ${title}`, unit: meanUnit },
    denominatorId: idOf(counts, area),
  });
  const residuals = (axis: number): DutDeclaration => ({
    group: 'DUT resolution',
    title: `Residual ${'xy'[axis]} against cluster width`,
    x: integers('Width in pixels', 1, MAX_WIDTH),
    y: residualAxis(layer, axis, RESIDUAL_BINS),
    hidden: true,
  });
  return {
    clusterCharge: spectrum('Charge of matched clusters'),
    seedCharge: spectrum('Seed charge of matched clusters'),
    clusterSize: {
      group: 'DUT charge',
      title: 'Size of matched clusters',
      x: integers('Pixels', 1, 32),
      isMultiplicity: true,
    },
    inPixelEfficiency: { ...inPixel, title: 'In-pixel efficiency', denominatorId: idOf('inPixelProbes', area) },
    inPixelProbes: hidden('Tracks within the pixel'),
    inPixelSize: mean('cluster size', undefined, 'inPixelEfficiency'),
    inPixelCharge: {
      ...mean('cluster charge', unit, 'inPixelEfficiency'),
      derivation: {
        kind: 'sum',
        overflowsId: idOf('inPixelChargeOverflows', area),
        step: 1 / SUM_STEPS.perCharge,
        offset: 0,
      },
    },
    inPixelChargeOverflows: hidden('Overflows of the summed charge'),
    inPixelTime: {
      ...mean('time residual', 'ns', 'inPixelTimed'),
      derivation: {
        kind: 'sum',
        overflowsId: idOf('inPixelTimeOverflows', area),
        step: rangeNs / SUM_STEPS.perTimeRange,
        offset: -rangeNs,
      },
    },
    inPixelTimeOverflows: hidden('Overflows of the summed time'),
    inPixelTimed: hidden('Clusters with a time'),
    residualsX: residuals(0),
    residualsY: residuals(1),
    timeVsCharge: {
      group: 'DUT timing',
      title: 'Time residual against seed charge',
      x: logChargeAxis(unit),
      y: timeAxis(model),
      derivation: { kind: 'cropped' },
    },
  };
}

/** No power of ten lies on a bin's edge. */
const logChargeAxis = (unit: string | undefined): Axis => ({
  title: `log₁₀ of the seed charge${unit ? ' in electrons' : ''}`,
  logOf: { title: unit ? 'Seed charge' : 'Seed charge as read out', unit },
  bins: 175,
  min: -1.01,
  max: 5.99,
});

function derivedDeclarations(model: TelescopeModel, layer: ModelLayer, area: Area): Record<string, DutDeclaration> {
  const residuals = (axis: number): [string, DutDeclaration][] => {
    const name = 'xy'[axis];
    const mapId = idOf(axis === 0 ? 'residualsX' : 'residualsY', area);
    const common = {
      group: 'DUT resolution',
      ...residualPeak(layer, axis),
    } as const;
    const byWidth = Array.from({ length: MAX_WIDTH }, (_, column): [string, DutDeclaration] => {
      const width = `${column + 1}${column + 1 === MAX_WIDTH ? ' or more' : ''} ${column === 0 ? 'pixel' : 'pixels'}`;
      const derivation = { kind: 'projection', mapId, column } as const;
      return [
        `residual-${name}-width-${column + 1}`,
        { ...common, title: `Residual ${name}, ${width} wide`, derivation },
      ];
    });
    const title = `Residual ${name} of matched clusters`;
    return [[`residual-${name}`, { ...common, title, derivation: { kind: 'projection', mapId } }], ...byWidth];
  };
  const group = 'DUT timing';
  const mapId = idOf('timeVsCharge', area);
  const peak = { group, x: timeAxis(model), gaussianCore: true, isClocked: true } as const;
  const { max: rangeNs } = peak.x;
  return {
    ...Object.fromEntries([...residuals(0), ...residuals(1)]),
    timeResidual: { ...peak, title: 'Time residual', derivation: { kind: 'projection', mapId } },
    correctedTimeResidual: {
      ...peak,
      title: 'Time residual, corrected for time walk',
      derivation: { kind: 'straightened', mapId },
    },
    timeWalk: {
      group,
      title: 'Time walk',
      x: logChargeAxis(chargeUnitOf(layer)),
      mean: { title: 'Delay', unit: 'ns' },
      derivation: { kind: 'profile', mapId },
    },
    windowEfficiency: {
      group,
      title: 'Efficiency against the time window',
      x: { title: 'Window to either side of the peak', unit: 'ns', bins: TIME_BINS / 2, min: 0, max: rangeNs },
      cumulative: true,
      derivation: { kind: 'within', mapId, totalId: idOf('inPixelProbes', area) },
    },
  };
}
