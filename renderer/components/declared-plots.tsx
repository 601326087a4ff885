import type { ReactNode } from 'react';
import type { HistogramSpec } from '../../common/histogram.js';
import type { EfficiencySummary } from '../../common/telescope.js';
import type { ShownAnalysis } from '../engine/analyses.js';
import { formatNumber } from '../format.js';
import { HistogramPlot } from '../plots/histogram-plot.js';

function describeCuts({ matchUm, edgeUm }: EfficiencySummary): string {
  const pair = (valuesUm: number[]): string => valuesUm.map((valueUm) => formatNumber(valueUm)).join(' × ');
  return `Match ±${pair(matchUm)} µm · edge cut ${pair(edgeUm)} µm`;
}

/** An efficiency means nothing without its cuts. */
function captionOf({ snapshot, request }: ShownAnalysis, spec: HistogramSpec): string | undefined {
  const plane = snapshot.summary?.planes.find(({ name }) => name === spec.plane);
  if (spec.denominatorId === undefined || plane === undefined) return undefined;
  const timeWindow = snapshot.timing === 'triggerless' ? ` · window ${request.settings.timeWindowNs} ns` : '';
  return `${describeCuts(plane.efficiency)}${timeWindow} · ${plane.maskedPixels}\u00a0pixels masked`;
}

/** Some of an analysis's histograms, as cells for the grid around them. */
export function DeclaredPlots({ shown, specs }: { shown: ShownAnalysis; specs: readonly HistogramSpec[] }): ReactNode {
  return specs.map((spec) => (
    <HistogramPlot
      key={spec.id}
      source={shown.source}
      reference={shown.reference}
      spec={spec}
      origin={`Analysis ${shown.id}, ${shown.snapshot.mode}`}
      caption={captionOf(shown, spec)}
    />
  ));
}
