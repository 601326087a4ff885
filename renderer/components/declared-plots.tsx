import type { ReactNode } from 'react';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import type { EfficiencySummary } from '../../common/telescope/telescope.js';
import { type Shown, timeWindowNs } from '../engine/shown.js';
import { formatDateTime, formatNumber } from '../format.js';
import { HistogramPlot } from '../plots/histogram-plot.js';

function describeCuts({ matchUm, edgeUm }: EfficiencySummary): string {
  const pair = (valuesUm: number[]): string => valuesUm.map((valueUm) => formatNumber(valueUm)).join(' × ');
  return `Match ±${pair(matchUm)} µm · edge cut ${pair(edgeUm)} µm`;
}

/** An efficiency means nothing without its cuts. */
function captionOf(shown: Shown, spec: HistogramSpec): string | undefined {
  const plane = shown.summary?.planes.find(({ name }) => name === spec.plane);
  if (spec.denominatorId === undefined || plane === undefined) return undefined;
  const windowNs = timeWindowNs(shown);
  const timeWindow = windowNs === undefined ? '' : ` · window ${windowNs} ns`;
  return `${describeCuts(plane.efficiency)}${timeWindow} · ${plane.maskedPixels}\u00a0pixels masked`;
}

/** Some of the histograms shown, as cells for the grid around them. */
export function DeclaredPlots({ shown, specs }: { shown: Shown; specs: readonly HistogramSpec[] }): ReactNode {
  return specs.map((spec) => (
    <HistogramPlot
      key={spec.id}
      source={shown.source}
      reference={shown.reference}
      spec={spec}
      isDetachable
      origin={`${shown.title}${shown.clearedAtMs === null ? '' : ` since ${formatDateTime(shown.clearedAtMs)}`}, ${shown.origin}`}
      caption={captionOf(shown, spec)}
    />
  ));
}
