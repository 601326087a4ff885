import { formatNumber } from '../text/format.js';
import type { EfficiencySummary, PlaneSummary } from './summary.js';

/** For captions. Only triggerless data have a time window. */
export function describeCuts({ matchUm, edgeUm }: EfficiencySummary, timeWindowNs: number | undefined): string {
  const pair = (valuesUm: number[]): string => valuesUm.map((valueUm) => formatNumber(valueUm)).join(' × ');
  const timeWindow = timeWindowNs === undefined ? '' : ` · window ${timeWindowNs} ns`;
  return `Match ±${pair(matchUm)} µm · edge cut ${pair(edgeUm)} µm${timeWindow}`;
}

/** With the masks, and the plane that a DUT's tracks must be matched on. */
export function cutsCaptionOf(
  { efficiency, maskedPixels, dut }: PlaneSummary,
  timeWindowNs: number | undefined,
): string {
  const required = dut?.requiredPlane ? ` · matched on ${dut.requiredPlane}` : '';
  return `${describeCuts(efficiency, timeWindowNs)}${required} · ${maskedPixels} pixels masked`;
}
