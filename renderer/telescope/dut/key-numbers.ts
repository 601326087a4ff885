import type { DutResults, FakeHits, Measured } from '../../../common/planes/dut-summary.js';
import { noiseText, noiseUnit } from '../../../common/procedures/scan-noise.js';
import { shareFigure } from '../../../common/runs/figures.js';
import { formatMeasured, formatWithInterval } from '../../../common/text/measured.js';
import { counted, formatCount, formatFixed, formatNumber } from '../../format.js';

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

export function efficiencyNumber({ matched, total }: DutResults): KeyNumber {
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

export function chargeNumber({ charge }: DutResults): KeyNumber {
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

export function sizeNumber({ clusterSize }: DutResults): KeyNumber {
  return { title: 'Cluster size', text: textOf(clusterSize), unit: 'pixels', detail: 'Mean of the matched clusters' };
}

export function resolutionNumbers({ resolution }: DutResults): KeyNumber[] {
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

export function timingNumbers({ timing }: DutResults): KeyNumber[] {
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
