import type { DutResults, DutSummary, FakeHits, Measured } from '../planes/dut-summary.js';
import { noiseText, noiseUnit } from '../procedures/scan-noise.js';
import { shareFigure } from '../runs/figures.js';
import { formatMeasured, formatWithInterval } from '../text/measured.js';
import { counted, formatCount, formatFixed, formatNumber } from '../text/format.js';

export interface KeyNumber {
  title: string;
  /** With its error; null if the data do not give it. */
  text: string | null;
  unit: string;
  /** What it was made from, or why it is missing. */
  detail: string;
}

const textOf = (measured: Measured | null | undefined): string | null =>
  measured ? formatMeasured(measured.value, measured.error) : null;

function efficiencyNumber({ matched, total }: DutResults, looksOutOfTime: boolean): KeyNumber {
  const { value, interval } = shareFigure('', '', matched, total);
  return {
    title: 'Efficiency',
    text: value === null ? null : formatWithInterval(value, interval!),
    unit: '%',
    detail: `${formatCount(matched)} of ${formatCount(total)} tracks matched${looksOutOfTime ? '\nReads low: many tracks seem out of time' : ''}`,
  };
}

export function fakeHitNumber(fakeHits: FakeHits | null): KeyNumber {
  const title = 'Fake-hit rate';
  if (!fakeHits) return { title, text: null, unit: '', detail: 'Too little time without a particle is recorded' };
  const { value, interval, isUpperLimit, hits, per } = fakeHits;
  const basis = `${hits === 0 ? 'no hit' : counted(hits, 'hit', formatCount)}${isUpperLimit ? ', 95 % limit' : ''}`;
  return {
    title,
    text: isUpperLimit ? noiseText(fakeHits) : formatWithInterval(value, interval),
    unit: '',
    detail: `${noiseUnit(per === 'event')} · ${basis}`,
  };
}

function chargeNumber({ charge }: DutResults): KeyNumber {
  const { unit = '', cluster } = charge ?? {};
  const fit = cluster?.fit;
  const shape = fit ? `Landau width ${formatNumber(fit.width)}` : 'No Landau peak to fit';
  return {
    title: 'Most probable charge',
    text: fit ? formatMeasured(fit.mpv, fit.mpvError) : null,
    unit,
    detail: cluster ? `${shape} · mean ${formatNumber(cluster.mean)}${unit ? '' : ' · uncalibrated'}` : '',
  };
}

function sizeNumber({ clusterSize }: DutResults): KeyNumber {
  return { title: 'Cluster size', text: textOf(clusterSize), unit: 'pixels', detail: 'Mean of the matched clusters' };
}

function resolutionNumbers({ resolution }: DutResults): KeyNumber[] {
  return ['x', 'y'].map((axis, index) => {
    const along = resolution?.[index];
    return {
      title: `Intrinsic resolution ${axis}`,
      text: textOf(along?.intrinsicUm),
      unit: 'µm',
      detail: along ? `Residual RMS ${textOf(along.residualUm)} µm\nPointing error ${textOf(along.pointingUm)} µm` : '',
    };
  });
}

function timingNumbers({ timing }: DutResults): KeyNumber[] {
  const { referenceNs = null, rowSpreadNs = null } = timing ?? {};
  const reference =
    referenceNs === null ? "with the tracks' own error" : `less the tracks' ${formatNumber(referenceNs)} ns`;
  const core = (sigmaNs: number | null | undefined): string =>
    sigmaNs ? `Core σ ${formatNumber(sigmaNs)} ns, ${reference}` : 'No Gaussian core to fit';
  return [
    {
      title: 'Time resolution, uncorrected',
      text: textOf(timing?.resolutionNs),
      unit: 'ns',
      detail: `${core(timing?.sigmaNs)}${timing ? `\nMean residual ${formatFixed(timing.meanNs, 1)} ns` : ''}`,
    },
    {
      title: 'Time resolution, walk corrected',
      text: textOf(timing?.correctedResolutionNs),
      unit: 'ns',
      detail: `${core(timing?.correctedSigmaNs)}${rowSpreadNs === null ? '' : `\nIncludes ${formatNumber(rowSpreadNs, 2)} ns from the rows' delays`}`,
    },
  ];
}

/** The whole DUT says which numbers its data can give, so that all its regions have the same ones. */
export function numbersOf(dut: DutSummary, results: DutResults): KeyNumber[] {
  const timing = timingNumbers(results);
  return [
    efficiencyNumber(results, dut.looksOutOfTime),
    ...(dut.charge ? [chargeNumber(results)] : []),
    sizeNumber(results),
    ...resolutionNumbers(results),
    // Time walk is corrected by the charge.
    ...(dut.timing ? timing.slice(0, dut.charge ? 2 : 1) : []),
  ];
}
