import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import { fitLandauGauss } from '../../../../common/histograms/landau-gauss.js';
import { projectionOf } from '../../../../common/histograms/map-columns.js';
import { moments } from '../../../../common/histograms/moments.js';
import { shownSpectrum, spectrumMean } from '../../../../common/histograms/spectrum.js';
import { peakMapOf } from '../../../../common/histograms/whole-histogram.js';
import type {
  AxisResolution,
  ChargeSummary,
  DutResults,
  DutSummary,
  FakeHits,
  Measured,
  SpectrumSummary,
} from '../../../../common/planes/dut-summary.js';
import { countRate, poissonUpperLimit } from '../../../../common/statistics/poisson.js';
import { sum } from '../../../../common/statistics/sum.js';
import { COUNTER } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { hintsOf } from './hints.js';
import { type Area, areasOf, idOf } from './histograms.js';
import { DUT_COUNTER, MAX_WIDTH } from './layout.js';
import type { Dut } from './model.js';
import { expectedPointingUm, pointingUm } from './pointing.js';
import { residualWidth, unfolded } from './residual-width.js';
import { timingOf } from './timing.js';

type Pointing = Pick<AxisResolution, 'pointingUm' | 'expectedPointingUm'>;

/** With fewer random places left in view, the exposure is a guess. */
const MIN_SEEN_SHARE = 0.1;
/** If particles may account for more of the fake hits, the rate is only a limit. */
const MAX_PARTICLE_SHARE = 0.3;

function chargeOf(histograms: HistogramSet, area: Area): ChargeSummary | null {
  const [cluster, seed] = (['clusterCharge', 'seedCharge'] as const).map((name) => histograms.get(idOf(name, area)));
  // Every pixel of a binary readout gives the same number.
  if (seed.bins.findIndex(Boolean) === seed.bins.findLastIndex(Boolean)) return null;
  const summaryOf = ({ spec, bins: filling }: typeof seed): SpectrumSummary => {
    const stored = filling.slice();
    const { x, bins } = shownSpectrum(spec.x, stored, seed.bins.slice());
    return { mean: spectrumMean(stored), fit: fitLandauGauss(x, bins) };
  };
  return { unit: cluster.spec.x.unit ?? '', cluster: summaryOf(cluster), seed: summaryOf(seed) };
}

function resolutionOf(histograms: HistogramSet, area: Area, axis: number, pointing: Pointing): AxisResolution | null {
  const map = peakMapOf(histograms.get(idOf(axis === 0 ? 'residualsX' : 'residualsY', area)));
  const residualUm = residualWidth(map.y, projectionOf(map));
  if (!residualUm) return null;
  const byWidth = Array.from({ length: MAX_WIDTH }, (_, column) => {
    const bins = projectionOf(map, column, column + 1);
    return { clusters: sum(bins), residualUm: residualWidth(map.y, bins)?.value ?? null };
  });
  return { residualUm, ...pointing, intrinsicUm: unfolded(residualUm, pointing.pointingUm), byWidth };
}

function resultsOf(model: TelescopeModel, histograms: HistogramSet, area: Area, pointings: Pointing[]): DutResults {
  const [matched, total, pixels] = (['inPixelEfficiency', 'inPixelProbes', 'inPixelSize'] as const).map((name) =>
    sum(histograms.get(idOf(name, area)).bins),
  );
  const sizes = histograms.get(idOf('clusterSize', area));
  const size = moments(sizes.spec.x, sizes.bins);
  const clusterSize: Measured | null = size && { value: pixels / matched, error: size.rms / Math.sqrt(matched) };
  const [x, y] = pointings.map((pointing, axis) => resolutionOf(histograms, area, axis, pointing));
  return {
    matched,
    total,
    clusterSize,
    charge: chargeOf(histograms, area),
    resolution: x && y && [x, y],
    timing: timingOf(model, histograms, area),
  };
}

/** About how many of the DUT's hits are from particles that fewer than two witnesses saw, and so pass for fake ones. */
function unseenParticleHits(model: TelescopeModel, histograms: HistogramSet, { layer, watch }: Dut): number {
  const missedBy = (tracking: number): number => {
    const counts = histograms.get(`counters/${model.layers[tracking].plane.name}`).bins;
    return 1 - counts[COUNTER.matched] / counts[COUNTER.probes];
  };
  const [a, b, c] = watch.witnesses.map(missedBy);
  const matchedHits = sum(histograms.get(idOf('inPixelSize', { plane: model.layers[layer].plane.name })).bins);
  // Without tracks the witnesses' efficiencies are unknown.
  return (matchedHits * (a * b + b * c + c * a - 2 * a * b * c)) / ((1 - a) * (1 - b) * (1 - c)) || 0;
}

function fakeHitsOf(model: TelescopeModel, histograms: HistogramSet, dut: Dut, soundTimeS: number): FakeHits | null {
  const plane = model.layers[dut.layer].plane.name;
  const counters = histograms.get(idOf('counters', { plane })).bins;
  const probes = histograms.get(`counters/${plane}`).bins;
  const per = model.setup.timing === 'triggered' ? 'event' : 'second';
  // Tracks sample the time in which the DUT's own data are missing.
  const wholeShare =
    1 - probes[COUNTER.probesInGaps] / Math.max(1, probes[COUNTER.probes] + probes[COUNTER.probesInGaps]);
  const seenShare = 1 - counters[DUT_COUNTER.hiddenTrials] / (1 + counters[DUT_COUNTER.trials]);
  const exposure = seenShare * (per === 'event' ? counters[DUT_COUNTER.watchedFrames] : soundTimeS * wholeShare);
  const { pixels } = dut.watch;
  if (!(exposure * pixels > 0) || seenShare < MIN_SEEN_SHARE) return null;
  const hits = counters[DUT_COUNTER.fakeHits];
  const rate = countRate(hits, pixels * exposure);
  if (hits === 0 || unseenParticleHits(model, histograms, dut) < MAX_PARTICLE_SHARE * hits)
    return { hits, pixels, exposure, per, ...rate };
  const limit = poissonUpperLimit(hits) / (pixels * exposure);
  return { hits, pixels, exposure, per, value: limit, interval: [0, limit], isUpperLimit: true };
}

/** `soundTimeS`: the detector time in which no tracking plane has a gap. */
export function summariseDut(
  model: TelescopeModel,
  histograms: HistogramSet,
  dut: Dut,
  soundTimeS: number,
): DutSummary {
  const layer = model.layers[dut.layer];
  const pointings = [0, 1].map((axis) => ({
    pointingUm: pointingUm(model, histograms, dut.layer, axis),
    expectedPointingUm: expectedPointingUm(model, dut.layer, axis),
  }));
  const [whole, ...regions] = areasOf(layer);
  const results = resultsOf(model, histograms, whole, pointings);
  const doubts = hintsOf(model, histograms, whole.plane, results);
  // Hits that miss their tracks in time would all pass for fake.
  const canTellFakes = !model.setup.isSelection && !doubts.missesTimeWindow;
  return {
    ...results,
    regions: regions.map((area) => ({ name: area.region!, ...resultsOf(model, histograms, area, pointings) })),
    fakeHits: canTellFakes ? fakeHitsOf(model, histograms, dut, soundTimeS) : null,
    requiredPlane: model.requiredPlaneOf(whole.plane)?.name ?? null,
    unconfirmedTracks: histograms.get(idOf('counters', whole)).bins[DUT_COUNTER.unconfirmed],
    hasEtaCorrection: layer.eta.some(({ length }) => length > 0),
    ...doubts,
  };
}
