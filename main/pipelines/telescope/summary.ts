import type { Pair, Vector3 } from '../../../common/geometry/geometry.js';
import { binaryRms, type HistogramSet } from '../../../common/histograms/histogram.js';
import { isClearlyNotGaussian } from '../../../common/plots/core-shape.js';
import { clopperPearson } from '../../../common/statistics/clopper-pearson.js';
import { fitGaussianCore, type GaussianCore } from '../../../common/histograms/gaussian-core.js';
import { moments } from '../../../common/histograms/moments.js';
import { sum } from '../../../common/statistics/sum.js';
import type { DutSummary } from '../../../common/planes/dut-summary.js';
import type { PlaneSummary, ResidualSummary, TrackingSummary } from '../../../common/planes/summary.js';
import { GAP_TIME, GAP_TIME_HISTOGRAM } from './building/known-gaps.js';
import type { InterimSummaries } from './dut/interim.js';
import { summariseDut } from './dut/summary.js';
import { COUNTER, IN_GAPS, STEP } from './layout.js';
import type { ModelLayer, TelescopeModel } from './model.js';

/** What a frame has achieved if its furthest step is this one or a later one. */
const CUT_FLOW: [number, string][] = [
  [STEP.shower, 'All frames'],
  [STEP.tooFewPlanes, 'Not a shower'],
  [STEP.noSeed, 'Clusters on enough planes'],
  [STEP.noCandidate, 'A pair in time and along the beam'],
  [STEP.badChi2, 'Clusters on its road'],
  [STEP.tracked, 'A track within the χ² cut'],
];

/** The numbers that users quote, all read off the histograms. */
export function summarise(
  model: TelescopeModel,
  histograms: HistogramSet,
  detectorTimeS: number | null,
  interim?: InterimSummaries,
): TrackingSummary {
  const steps = histograms.get('cut-flow').bins;
  const cutFlow = CUT_FLOW.map(([first, step]) => ({ step, frames: sum(steps.subarray(first)) }));
  const [tracks] = histograms.get('tracks').bins;
  const inGaps = histograms.get('in-gaps').bins;
  // As a share, since the builder that counts this time runs ahead of the histograms.
  const time = histograms.find(GAP_TIME_HISTOGRAM.id)?.bins;
  const gapShare = time?.[GAP_TIME.inGapsNs] ? time[GAP_TIME.inGapsNs] / time[GAP_TIME.allNs] : 0;
  const soundTimeS = (detectorTimeS ?? 0) * (1 - gapShare);
  return {
    tracks,
    ...(!model.formsTracks && { isTrackless: true }),
    frames: cutFlow[0].frames,
    showers: steps[STEP.shower],
    detectorTimeS,
    trackRateHz: model.formsTracks && soundTimeS > 0 ? (tracks - inGaps[IN_GAPS.tracks]) / soundTimeS : null,
    inGaps: { frames: inGaps[IN_GAPS.frames], hits: inGaps[IN_GAPS.hits] },
    inTrackingGaps: {
      frames: inGaps[IN_GAPS.trackingFrames],
      hits: inGaps[IN_GAPS.trackingHits],
      tracks: inGaps[IN_GAPS.tracks],
    },
    cutFlow,
    planes: model.layers
      .toSorted((a, b) => a.planeIndex - b.planeIndex)
      .map((layer) => {
        const dut = model.duts.find((candidate) => model.layers[candidate.layer] === layer);
        const plane = summarisePlane(layer, layer === model.layers[model.referenceLayer], histograms);
        if (!dut) return plane;
        const afresh = (): DutSummary => summariseDut(model, histograms, dut, soundTimeS);
        return { ...plane, dut: interim?.of(dut, afresh) ?? afresh() };
      }),
  };
}

function summarisePlane(layer: ModelLayer, isReference: boolean, histograms: HistogramSet): PlaneSummary {
  const { plane } = layer;
  const counters = histograms.get(`counters/${plane.name}`).bins;
  const [matched, total] = [counters[COUNTER.matched], counters[COUNTER.probes]];
  const inUm = ([x, y]: Pair): Pair => [Number((1000 * x).toPrecision(9)), Number((1000 * y).toPrecision(9))];
  return {
    name: plane.name,
    isDut: plane.isDut,
    isReference,
    hits: counters[COUNTER.hits],
    maskedHits: counters[COUNTER.maskedHits],
    maskedPixels: plane.maskedPixels.length,
    clusters: counters[COUNTER.clusters],
    positionMm: plane.positionMm,
    orientationDeg: plane.orientationRad.map((angleRad) => (angleRad * 180) / Math.PI) as Vector3,
    residual: {
      ...summariseResiduals(plane.name, histograms),
      binaryRmsUm: inUm(plane.pitchMm).map(binaryRms) as Pair,
    },
    efficiency: {
      matched,
      total,
      interval: clopperPearson(Math.min(matched, total), total),
      accidental: counters[COUNTER.accidental],
      inGaps: counters[COUNTER.probesInGaps],
      matchUm: inUm(layer.matchMm),
      edgeUm: inUm(layer.edgeMm),
    },
  };
}

function summariseResiduals(planeName: string, histograms: HistogramSet): ResidualSummary {
  const both = ['x', 'y'].map((axis) => histograms.get(`residual-${axis}/${planeName}`));
  const [x, y] = both.map(({ spec, bins }) => moments(spec.x, bins));
  const [coreX, coreY] = both.map(({ spec, bins }) => fitGaussianCore(spec.x, bins));
  const isMisfit = (axis: number, core: GaussianCore): boolean =>
    isClearlyNotGaussian({ core, bins: both[axis].bins, x: both[axis].spec.x });
  return {
    meanUm: x && y && [x.mean, y.mean],
    rmsUm: x && y && [x.rms, y.rms],
    coreMeanUm: coreX && coreY && [coreX.mean, coreY.mean],
    coreSigmaUm: coreX && coreY && [coreX.sigma, coreY.sigma],
    coreIsMisfit: coreX && coreY ? [isMisfit(0, coreX), isMisfit(1, coreY)] : undefined,
  };
}
