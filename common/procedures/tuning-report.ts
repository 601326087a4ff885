import { formatCount, formatFixed, formatNumber, formatPercent, formatQuantity } from '../text/format.js';
import { sum } from '../statistics/sum.js';
import type { Cell, Table } from '../text/table.js';
import { type Matrix, maskLimitHzOf, noisyPixels, type Thresholds, type Tuning, type TuningResult } from './tuning.js';

const millivolts = (valueV: number): string => `${formatNumber(1000 * valueV)} mV`;

function thresholdText({ threshold, noise, fitted, failed }: Thresholds): string {
  const spread = `threshold ${millivolts(threshold.meanV)}, dispersion ${millivolts(threshold.rmsV)}`;
  return `${spread}, noise ${millivolts(noise.meanV)} of injection; ${formatCount(fitted)} pixels fitted, ${formatCount(failed)} failed`;
}

const IV_ENDS = {
  'last-voltage': 'It reached its last voltage',
  'near-limit': 'It stopped, because the current came near the limit',
  tripped: 'It stopped, because the next step tripped the supply',
};

/** A result in a few sentences. `maxRateHz` replaces a noise scan's own limit. */
export function tuningSummary(tuning: Tuning, maxRateHz?: number): string[] {
  const { result } = tuning;
  switch (result?.kind) {
    case undefined:
      return [];
    case 'noise': {
      const limitHz = maxRateHz ?? maskLimitHzOf(tuning) ?? 0;
      const counted = result.hits.filter((hits) => hits !== null);
      const [total, noisy] = [sum(counted), noisyPixels(result, limitHz).length];
      const masked = formatPercent((result.hits.length - counted.length + noisy) / result.hits.length, 2);
      return [
        `${formatCount(total)} hits in ${formatCount(counted.length)} unmasked pixels and ${formatNumber(result.exposureS)} s.`,
        `Pixels above ${limitHz} Hz: ${formatCount(noisy)}. With them, ${masked} of the matrix is masked.`,
      ];
    }
    case 's-curves':
      return [`Mean ${thresholdText(result)}.`];
    case 'trim': {
      const { before, after, trims, maxTrim, targetV, noiseHz, changes } = result;
      const [lowest, highest] = [0, maxTrim].map((end) => formatCount(trims.filter((trim) => trim === end).length));
      const target =
        noiseHz === null
          ? `The target was ${millivolts(targetV)}`
          : `Noise is ${formatNumber(noiseHz, 2)} Hz per pixel`;
      return [
        `The dispersion is ${formatNumber(before.threshold.rmsV / after.threshold.rmsV, 2)} times smaller. ${target}.`,
        `Before: ${thresholdText(before)}.`,
        `Verified: ${thresholdText(after)}.`,
        `Pixels at trim 0: ${lowest}; at trim ${maxTrim}: ${highest}. The trims go with ${changes.map(({ path, value }) => `${path} = ${value}`).join(' and ')}.`,
      ];
    }
    case 'iv': {
      const last = result.points.at(-1);
      const reached = last
        ? `${formatQuantity(last.currentA, 'A')} at ${formatQuantity(last.voltageV, 'V')}`
        : 'no point';
      return [`${IV_ENDS[result.end]}: ${reached}. The limit is ${formatQuantity(result.complianceA, 'A')}.`];
    }
    case 'timing':
      return result.planes.map(({ name, offsetNs, peak }) =>
        peak
          ? `${name}: peak at ${formatFixed(peak.meanNs, 1)} ± ${formatFixed(peak.errorNs, 1)} ns, σ ${formatFixed(peak.sigmaNs, 1)} ns. Offset ${formatFixed(offsetNs, 1)} ns → ${formatFixed(peak.proposedOffsetNs, 1)} ns.`
          : `${name}: no peak, so its offset stays. Check that it has hits, and is within 512 ns.`,
      );
  }
}

function pixelTable({ columns, rows }: Matrix, values: Record<string, readonly Cell[]>): Table {
  return {
    columns: ['column', 'row', ...Object.keys(values)],
    rows: Array.from({ length: columns * rows }, (_, pixel) => [
      pixel % columns,
      Math.floor(pixel / columns),
      ...Object.values(values).map((column) => column[pixel]),
    ]),
  };
}

const thresholdColumns = ({ thresholdV, thresholdErrorV, noiseV }: Thresholds): Record<string, Cell[]> => ({
  threshold_v: thresholdV,
  threshold_error_v: thresholdErrorV,
  noise_v: noiseV,
});

/** A row for each pixel, voltage or plane. A trimming's table serves as a trim file. */
export function tuningTable(result: TuningResult): Table {
  switch (result.kind) {
    case 'noise': {
      const ratesHz = result.hits.map((hits) => (hits === null ? null : hits / result.exposureS));
      return pixelTable(result, { hits: result.hits, rate_hz: ratesHz });
    }
    case 's-curves':
      return pixelTable(result, thresholdColumns(result));
    case 'trim':
      return pixelTable(result, {
        trim: result.trims,
        ...thresholdColumns(result.after),
        threshold_before_v: result.before.thresholdV,
      });
    case 'iv':
      return {
        columns: ['voltage_v', 'current_a'],
        rows: result.points.map(({ voltageV, currentA }) => [voltageV, currentA]),
      };
    case 'timing':
      return {
        columns: ['plane', 'offset_ns', 'peak_ns', 'peak_error_ns', 'sigma_ns', 'proposed_offset_ns'],
        rows: result.planes.map(({ name, offsetNs, peak }) => [
          name,
          offsetNs,
          ...[peak?.meanNs, peak?.errorNs, peak?.sigmaNs, peak?.proposedOffsetNs].map((value) => value ?? null),
        ]),
      };
  }
}
