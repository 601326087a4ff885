import { formsTracks, type Geometry } from '../../common/geometry/geometry.js';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import { misalignmentSymptom } from '../../common/telescope/misalignment.js';
import { cutsCaptionOf } from '../../common/planes/efficiency-cuts.js';
import type { Shown } from '../engine/shown.js';

/** The planes and where they stand. */
export function geometryShown({ analysis, setup }: Shown): Geometry | null {
  if (analysis) return analysis.snapshot.geometry;
  return setup ? { planes: setup.planes.map(({ geometry }) => geometry), scatterers: setup.scatterers } : null;
}

/** As in a lab: the planes are too few for tracks. */
export function isTrackless(shown: Shown): boolean {
  const geometry = geometryShown(shown);
  return geometry ? !formsTracks(geometry.planes) : false;
}

/** Of triggerless data. */
export function timeWindowNs({ analysis, acquisition, runSetup }: Shown): number | undefined {
  if (analysis)
    return analysis.snapshot.timing === 'triggerless'
      ? ((analysis.snapshot.settings ?? analysis.request.settings).timeWindowNs as number | undefined)
      : undefined;
  if (acquisition?.summary?.detectorTimeS === null) return undefined;
  return (runSetup?.pipeline.settings as { timeWindowNs?: number } | undefined)?.timeWindowNs;
}

/** Efficiencies and widths then describe the geometry's errors, not the detector. */
export function isUnaligned({ analysis, summary }: Shown): boolean {
  if (analysis) return analysis.snapshot.alarms.some(({ code }) => code === 'not-aligned');
  return summary !== null && misalignmentSymptom(summary) !== undefined;
}

/** An efficiency means nothing without its cuts. */
export function captionOf(shown: Shown, spec: HistogramSpec): string | undefined {
  const plane = shown.summary?.planes.find(({ name }) => name === spec.plane);
  if (spec.denominatorId === undefined || spec.mean || plane === undefined) return undefined;
  return cutsCaptionOf(plane, timeWindowNs(shown), spec).replace(/ (?=pixels masked$)/, '\u00a0');
}
