import type { DutResults, DutSummary, FakeHits, Measured } from './dut-summary.js';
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

function efficiencyNumber({ matched, total }: DutResults): KeyNumber {
  const { value, interval } = shareFigure('', '', matched, total);
  return {
    title: 'Efficiency',
    text: value === null ? null : formatWithInterval(value, interval!),
    unit: '%',
    detail: `${formatCount(matched)} of ${formatCount(total)} tracks matched`,
  };
}

export function fakeHitNumber(fakeHits: FakeHits | null): KeyNumber {
  const title = 'Fake-hit rate';
  if (!fakeHits) return { title, text: null, unit: '', detail: 'Too few data without a particle' };
  const { value, interval, isUpperLimit, hits, per } = fakeHits;
  const basis = isUpperLimit ? 'no hit, 95 % limit' : counted(hits, 'hit', formatCount);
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
    referenceNs === null ? "Includes the tracks' own error" : `Less the tracks' ${formatNumber(referenceNs, 2)} ns`;
  return [
    {
      title: 'Time resolution, uncorrected',
      text: textOf(timing?.resolutionNs),
      unit: 'ns',
      detail: timing ? `σ of the core · mean ${formatFixed(timing.meanNs, 1)} ns\n${reference}` : '',
    },
    {
      title: 'Time resolution, corrected',
      text: textOf(timing?.correctedResolutionNs),
      unit: 'ns',
      detail: `After the time-walk correction${rowSpreadNs === null ? '' : `\nThe rows' delays spread by ${formatNumber(rowSpreadNs, 2)} ns`}`,
    },
  ];
}

/** The whole DUT says which numbers its data can give, so that all its regions have the same ones. */
export function numbersOf(dut: DutSummary, results: DutResults): KeyNumber[] {
  const timing = timingNumbers(results);
  return [
    efficiencyNumber(results),
    ...(dut.charge ? [chargeNumber(results)] : []),
    sizeNumber(results),
    ...resolutionNumbers(results),
    // Time walk is corrected by the charge.
    ...(dut.timing ? timing.slice(0, dut.charge ? 2 : 1) : []),
  ];
}
