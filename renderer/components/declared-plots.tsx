import type { ReactNode } from 'react';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import { usePipelineEntry } from '../engine/pipeline-entry.js';
import type { Shown } from '../engine/shown.js';
import { formatDateTime } from '../format.js';
import { HistogramPlot } from '../plots/histogram-plot.js';

/** Where the plots' data come from, for their exports. */
export const originOf = ({ title, clearedAtMs, origin }: Shown): string =>
  `${title}${clearedAtMs === null ? '' : ` since ${formatDateTime(clearedAtMs)}`}, ${origin}`;

/** Some of the histograms shown, as cells for the grid around them. */
export function DeclaredPlots({ shown, specs }: { shown: Shown; specs: readonly HistogramSpec[] }): ReactNode {
  const { captionOf } = usePipelineEntry(shown.pipeline);
  return specs.map((spec) => (
    <HistogramPlot
      key={spec.id}
      source={shown.source}
      reference={shown.reference}
      spec={spec}
      isDetachable
      origin={originOf(shown)}
      caption={captionOf?.(shown, spec)}
    />
  ));
}
