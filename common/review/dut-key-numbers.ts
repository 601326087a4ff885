import type { DutResults, DutSummary, FakeHits, Measured } from '../planes/dut-summary.js';
import { noiseText, noiseUnit } from '../procedures/scan-noise.js';
import { shareFigure } from '../runs/figures.js';
import { formatMeasured, formatScientific, formatWithInterval } from '../text/measured.js';
import { counted, formatCount, formatFixed, formatNumber } from '../text/format.js';

export interface KeyNumber {
  title: string;
  /** With its error; null if the data do not give it. */
  text: string | null;
  /** In place of a missing text, if there are data. */
  gap?: string;
  needsAlignment?: boolean;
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
    needsAlignment: true,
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
    text: isUpperLimit ? noiseText(fakeHits) : formatScientific(value),
    unit: '',
    detail: `${noiseUnit(per === 'event')} · ${basis}${isUpperLimit ? '' : `\nBetween ${interval.map((end) => formatScientific(end)).join(' and ')}`}`,
  };
}

function chargeNumber({ charge }: DutResults): KeyNumber {
  const { unit = '', cluster } = charge ?? {};
  const fit = cluster?.fit;
  const shape = fit ? `Landau width ${formatNumber(fit.width)}` : 'No Landau peak to fit';
  return {
    title: 'Most probable charge',
    text: fit ? formatMeasured(fit.mpv, fit.mpvError) : null,
    gap: cluster && 'no fit',
    unit,
    detail: cluster ? `${shape} · mean ${formatNumber(cluster.mean)}${unit ? '' : ' · uncalibrated'}` : '',
  };
}

function sizeNumber({ clusterSize }: DutResults): KeyNumber {
  return { title: 'Cluster size', text: textOf(clusterSize), unit: 'pixels', detail: 'Mean of the matched clusters' };
}

function resolutionNumbers({ resolution }: DutResults, hasEtaCorrection: boolean): KeyNumber[] {
  return ['x', 'y'].map((axis, index) => {
    const along = resolution?.[index];
    return {
      title: `Intrinsic resolution ${axis}`,
      needsAlignment: true,
      gap: along && 'not resolved',
      text: textOf(along?.intrinsicUm),
      unit: 'µm',
      detail: along
        ? `Residual RMS ${textOf(along.residualUm)} µm\nPointing error ${textOf(along.pointingUm)} µm${hasEtaCorrection ? '\nη correction applied' : ''}`
        : '',
    };
  });
}

function timingNumbers({ timing }: DutResults): KeyNumber[] {
  const { referenceNs = null, rowSpreadNs = null } = timing ?? {};
  const reference =
    referenceNs === null
      ? 'Track time error not known, so included'
      : `Track time error of ${formatNumber(referenceNs)} ns subtracted`;
  const gap = timing ? 'no fit' : undefined;
  const core = (sigmaNs: number | null | undefined): string =>
    sigmaNs ? `Core σ ${formatNumber(sigmaNs)} ns\n${reference}` : 'No Gaussian core to fit';
  return [
    {
      title: 'Time resolution, uncorrected',
      text: textOf(timing?.resolutionNs),
      gap,
      unit: 'ns',
      detail: `${core(timing?.sigmaNs)}${timing ? `\nMean residual ${formatFixed(timing.meanNs, 1)} ns` : ''}`,
    },
    {
      title: 'Time resolution, walk corrected',
      text: textOf(timing?.correctedResolutionNs),
      gap,
      unit: 'ns',
      detail: `${core(timing?.correctedSigmaNs)}${rowSpreadNs ? `\nRows differ by ${formatNumber(rowSpreadNs, 2)} ns RMS, not corrected` : ''}`,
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
    ...resolutionNumbers(results, dut.hasEtaCorrection),
    // Time walk is corrected by the charge.
    ...(dut.timing ? timing.slice(0, dut.charge ? 2 : 1) : []),
  ];
}
