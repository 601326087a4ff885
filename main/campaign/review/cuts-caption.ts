import type { WholeHistogram } from '../../../common/histograms/histogram-view.js';
import { cutsCaptionOf } from '../../../common/planes/efficiency-cuts.js';
import type { StoredResult } from './stored-results.js';

/** An efficiency or a mean says nothing without its cuts. Empty for other histograms. */
export function cutsCaption({ summary, settings }: StoredResult, { spec, denominator }: WholeHistogram): string {
  const plane = summary?.planes.find(({ name }) => name === spec.plane);
  if (!plane || !denominator) return '';
  const timeWindowNs = summary?.detectorTimeS === null ? undefined : (settings.timeWindowNs as number | undefined);
  return cutsCaptionOf(plane, timeWindowNs, spec);
}
