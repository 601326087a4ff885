import { describeBackend } from '../common/trigger/backend-names.js';
import type { BenchmarkResult } from './measure.js';
import { totalNs } from './profile.js';

const PREFIXES = ['p', 'n', 'µ', 'm', '', 'k', 'M', 'G', 'T'];
const UNPREFIXED = PREFIXES.indexOf('');

const threeDigits = (value: number): string => String(Number(value.toPrecision(3)));

function quantity(value: number, unit: string): string {
  if (unit === '%' || unit === '×' || !(value > 0)) return `${threeDigits(value)} ${unit}`;
  const thousands = Math.floor(Math.log10(Number(value.toPrecision(3))) / 3);
  const power = Math.max(-UNPREFIXED, Math.min(UNPREFIXED, thousands));
  const gap = /^[a-z]{2}/.test(unit) && power !== 0 ? ' ' : '';
  return `${threeDigits(value / 1000 ** power)} ${PREFIXES[UNPREFIXED + power]}${gap}${unit}`;
}

function stages(timesNs: Record<string, number>): string {
  return Object.entries(timesNs)
    .map(([name, ns]) => `${name} ${quantity(ns / 1e9, 's')}`)
    .join(', ');
}

export function formatBenchmark(result: BenchmarkResult): string {
  const { name, description, backend, gpuApi, adapter, unit, median, min, max, check, profile, beside } = result;
  const spread = min < max ? ` (${quantity(min, unit)} to ${quantity(max, unit)})` : '';
  const place = describeBackend({ kind: backend, api: gpuApi ?? undefined, adapter, software: false });
  const lines = [`${name} on ${place}: ${quantity(median, unit)}${spread}`, description];
  if (profile) {
    const { kernelNs, hostNs, inputBytes, resultBytes } = profile;
    const each = `per ${unit.replace(/s\/s$/, '')}`;
    const kernels = `kernels alone: ${quantity(1e9 / totalNs(kernelNs), unit)}; ${each}: ${stages(kernelNs)}`;
    lines.push(
      totalNs(kernelNs) > 0 ? kernels : 'kernels alone: this adapter has no timestamp queries',
      `host, ${each}: ${stages(hostNs)}; ${threeDigits(inputBytes)} B in, ${threeDigits(resultBytes)} B out`,
    );
  }
  if (beside.length > 0)
    lines.push(beside.map((side) => `${side.label}: ${quantity(side.value, side.unit)}`).join('; '));
  return [...lines, `checked: ${check}`].join('\n  ');
}
