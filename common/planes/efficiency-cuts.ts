import type { HistogramSpec } from '../histograms/histogram.js';
import { formatNumber } from '../text/format.js';
import type { EfficiencySummary, PlaneSummary } from './summary.js';

/** For captions. Only triggerless data have a time window. */
export function describeCuts(
  { matchUm, edgeUm }: EfficiencySummary,
  timeWindowNs: number | undefined,
  hasEdgeCut = true,
): string {
  const pair = (valuesUm: number[]): string => valuesUm.map((valueUm) => formatNumber(valueUm)).join(' × ');
  const timeWindow = timeWindowNs === undefined ? '' : ` · window ${timeWindowNs} ns`;
  return `Match ±${pair(matchUm)} µm · ${hasEdgeCut ? `edge cut ${pair(edgeUm)} µm` : 'no edge cut'}${timeWindow}`;
}

/** With the masks, and the plane that a DUT's tracks must be matched on. */
export function cutsCaptionOf(
  { efficiency, maskedPixels, dut }: PlaneSummary,
  timeWindowNs: number | undefined,
  { kind }: HistogramSpec,
): string {
  const required = dut?.requiredPlane ? ` · matched on ${dut.requiredPlane}` : '';
  return `${describeCuts(efficiency, timeWindowNs, !kind.startsWith('dut-edge-'))}${required} · ${maskedPixels} pixels masked`;
}
